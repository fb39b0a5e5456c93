package dev.orrery.simulator.prediction;

import dev.orrery.hardware.Chip;
import dev.orrery.llm.work.Work;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.graph.v1.StageMemory;
import dev.orrery.proto.graph.v1.TrainingLayout;
import dev.orrery.proto.graph.v1.TrainingPlan;
import dev.orrery.proto.simulator.v1.CriticalPath;
import dev.orrery.proto.simulator.v1.NamedTime;
import dev.orrery.proto.simulator.v1.OperationCost;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.proto.simulator.v1.TrainingResult;
import dev.orrery.simulator.machine.Cluster;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** What a prediction means for a training run. */
final class TrainingReport {
    /** Above this share of the memory, the error of its estimate decides. */
    private static final double TIGHT = 0.97;

    /** Below this share of the step, the host runs ahead of its device, and costs nothing however long it works. */
    private static final double HOST_SHOWS = 0.01;

    /** From this share on, telling the bubble from the wait for the host is worth another simulation. */
    private static final double HOST_HIDES_BUBBLE = 0.05;

    private TrainingReport() {}

    /** The function predicts the same step on another machine, which tells the causes of waiting apart. */
    static void add(
            TrainingPlan plan, Cluster cluster, Function<Cluster, Prediction> predict, Prediction.Builder prediction) {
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
        double hostBound = prediction.getCriticalPath().getHostSeconds() / prediction.getSeconds();
        Optional<Prediction> asBuilt = cluster.asBuilt().map(predict);
        double even = Math.min(waiting, asBuilt.map(TrainingReport::waiting).orElse(waiting));
        // The bubble is the waiting that remains with no straggler and no slow host.
        double bubble = plan.getStagesCount() > 1 ? even : 0;
        if (asBuilt.isPresent()) {
            bubble = Math.min(
                    bubble,
                    asBuilt.get().getTraining().getPipelineBubble()
                            * asBuilt.get().getSeconds());
        } else if (bubble > 0 && hostBound >= HOST_HIDES_BUBBLE) {
            bubble = Math.min(bubble, waiting(predict.apply(cluster.withFreeHosts())));
        }
        prediction.setTraining(TrainingResult.newBuilder()
                .setPlan(plan)
                .setTokensPerSecond(tokens)
                .setModelFlopsPerSecond(flops)
                .setModelFlopsUtilisation(flops / peak)
                .setTokensPerSecondPerDevice(tokens / cluster.rankCount())
                .setPipelineBubble(bubble / prediction.getSeconds())
                .setStragglerWait((waiting - even) / prediction.getSeconds())
                .setHostBound(hostBound)
                .setFits(most <= 1));
        prediction.setRange(TrainingRange.of(prediction, cluster.machine()));
        if (hostBound >= TrainingRange.HOST_BOUND) {
            prediction.addWarnings(hostBound(prediction.getCriticalPath(), hostBound));
        } else if (hostBound < HOST_SHOWS) {
            List<OperationCost> onDevice = prediction.getOperationsList().stream()
                    .filter(cost -> !cost.getBound().equals("host"))
                    .toList();
            prediction.clearOperations().addAllOperations(onDevice);
        }
    }

    private static double waiting(Prediction prediction) {
        return prediction.getBreakdown().getWaitingSeconds();
    }

    private static String hostBound(CriticalPath path, double share) {
        double launching = path.getOperationsList().stream()
                .filter(each -> each.getName().equals(Work.LAUNCHING))
                .mapToDouble(NamedTime::getSeconds)
                .sum();
        return "The step is host-bound for " + Units.percent(share)
                + " of its time, so a faster device would gain little. "
                + (2 * launching > path.getHostSeconds()
                        ? "Raise training.micro_batch, lower parallel.tensor, or set software.cuda_graphs, software.step_graph or software.compile."
                        : "Offload less, or raise training.global_batch.");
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
            return "The run may not fit, as the margin is within the error of the estimate: " + needs + ".";
        }
        boolean activations = memory.getTotalBytes() - memory.getActivationBytes()
                < TIGHT * device.peaks().memoryBytes();
        return "This run does not fit in memory: " + needs + ". The time is what it would take if it did. "
                + (activations ? fewerActivations(plan.getLayout()) : lessState(plan.getLayout()));
    }

    private static String fewerActivations(TrainingLayout layout) {
        return "Raise parallel.tensor or parallel.context"
                + (layout.getMicroBatch() > 1 ? ", lower training.micro_batch" : "")
                + (layout.getRecompute().equals("full")
                        ? ", or set training.offload."
                        : ", or set training.recompute.");
    }

    private static String lessState(TrainingLayout layout) {
        return layout.getSharding().equals("full")
                ? "Use more nodes, or raise parallel.tensor or parallel.pipeline."
                : "Use more nodes, and raise parallel.tensor, parallel.pipeline or parallel.sharding.";
    }
}
