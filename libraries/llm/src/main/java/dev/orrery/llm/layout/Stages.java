package dev.orrery.llm.layout;

import dev.orrery.llm.block.Model;
import dev.orrery.llm.block.Parts;
import dev.orrery.llm.work.Direction;
import dev.orrery.llm.work.Part;
import dev.orrery.llm.work.Software;
import dev.orrery.llm.work.Step;
import dev.orrery.llm.work.Work;
import dev.orrery.model.kernel.HostWork;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.IntStream;

/** The model cut into chunks, which its stages hold. */
public final class Stages {
    /** A part so many times over. */
    public record Run(Part part, int count) {}

    /** The operators of the loop round a pass: fetching a micro-batch or a message, and starting autograd. */
    private static final double PASS_OPERATORS = 10;

    public final Recipe recipe;
    public final Layout layout;
    public final Parts parts;

    private final List<List<Run>> chunks = new ArrayList<>();

    public Stages(Recipe recipe, Layout layout) {
        this.recipe = recipe;
        this.layout = layout;
        Model model = recipe.model();
        parts = new Parts(model, recipe.under(layout));
        IdentityHashMap<Model.Layer, Part[]> built = new IdentityHashMap<>();
        int first = 0;
        for (int chunk = 0; chunk < layout.chunks(); chunk++) {
            int layers = layout.layersOf(chunk, model.layers().size());

            List<Run> runs = new ArrayList<>();
            if (chunk == 0 && model.vocab() > 0) {
                runs.add(new Run(parts.embedding(), 1));
            }
            for (int i = 0; i < layers; i++) {
                Model.Layer layer = model.layers().get(first + i);
                boolean recomputes = i < recipe.recomputedLayers();
                boolean offloads = i < recipe.offloadedLayers();
                Part[] kinds = built.computeIfAbsent(layer, unseen -> new Part[4]);
                int kind = (recomputes ? 1 : 0) + (offloads ? 2 : 0);
                if (kinds[kind] == null) {
                    kinds[kind] = parts.layer(layer, recomputes, offloads);
                }
                Part part = kinds[kind];
                boolean repeats = !runs.isEmpty() && runs.get(runs.size() - 1).part() == part;
                runs.add(new Run(
                        part, 1 + (repeats ? runs.remove(runs.size() - 1).count() : 0)));
            }
            if (chunk == layout.chunks() - 1 && model.vocab() > 0) {
                runs.add(new Run(parts.head(), 1));
            }

            chunks.add(runs);
            first += layers;
        }
    }

    public int count() {
        return layout.degrees().pipeline();
    }

    /** A stage's own chunk of some number. */
    public List<Run> chunk(int stage, int own) {
        return chunks.get(layout.chunkOf(stage, own));
    }

    List<List<Run>> chunksOf(int stage) {
        return IntStream.range(0, layout.ownChunks())
                .mapToObj(own -> chunk(stage, own))
                .toList();
    }

    /** All that a stage holds. */
    public List<Run> of(int stage) {
        List<Run> runs = new ArrayList<>();
        for (int own = 0; own < layout.ownChunks(); own++) {
            runs.addAll(chunk(stage, own));
        }
        return runs;
    }

    /** What the host launches for a pass through a chunk, running ahead. Parts that sync it count their own. */
    public Work launches(List<Run> chunk, Direction direction) {
        double count = recipe.has(Software.Feature.STEP_GRAPH) ? 0 : PASS_OPERATORS;
        for (Run run : chunk) {
            List<Step> steps = run.part().steps(direction);
            count += Step.anySyncs(steps) ? 0 : run.count() * Step.launches(steps);
        }
        return Work.launches(count);
    }

    /** The copy that runs beside a pass through a part whose activations are offloaded. */
    public static Work offload(Part part, Direction direction) {
        return Work.onHost(
                direction == Direction.FORWARD ? "offload activations" : "reload activations",
                HostWork.Kind.COPY,
                direction == Direction.WEIGHT_GRADIENT ? 0 : part.offloadedBytes);
    }
}
