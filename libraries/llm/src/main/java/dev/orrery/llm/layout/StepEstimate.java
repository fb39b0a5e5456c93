package dev.orrery.llm.layout;

import dev.orrery.llm.layout.Replicas.Held;
import dev.orrery.llm.work.Axis;
import dev.orrery.llm.work.Degrees;
import dev.orrery.llm.work.Direction;
import dev.orrery.llm.work.Software;
import dev.orrery.llm.work.Step;
import dev.orrery.llm.work.Work;
import dev.orrery.model.workload.Opcode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A closed-form estimate of a step's time from its kernels' prices, which puts layouts in order and guides fits. No prediction uses it. */
public final class StepEstimate {
    private static final double SHARE_OF_LINK = 0.7;
    private static final double COLLECTIVE_SECONDS = 10e-6;
    private static final double HOP_SECONDS = 2e-6;

    private final Stages stages;
    private final Target target;
    private final Degrees degrees;
    private final IdentityHashMap<List<Step>, Double> known = new IdentityHashMap<>();
    private final Map<List<Stages.Run>, Double> chunks = new HashMap<>();

    public StepEstimate(Stages stages, Target target) {
        this.stages = stages;
        this.target = target;
        degrees = stages.layout.degrees();
    }

    public double seconds() {
        double slowest = 0;
        // Most stages hold the same chunks, and most chunks the same layers.
        Set<List<List<Stages.Run>>> seen = new HashSet<>();
        for (int stage = 0; stage < stages.count(); stage++) {
            if (seen.add(stages.chunksOf(stage))) {
                slowest = Math.max(slowest, ofStage(stage));
            }
        }
        return slowest;
    }

    private double ofStage(int stage) {
        Layout layout = stages.layout;
        Replicas replicas = new Replicas(stages.recipe, layout);
        double work = 0;
        for (List<Stages.Run> chunk : stages.chunksOf(stage)) {
            work += chunks.computeIfAbsent(
                    chunk, unseen -> ofPass(chunk, Direction.FORWARD) + ofPass(chunk, Direction.BACKWARD));
        }
        work = work * layout.virtualStages() / layout.ownChunks();
        if (stages.count() > 1) {
            double sends = 2 * layout.virtualStages() * hop();
            boolean hidden = layout.virtualStages() > 1 && stages.recipe.has(Software.Feature.OVERLAP_PIPELINE);
            work = hidden ? Math.max(work, sends) + sends / 4 : work + sends;
        }
        Held held = Held.of(stages.of(stage));
        double gather = together(replicas.gather(held));
        double reduce = together(replicas.reduce(held));
        double each = (replicas.splitsGradients() ? reduce : 0)
                + (replicas.regathers() ? gather : 0)
                + (replicas.reshards() ? gather : 0);
        if (each > 0 && replicas.overlaps()) {
            work += each / (gather + reduce) * (contention(replicas.gather(held)) + contention(replicas.reduce(held)));
        }
        double once = (replicas.splitsGradients() ? 0 : reduce) + (replicas.regathers() ? 0 : gather);
        double rounds = (double) layout.microBatches() + bubble();
        double round = layout.virtualStages() > 1 ? stages.count() * work : work;
        return rounds * (work + exposed(each, work, replicas))
                + exposed(once, round, replicas)
                + replicas.optimizerStep(held).stream()
                        .mapToDouble(this::seconds)
                        .sum()
                + seconds(StepEnd.LOOP);
    }

    /** In micro-batches, if a forward pass and each half of a backward one take equal times. */
    private double bubble() {
        return switch (stages.layout.schedule()) {
            case ZERO_BUBBLE -> (stages.count() - 1) / 3.0;
            case DUALPIPE -> (stages.count() - 2) / 3.0;
            case ONE_F_ONE_B, GPIPE -> (stages.count() - 1.0) / stages.layout.virtualStages();
        };
    }

    private double ofPass(List<Stages.Run> chunk, Direction direction) {
        double device = 0;
        for (Stages.Run run : chunk) {
            double own = known.computeIfAbsent(run.part().steps(direction), this::ofPart);
            device += run.count() * Math.max(own, seconds(Stages.offload(run.part(), direction)));
        }
        return Math.max(device, seconds(stages.launches(chunk, direction)));
    }

    private double ofPart(List<Step> steps) {
        double total = 0;
        for (List<Step> piece : Step.betweenSyncs(steps)) {
            double device = piece.stream()
                    .mapToDouble(step -> together(step.together()))
                    .sum();
            double stall = piece.get(0).syncs() ? together(piece.get(0).together()) : 0;
            total += Step.anySyncs(steps)
                    ? Math.max(device, stall + seconds(Work.launches(Step.launches(piece))))
                    : device;
        }
        return total;
    }

    /** Even what overlaps is not wholly hidden: the first and last layers' transfers have nothing beside them. */
    private static double exposed(double transfers, double work, Replicas replicas) {
        return replicas.overlaps() ? Math.max(transfers - work, 0) + transfers / 8 : transfers;
    }

    private double together(List<Work> step) {
        double kernels = 0;
        double transfers = 0;
        for (Work work : step) {
            if (work instanceof Work.Compute) {
                kernels += seconds(work);
            } else {
                transfers += seconds(work);
            }
        }
        return Math.max(kernels + Math.min(kernels, contention(step)), transfers);
    }

    /** What kernels lose to the collectives among some work. */
    private double contention(List<Work> together) {
        double bytes = 0;
        for (Work work : together) {
            if (work instanceof Work.Collective collective) {
                bytes += collective.bytes() * (collective.opcode() == Opcode.ALL_REDUCE ? 2 : 1);
            }
        }
        return target.device().overlapSeconds().applyAsDouble(bytes);
    }

    private double seconds(Work work) {
        if (work instanceof Work.Compute compute) {
            return target.device().seconds().applyAsDouble(compute.kernel());
        }
        Work.Collective collective = (Work.Collective) work;
        Axis axis = collective.axis();
        int size = axis.size(degrees);
        boolean ring = collective.opcode() != Opcode.ALL_TO_ALL;
        double rate = target.scaleUpRate();
        double wire = 0;
        for (Target.Level level : crossedBy(axis)) {
            // A ring leaves a node through the ports of all its members there; an all-to-all cannot share them.
            double width = Math.max(target.scaleUpRanks(), level.linkRate() / level.rankRate());
            rate = Math.min(
                    rate, level.rankRate() * (ring ? Math.max(1, Math.floor(width / axis.stride(degrees))) : 1));
            double crossings = ring
                    ? Math.min(size - 1, Math.ceil((double) size * axis.stride(degrees) / level.memberRanks()))
                    : 1;
            wire += crossings * Math.max(0, level.latency() - HOP_SECONDS);
        }
        double seconds = COLLECTIVE_SECONDS
                + wire
                + (size - 1) * (HOP_SECONDS + collective.bytes() / size / (rate * SHARE_OF_LINK));
        return collective.opcode() == Opcode.ALL_REDUCE ? 2 * seconds : seconds;
    }

    /** One send between stages, at the slowest boundary. */
    private double hop() {
        double seconds = stages.parts.boundaryBytes() / target.scaleUpRate();
        for (Target.Level level : crossedBy(Axis.PIPELINE)) {
            seconds = Math.max(seconds, level.latency() + stages.parts.boundaryBytes() / level.rankRate());
        }
        return seconds;
    }

    private List<Target.Level> crossedBy(Axis axis) {
        return target.crossedBy(axis.size(degrees) * axis.stride(degrees), degrees.ranks());
    }
}
