package dev.orrery.llm.serving;

import dev.orrery.llm.block.Block;
import dev.orrery.llm.block.Model;
import dev.orrery.llm.block.Parts;
import dev.orrery.llm.work.Batch;
import dev.orrery.llm.work.Degrees;
import dev.orrery.llm.work.Execution;
import dev.orrery.llm.work.ExpertLoad;
import dev.orrery.llm.work.Part;
import dev.orrery.llm.work.Pass;
import dev.orrery.llm.work.Recompute;
import dev.orrery.llm.work.Served;
import dev.orrery.llm.work.Sharding;
import dev.orrery.llm.work.Software;
import dev.orrery.llm.work.Software.Feature;
import dev.orrery.llm.work.Step;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.kernel.Routing;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** A model as one worker of an engine holds it: its memory, and the kernels and collectives of a step. */
public final class ServedModel {
    /** Some work, so many times over. */
    public record Repeated(List<Step> steps, int times) {}

    private static final Software ENGINE = new Software(
            "engine",
            EnumSet.of(Feature.FUSE_POINTWISE, Feature.FUSE_NORM, Feature.VENDOR_ATTENTION),
            NumberType.BF16,
            false,
            true,
            false,
            true,
            false,
            Sharding.NONE,
            Recompute.NONE);

    private final Model model;
    private final Degrees degrees;
    private final NumberType weights;
    private final Served served;
    private final Routing routing;
    private final Map<Model.Layer, Integer> layers = new LinkedHashMap<>();
    private final Model.Layer draftLayer;

    /** A checkpoint of 4 bits with experts has only those in 4 bits. */
    public ServedModel(Model model, Degrees degrees, NumberType weights, NumberType cache, Routing routing) {
        this.model = model;
        this.degrees = degrees;
        this.weights = model.experts().isPresent() && weights.weightBytes() < 1 ? NumberType.BF16 : weights;
        this.routing = routing;
        served = new Served(cache, weights);
        List<Model.Layer> all = model.layers();
        all.subList(0, all.size() - model.extraHeads()).forEach(layer -> layers.merge(layer, 1, Integer::sum));
        draftLayer = all.get(all.size() - 1);
    }

    /** What any tokens need, on a data-parallel rank that has so many. */
    public List<Repeated> shared(long tokens) {
        return each(new Batch(tokens, 1, 0), part -> part.forward);
    }

    /** What the routed experts need, if each such rank has so many tokens. */
    public List<Repeated> routed(long tokens) {
        return model.experts().isEmpty() ? List.of() : each(new Batch(tokens, 1, 0), part -> part.routing);
    }

    /** What some sequences need to attend to their contexts. */
    public List<Repeated> mixing(Batch batch) {
        return each(batch, part -> part.mixing);
    }

    public List<Repeated> sampling(long tokens) {
        return List.of(
                new Repeated(parts(new Batch(tokens, 1, 0)).sampler().forward.steps(), 1));
    }

    /** One pass of a draft head, which is a layer like the last. */
    public List<Repeated> draft(Batch batch) {
        Part part = parts(batch).layer(draftLayer, false, false);
        return Stream.of(part.forward, part.routing, part.mixing)
                .map(pass -> new Repeated(pass.steps(), 1))
                .toList();
    }

    public int layerCount() {
        return layers.values().stream().mapToInt(count -> count).sum();
    }

    /** On a device of the fullest stage. */
    public double weightBytes(boolean drafts) {
        Parts parts = parts(new Batch(1, 1, 0));
        double inLayers = layers.entrySet().stream()
                .mapToDouble(each -> each.getValue() * bytes(parts, each.getKey()))
                .sum();
        int tables = model.tied() || degrees.pipeline() > 1 ? 1 : 2;
        return inLayers * stageShare() + (drafts ? bytes(parts, draftLayer) : 0) + 2 * tables * parts.table();
    }

    /** The activations of a step of so many tokens: a layer's inputs and outputs, of which few are alive at once. */
    public double workingBytes(long tokens) {
        Parts parts = parts(new Batch(tokens, 1, 0));
        return layers.keySet().stream()
                .map(layer -> parts.layer(layer, false, false))
                .mapToDouble(part -> part.savedBytes)
                .max()
                .orElse(0);
    }

    /** On a device of the fullest stage. A recurrence's state is in 32 bits. */
    public KvSize kvSize() {
        double bytes = served.cache().bytes();
        long window =
                model.blocks().stream().mapToLong(Block::windowTokens).max().orElse(0);
        return new KvSize(
                bytes * cached(Block::lastingValues),
                bytes * cached(block -> block.cachedValues() - block.lastingValues()),
                window,
                4 * cached(Block::stateValues));
    }

    /** What one stage hands the next, for each token. */
    public double boundaryBytes() {
        return parts(new Batch(1, 1, 0)).boundaryBytes();
    }

    /** The fullest stage's share of the layers. */
    public double stageShare() {
        return Math.ceil((double) layerCount() / degrees.pipeline()) / layerCount();
    }

    private double cached(ToDoubleFunction<Block> values) {
        double sum = 0;
        for (Map.Entry<Model.Layer, Integer> each : layers.entrySet()) {
            for (Block block : each.getKey().blocks()) {
                sum += each.getValue() * values.applyAsDouble(block) * block.cacheShare(degrees.tensor());
            }
        }
        return sum * stageShare();
    }

    private double bytes(Parts parts, Model.Layer layer) {
        Part part = parts.layer(layer, false, false);
        return part.expertParameters * served.experts().weightBytes()
                + part.matrixParameters * weights.weightBytes()
                + 2 * (part.parameters - part.matrixParameters);
    }

    private List<Repeated> each(Batch batch, Function<Part, Pass> pass) {
        Parts parts = parts(batch);
        List<Repeated> all = new ArrayList<>();
        layers.forEach((layer, count) -> all.add(
                new Repeated(pass.apply(parts.layer(layer, false, false)).steps(), count)));
        return all;
    }

    private Parts parts(Batch batch) {
        return new Parts(
                model,
                new Execution(
                        batch,
                        degrees,
                        false,
                        Recompute.NONE,
                        ENGINE,
                        weights,
                        NumberType.BF16,
                        true,
                        false,
                        new ExpertLoad(routing, Optional.empty()),
                        Optional.empty(),
                        Optional.of(served)));
    }
}
