package dev.orrery.simulator.trace;

import dev.orrery.llm.training.PassCall;
import dev.orrery.llm.training.TrainingAttribute;
import dev.orrery.model.quantity.Picos;
import dev.orrery.model.workload.Instruction;
import dev.orrery.proto.graph.v1.TrainingLayout;
import dev.orrery.proto.graph.v1.TrainingPlan;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.proto.tracing.v1.Pipeline;
import dev.orrery.proto.tracing.v1.PipelinePass;
import dev.orrery.simulator.plan.Plan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** When the first rank of each stage of a training step's pipeline runs each micro-batch. */
final class Passes {
    private static final int MOST = 50_000;

    private final class Stage {
        final int number;
        final int rank;
        final List<PipelinePass> passes = new ArrayList<>();
        /** Micro-batches go through a chunk in order, so a count numbers them. */
        final Map<PassCall, Integer> counts = new HashMap<>();
        /** By chunk, those whose weight gradients are put off. */
        final Map<Integer, Deque<Integer>> owed = new HashMap<>();

        Stage(int number, int rank) {
            this.number = number;
            this.rank = rank;
        }

        int microBatchOf(PassCall call) {
            Deque<Integer> waiting = owed.computeIfAbsent(call.chunk(), chunk -> new ArrayDeque<>());
            if (call.direction().equals("weight gradient") && !waiting.isEmpty()) {
                return waiting.remove();
            }
            boolean splits = call.direction().equals("input gradient");
            // DualPipe feeds the second half of the micro-batches in at the last stage.
            boolean fromTheEnd = layout.getSchedule().equals("dualpipe") && call.chunk() != number;
            int batch = counts.merge(splits ? new PassCall("backward", call.chunk()) : call, 1, Integer::sum)
                    - 1
                    + (fromTheEnd ? (int) (layout.getMicroBatchCount() / 2) : 0);
            if (splits) {
                waiting.add(batch);
            }
            return batch;
        }
    }

    private final TrainingLayout layout;
    private final List<Stage> stages = new ArrayList<>();
    private final Map<Integer, Stage> byClass = new HashMap<>();
    private final IdentityHashMap<Instruction, PassCall> calls = new IdentityHashMap<>();
    private long count;

    Passes(Plan plan) {
        layout = TrainingAttribute.read(plan.workload)
                .orElse(TrainingPlan.getDefaultInstance())
                .getLayout();
        for (int stage = 0; layout.getPipeline() > 1 && stage < layout.getPipeline(); stage++) {
            stages.add(new Stage(stage, stage * (plan.workload.rankCount() / layout.getPipeline())));
        }
        stages.forEach(stage -> byClass.put(plan.ranks.of(stage.rank), stage));
        for (Instruction instruction : plan.code.instructions) {
            PassCall.read(instruction).ifPresent(call -> calls.put(instruction, call));
        }
    }

    void returned(int rankClass, Instruction instruction, long start, long end) {
        PassCall call = calls.get(instruction);
        Stage stage = call == null ? null : byClass.get(rankClass);
        if (call != null && stage != null && ++count <= MOST) {
            stage.passes.add(PipelinePass.newBuilder()
                    .setDirection(call.direction())
                    .setChunk(call.chunk())
                    .setMicroBatch(stage.microBatchOf(call))
                    .setBeginSeconds(Picos.toSeconds(start))
                    .setEndSeconds(Picos.toSeconds(end))
                    .build());
        }
    }

    /** Empty without a pipeline. */
    Optional<Pipeline> describe(Prediction prediction) {
        if (stages.isEmpty()) {
            return Optional.empty();
        }
        double waiting = prediction.getBreakdown().getWaitingSeconds();
        double bubble = prediction.getTraining().getPipelineBubble() * prediction.getSeconds();
        Pipeline.Builder pipeline = Pipeline.newBuilder()
                .setBubbleRatio(waiting > 0 ? Math.min(1, bubble / waiting) : 0)
                .setOmittedPassCount(Math.max(0, count - MOST));
        for (Stage stage : count > 0 ? stages : List.<Stage>of()) {
            stage.passes.sort(Comparator.comparingDouble(PipelinePass::getBeginSeconds));
            pipeline.addStagesBuilder().setPe(stage.rank).addAllPasses(stage.passes);
        }
        return Optional.of(pipeline.build());
    }
}
