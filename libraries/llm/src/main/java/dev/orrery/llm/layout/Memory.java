package dev.orrery.llm.layout;

import dev.orrery.llm.layout.Replicas.Held;
import dev.orrery.llm.work.Sharding;
import dev.orrery.llm.work.Software;
import dev.orrery.proto.graph.v1.StageMemory;
import java.util.List;
import java.util.stream.IntStream;

/** The peak memory of each stage's ranks: tensors only, with nothing for the runtime or for fragmentation. */
public record Memory(Stages stages) {
    public boolean fits(double bytes) {
        return IntStream.range(0, stages.count()).allMatch(stage -> of(stage).getTotalBytes() <= bytes);
    }

    public double peak() {
        return IntStream.range(0, stages.count())
                .mapToDouble(stage -> of(stage).getTotalBytes())
                .max()
                .orElseThrow();
    }

    public StageMemory of(int stage) {
        Recipe recipe = stages.recipe;
        Layout layout = stages.layout;
        Replicas replicas = new Replicas(recipe, layout);
        List<Stages.Run> runs = stages.of(stage);
        Held held = Held.of(runs);
        double largest = 0;
        double working = 0;
        for (Stages.Run run : runs) {
            largest = Math.max(largest, run.part().parameters + run.part().expertParameters);
            working = Math.max(working, run.part().workingBytes);
        }
        // Flat buffers keep their shards in fp32 alone, where they are counted as the optimizer's.
        double shard =
                recipe.has(Software.Feature.FLAT_PARAMETERS) && recipe.dtype().bytes() < 4 ? 0 : replicas.shard(held);
        // Under fp8 or fp4 a weight is held twice, plain and transposed. Full sharding holds two gathered layers at
        // once.
        double weights = (layout.sharding() == Sharding.FULL ? shard + 2 * largest : held.all())
                * (recipe.dtype().isQuantised() ? 2 : 1)
                * recipe.dtype().bytes();
        double gradients = (layout.sharding().splitsGradients() ? shard + largest : held.all())
                * recipe.gradientType().bytes();
        int copies = recipe.optimizer().moments
                + (recipe.dtype().bytes() < 4 ? 1 : 0)
                + (recipe.gradientType().bytes() < 4 ? 1 : 0);
        double optimizer = recipe.optimizer() == Recipe.Optimizer.NONE ? 0 : 4.0 * copies * replicas.updated(held);
        double activations = saved(stage) + working;
        return StageMemory.newBuilder()
                .setLayerCount(IntStream.range(0, layout.virtualStages())
                        .map(own -> layout.layersOf(
                                own * stages.count() + stage,
                                recipe.model().layers().size()))
                        .sum())
                .setWeightBytes(weights)
                .setGradientBytes(gradients)
                .setOptimizerBytes(optimizer)
                .setActivationBytes(activations)
                .setTotalBytes(weights + gradients + optimizer + activations)
                .build();
    }

    /** Follows the schedule through its warm-up and one period, after which nothing new happens. */
    private double saved(int stage) {
        PipelineSchedule table = PipelineSchedule.of(stages, stage);
        double[] bytes = new double[stages.layout.virtualStages()];
        for (int own = 0; own < bytes.length; own++) {
            for (Stages.Run run : stages.chunk(stage, own)) {
                bytes[own] += run.part().savedBytes * run.count();
            }
        }
        if (stages.layout.gpipe()) {
            return bytes[0] * (double) table.passes();
        }
        long warmUp = table.warmUp();
        double now = 0;
        double peak = 0;
        for (long pass = 0; pass < Math.min(table.passes(), warmUp + table.period()); pass++) {
            now += bytes[table.forwardChunk(pass)];
            peak = Math.max(peak, now);
            now -= pass < warmUp ? 0 : bytes[table.backwardChunk(pass - warmUp)];
        }
        return peak;
    }
}
