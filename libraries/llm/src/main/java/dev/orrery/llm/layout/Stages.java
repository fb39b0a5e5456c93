package dev.orrery.llm.layout;

import dev.orrery.llm.block.Model;
import dev.orrery.llm.block.Parts;
import dev.orrery.llm.work.Part;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/** The model cut into chunks. Chunk c lives on stage c mod p. */
public final class Stages {
    /** A part so many times over. */
    public record Run(Part part, int count) {}

    public final Recipe recipe;
    public final Layout layout;
    public final Parts parts;

    private final List<List<Run>> chunks = new ArrayList<>();

    public Stages(Recipe recipe, Layout layout) {
        this.recipe = recipe;
        this.layout = layout;
        Model model = recipe.model();
        parts = new Parts(model, recipe.under(layout));
        IdentityHashMap<Model.Layer, Part> built = new IdentityHashMap<>();
        int first = 0;
        for (int chunk = 0; chunk < layout.chunks(); chunk++) {
            int layers = layout.layersOf(chunk, model.layers().size());

            List<Run> runs = new ArrayList<>();
            if (chunk == 0 && model.vocab() > 0) {
                runs.add(new Run(parts.embedding(), 1));
            }
            for (Model.Layer layer : model.layers().subList(first, first + layers)) {
                Part part = built.computeIfAbsent(layer, parts::layer);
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
        return chunks.get(own * count() + stage);
    }

    /** All that a stage holds. */
    public List<Run> of(int stage) {
        List<Run> runs = new ArrayList<>();
        for (int own = 0; own < layout.virtualStages(); own++) {
            runs.addAll(chunk(stage, own));
        }
        return runs;
    }
}
