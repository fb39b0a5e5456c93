package dev.orrery.simulator.trace;

import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.Instruction;
import dev.orrery.proto.simulator.v1.Breakdown;
import dev.orrery.proto.simulator.v1.LinkLoad;
import dev.orrery.proto.simulator.v1.OperationCost;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.proto.tracing.v1.Findings;
import dev.orrery.simulator.plan.Plan;
import dev.orrery.simulator.prediction.Simulation;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What a prediction knows that its events do not show, in the form that reports take. */
final class Verdict {
    private static final int MOST_FLOW_ROWS = 128;

    private Verdict() {}

    static Findings of(Prediction prediction, Simulation simulation) {
        Findings.Builder findings = Findings.newBuilder().setBottleneck(bottleneck(prediction));
        Breakdown breakdown = prediction.getBreakdown();
        findings.addBreakdownBuilder().setName("Computation").setSeconds(breakdown.getComputeSeconds());
        breakdown.getCommunicationList().stream()
                .filter(each -> each.getSeconds() > 0)
                .forEach(each -> findings.addBreakdownBuilder()
                        .setName("Exposed " + each.getName())
                        .setSeconds(each.getSeconds()));
        findings.addBreakdownBuilder().setName("Waiting").setSeconds(breakdown.getWaitingSeconds());
        for (LinkLoad link : prediction.getLinksList()) {
            findings.addLinksBuilder()
                    .setName(link.getName() + (link.getLikeCount() > 1 ? " ×" + Units.count(link.getLikeCount()) : ""))
                    .setCarriedBytes(link.getSizeBytes())
                    .setUtilisationRatio(link.getUtilisation());
        }
        addRoofline(prediction, simulation.plan(), findings);
        addPath(prediction, findings);
        addFlows(simulation, prediction.getRankCount(), findings);
        return findings.build();
    }

    private static String bottleneck(Prediction prediction) {
        if (prediction.getSeconds() == 0) {
            return "Nothing in the workload takes any time.";
        }
        var path = prediction.getCriticalPath();
        Map.Entry<String, Double> most = Collections.max(
                List.of(
                        Map.entry("Computation", path.getComputeSeconds()),
                        Map.entry("Communication", path.getCommunicationSeconds()),
                        Map.entry("Time on the host", path.getHostSeconds()),
                        Map.entry("Recorded idling", path.getPauseSeconds())),
                Map.Entry.comparingByValue());
        String largest = path.getOperationsList().stream()
                .limit(1)
                .map(each -> " The largest operation on it is " + each.getName() + ", at "
                        + Units.percent(each.getSeconds() / prediction.getSeconds()) + ".")
                .collect(Collectors.joining());
        return most.getKey() + " makes up " + Units.percent(most.getValue() / prediction.getSeconds())
                + " of the critical path." + largest;
    }

    /** The roof is the rate of the fastest number type that the workload's matrix products use. */
    private static void addRoofline(Prediction prediction, Plan plan, Findings.Builder findings) {
        var device = prediction.getMachine().getDevice();
        findings.setMemoryBytesPerSecond(device.getMemoryBytesPerSecond());
        Map<String, Double> rates = device.getMatrixFlopsPerSecondMap();
        double fastest =
                rates.values().stream().mapToDouble(Double::doubleValue).max().orElse(0);
        findings.setPeakFlopsPerSecond(Arrays.stream(plan.code.instructions)
                .filter(Instruction::matrix)
                .map(Instruction::type)
                .mapToDouble(type -> type == null ? fastest : rates.getOrDefault(type.label(), fastest))
                .max()
                .orElse(fastest));
        for (OperationCost cost : prediction.getOperationsList()) {
            if (cost.getFlops() > 0 && cost.getFlopsPerByte() > 0) {
                findings.addOperationsBuilder()
                        .setName(cost.getName())
                        .setSeconds(cost.getSeconds())
                        .setFlopsPerByte(cost.getFlopsPerByte())
                        .setFlopsPerSecond(cost.getFlops() * cost.getRunCount() / cost.getSeconds());
            }
        }
    }

    private static void addPath(Prediction prediction, Findings.Builder findings) {
        var path = findings.getCriticalPathBuilder()
                .setSeconds(prediction.getSeconds())
                .setHostSeconds(prediction.getCriticalPath().getHostSeconds());
        prediction
                .getCriticalPath()
                .getOperationsList()
                .forEach(each -> path.addSharesBuilder().setName(each.getName()).setSeconds(each.getSeconds()));
        for (var step : prediction.getCriticalPath().getStepsList()) {
            int last = path.getStepsCount() - 1;
            var stay = last >= 0 && path.getSteps(last).getPe() == step.getRank()
                    ? path.getStepsBuilder(last)
                    : path.addStepsBuilder().setPe(step.getRank()).setBeginSeconds(step.getStartSeconds());
            stay.setEndSeconds(step.getStartSeconds() + step.getSeconds());
        }
        path.setStepCount(path.getStepsCount());
    }

    private static void addFlows(Simulation simulation, int ranks, Findings.Builder findings) {
        int group = (ranks - 1) / MOST_FLOW_ROWS + 1;
        double[][] bytes = new double[MOST_FLOW_ROWS][MOST_FLOW_ROWS];
        simulation.rankBytes((source, destination, size) -> bytes[source / group][destination / group] += size);
        findings.setFlowGroupSize(group);
        for (int from = 0; from < MOST_FLOW_ROWS; from++) {
            for (int to = 0; to < MOST_FLOW_ROWS; to++) {
                if (bytes[from][to] > 0) {
                    findings.addFlowsBuilder()
                            .setSourcePe(from * group)
                            .setPe(to * group)
                            .setSizeBytes(bytes[from][to]);
                }
            }
        }
    }
}
