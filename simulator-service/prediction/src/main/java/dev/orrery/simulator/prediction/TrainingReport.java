package dev.orrery.simulator.prediction;

import dev.orrery.hardware.Chip;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.graph.v1.StageMemory;
import dev.orrery.proto.graph.v1.TrainingPlan;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.proto.simulator.v1.TrainingResult;
import dev.orrery.simulator.machine.Cluster;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** What a prediction means for a training run. */
final class TrainingReport {
    /** Above this share of the memory, the runtime's own needs decide. */
    private static final double TIGHT = 0.95;

    private TrainingReport() {}

    /** The bubble is what the ranks wait when no device or link is slower than the rest, which a supplier works out. */
    static void add(TrainingPlan plan, Cluster cluster, DoubleSupplier evenWaiting, Prediction.Builder prediction) {
        if (prediction.getSeconds() == 0 || plan.getStagesCount() == 0) {
            return;
        }
        double tokens = (double) plan.getTokenCount() / prediction.getSeconds();
        double flops = tokens * plan.getFlopsPerToken() / cluster.rankCount();
        List<Chip> kinds = cluster.kinds();
        double[] peaks = kinds.stream()
                .mapToDouble(device ->
                        device.peaks().gemmRate(NumberType.named(plan.getDtype())) * Math.max(1, device.speed()))
                .toArray();
        double peak = IntStream.range(0, cluster.rankCount())
                .mapToDouble(rank -> peaks[cluster.kindOf(rank)])
                .average()
                .orElseThrow();
        int fullest = 0;
        double most = 0;
        for (int rank = 0; rank < cluster.rankCount(); rank++) {
            double share = plan.getStages(stageOf(rank, plan, cluster)).getTotalBytes()
                    / kinds.get(cluster.kindOf(rank)).peaks().memoryBytes();
            fullest = share > most ? rank : fullest;
            most = Math.max(most, share);
        }
        if (most > TIGHT) {
            prediction.addWarnings(crowding(plan, stageOf(fullest, plan, cluster), kinds.get(cluster.kindOf(fullest))));
        }
        double waiting = prediction.getBreakdown().getWaitingSeconds();
        double bubble = plan.getStagesCount() > 1 ? Math.min(waiting, evenWaiting.getAsDouble()) : 0;
        prediction.setTraining(TrainingResult.newBuilder()
                .setPlan(plan)
                .setTokensPerSecond(tokens)
                .setModelFlopsPerSecond(flops)
                .setModelFlopsUtilisation(flops / peak)
                .setTokensPerSecondPerDevice(tokens / cluster.rankCount())
                .setPipelineBubble(bubble / prediction.getSeconds())
                .setStragglerWait((waiting - bubble) / prediction.getSeconds())
                .setFits(most <= 1));
    }

    private static int stageOf(int rank, TrainingPlan plan, Cluster cluster) {
        return (int) ((long) rank * plan.getStagesCount() / cluster.rankCount());
    }

    private static String crowding(TrainingPlan plan, int stage, Chip device) {
        StageMemory memory = plan.getStages(stage);
        String needs = (plan.getStagesCount() > 1 ? "a rank of stage " + stage : "a rank") + " needs "
                + Units.bytes(memory.getTotalBytes()) + ", and " + device.name() + " has "
                + Units.bytes(device.peaks().memoryBytes());
        if (memory.getTotalBytes() <= device.peaks().memoryBytes()) {
            return "Little room is left for the runtime's own buffers: " + needs + ".";
        }
        boolean activations = memory.getTotalBytes() - memory.getActivationBytes()
                < TIGHT * device.peaks().memoryBytes();
        return "This run does not fit in memory: " + needs + ". The time is what it would take if it did. "
                + (activations
                        ? "Lower training.micro_batch, set training.recompute, or raise parallel.tensor or parallel.context."
                        : "Use more nodes, and raise parallel.tensor, parallel.pipeline or parallel.sharding.");
    }
}
