package dev.orrery.llm.training;

import dev.orrery.llm.layout.Replicas;
import dev.orrery.llm.layout.Replicas.Held;
import dev.orrery.llm.layout.Stages.Run;
import dev.orrery.llm.work.Part;
import dev.orrery.llm.work.Work;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Subroutine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The code of a pass through a chunk. While one bucket of layers computes, the next one's weights may be gathered and
 * the last one's gradients reduced. The first gather and the last reduction are left to the caller.
 */
final class ChunkCode {
    /** One pass through a chunk. */
    record Turn(List<Run> chunk, boolean forward, boolean gathers, boolean reduces) {}

    private record Code(Part part, boolean forward) {}

    private record Step(Run bucket, boolean forward, List<Work> beside) {}

    private final Replicas replicas;
    private final Instructions instructions;
    private final Map<Code, Subroutine> parts = new HashMap<>();
    private final Map<Step, Subroutine> steps = new HashMap<>();
    private final Map<Turn, Subroutine> turns = new HashMap<>();

    ChunkCode(Replicas replicas, Instructions instructions) {
        this.replicas = replicas;
        this.instructions = instructions;
    }

    Subroutine of(Turn turn) {
        return turns.computeIfAbsent(turn, this::write);
    }

    List<Work> firstGather(Turn turn) {
        List<Run> buckets = turn.gathers() ? buckets(turn) : List.of();
        return buckets.isEmpty() ? List.of() : replicas.gather(Held.of(buckets.subList(0, 1)));
    }

    List<Work> lastReduction(Turn turn) {
        List<Run> buckets = turn.reduces() ? buckets(turn) : List.of();
        return buckets.isEmpty() ? List.of() : replicas.reduce(Held.of(List.of(buckets.get(buckets.size() - 1))));
    }

    private Subroutine write(Turn turn) {
        List<Run> buckets = buckets(turn);
        List<Step> order = new ArrayList<>();
        for (int i = 0; i < buckets.size(); i++) {
            List<Work> beside = new ArrayList<>();
            if (turn.gathers() && i + 1 < buckets.size()) {
                beside.addAll(replicas.gather(Held.of(List.of(buckets.get(i + 1)))));
            }
            if (turn.reduces() && i > 0) {
                beside.addAll(replicas.reduce(Held.of(List.of(buckets.get(i - 1)))));
            }
            order.add(new Step(buckets.get(i), turn.forward(), beside));
        }
        Chain chain = new Chain(turn.forward() ? "forward" : "backward");
        for (int first = 0, end = 0; first < order.size(); first = end) {
            Step step = order.get(first);
            while (end < order.size() && order.get(end).equals(step)) {
                end++;
            }
            chain.then(
                    step.beside().isEmpty()
                            ? layers(step, (long) end - first)
                            : Chain.repeat(steps.computeIfAbsent(step, this::overlap), (long) end - first));
        }
        return chain.build();
    }

    private Subroutine overlap(Step step) {
        Chain chain = new Chain("bucket");
        if (replicas.overlaps()) {
            var unused = chain.aside(instructions.of(step.beside()));

        } else {
            chain.then(instructions.of(step.beside()));
        }
        return chain.then(layers(step, 1)).build();
    }

    private Instruction.Builder layers(Step step, long times) {
        Subroutine code = parts.computeIfAbsent(new Code(step.bucket().part(), step.forward()), key -> {
            Chain chain = new Chain(key.part().name + (key.forward() ? " forward" : " backward"));
            (key.forward() ? key.part().forward.steps : key.part().backward())
                    .forEach(together -> chain.then(instructions.of(together)));
            return chain.build();
        });
        return Chain.repeat(code, times * step.bucket().count());
    }

    /** In the order of the pass. Split gradients are reduced a layer at a time. */
    private List<Run> buckets(Turn turn) {
        List<Run> buckets = new ArrayList<>();
        for (Run run : turn.chunk()) {
            double bytes = Held.of(List.of(new Run(run.part(), 1))).all()
                    * replicas.recipe().gradientType().bytes();
            int size = replicas.layout().sharding().splitsGradients()
                    ? 1
                    : (int) Math.min(run.count(), Math.ceil(replicas.recipe().bucketBytes() / bytes));
            for (int left = run.count(); left > 0; left -= size) {
                buckets.add(new Run(run.part(), Math.min(left, size)));
            }
        }
        if (!turn.forward()) {
            Collections.reverse(buckets);
        }
        return buckets;
    }
}
