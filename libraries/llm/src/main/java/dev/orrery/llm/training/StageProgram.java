package dev.orrery.llm.training;

import dev.orrery.llm.layout.Layout;
import dev.orrery.llm.layout.PipelineSchedule;
import dev.orrery.llm.layout.Replicas;
import dev.orrery.llm.layout.Replicas.Held;
import dev.orrery.llm.layout.Stages;
import dev.orrery.llm.layout.StepEnd;
import dev.orrery.llm.training.ChunkCode.Turn;
import dev.orrery.llm.work.Direction;
import dev.orrery.llm.work.Software;
import dev.orrery.llm.work.Work;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Subroutine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;

/** Writes one stage's training step. Its size does not depend on the number of micro-batches. */
final class StageProgram {
    /** What a pass leaves to send. */
    private enum Output {
        NOTHING,
        ACTIVATIONS,
        GRADIENTS
    }

    /**
     * A pass, with the send of the pass before it: a subroutine ends only when its sends do, so a send that may
     * overlap belongs with the work that follows it.
     *
     * @param opens whether its chunk's weights must have come whole before it
     * @param closes whether its chunk's gradients are reduced whole after it
     */
    private record Move(Output before, int own, Turn turn, boolean opens, boolean closes) {}

    private final Stages stages;
    private final Layout layout;
    private final int stage;
    private final PipelineSchedule table;
    private final Replicas replicas;
    private final Instructions instructions;
    private final ChunkCode code;
    private final Map<List<Move>, Subroutine> beats = new HashMap<>();
    private final Chain step;
    /** By chunk, the gathering of its weights whole. */
    private final Map<Integer, List<Integer>> prefetches = new HashMap<>();

    StageProgram(Stages stages, int stage, Instructions instructions, ChunkCode code) {
        this.stages = stages;
        this.stage = stage;
        this.instructions = instructions;
        this.code = code;
        layout = stages.layout;
        table = PipelineSchedule.of(stages, stage);
        replicas = new Replicas(stages.recipe, layout);
        step = new Chain("stage " + stage);
    }

    Subroutine write() {
        long warmUp = table.warmUp();
        long steady = table.passes() - warmUp;
        // An interleaved warm-up or cool-down is under three periods long, and its chunks' first or last passes differ.
        int edgePeriod = layout.virtualStages() == 1 ? 1 : 3 * table.period();
        if (stage > 0 && gathersOnce()) {
            prefetchFrom(0);
        }
        List<Integer> reductions = new ArrayList<>();
        reductions.addAll(phase(warmUp, edgePeriod, i -> List.of(move(i))));
        reductions.addAll(phase(steady, table.period(), i -> List.of(move(warmUp + 2 * i), move(warmUp + 2 * i + 1))));
        reductions.addAll(phase(warmUp, edgePeriod, i -> List.of(move(warmUp + 2 * steady + i))));
        step.then(send(outputOf(2 * table.passes() - 1)));
        if (stage > 0 && reducesOnce()) {
            step.then(instructions.of(replicas.reduce(held(0))));
        }
        step.await(reductions);
        StepEnd.of(stages, stage).forEach(work -> step.then(instructions.of(work)));
        return step.build();
    }

    /** Rolls up the whole periods between the first beat and the last. Returns the reductions still under way. */
    private List<Integer> phase(long length, int period, LongFunction<List<Move>> beatAt) {
        long periods = (length - 2) / period;
        if (periods < 2) {
            return span(step, 0, length, beatAt);
        }
        List<Integer> reductions = span(step, 0, 1, beatAt);
        Chain body = new Chain("micro-batches");
        var unused = span(body, 1, 1L + period, beatAt);
        step.then(body.loop(periods));
        reductions.addAll(span(step, 1 + periods * period, length, beatAt));
        return reductions;
    }

    private List<Integer> span(Chain chain, long from, long to, LongFunction<List<Move>> beatAt) {
        List<Integer> reductions = new ArrayList<>();
        for (long first = from, end; first < to; first = end) {
            List<Move> beat = beatAt.apply(first);
            Move opening = beat.get(0);
            Move closing = beat.get(beat.size() - 1);
            List<Work> reduction = code.lastReduction(closing.turn());
            end = first + 1;
            while (reduction.isEmpty() && end < to && beatAt.apply(end).equals(beat)) {
                end++;
            }
            if (opening.opens()) {
                chain.await(prefetches.getOrDefault(opening.own(), List.of()));
            }
            chain.then(Chain.repeat(beats.computeIfAbsent(beat, this::beat), end - first));
            if (replicas.overlaps()) {
                reductions.addAll(chain.aside(instructions.of(reduction)));
            } else {
                chain.then(instructions.of(reduction));
            }
            if (closing.closes()) {
                reductions.addAll(chain.aside(instructions.of(replicas.reduce(held(closing.own())))));
            }
            if (gathersOnce() && opening.turn().gathers()) {
                prefetchFrom(1);
            }
        }
        return reductions;
    }

    /** Starts to gather the weights of some chunk and those after it, one chunk at a time. */
    private void prefetchFrom(int first) {
        List<Integer> earlier = List.of();
        for (int own = first; own < layout.virtualStages(); own++) {
            List<Instruction.Builder> gather = instructions.of(replicas.gather(held(own)));
            prefetches.put(own, earlier.isEmpty() ? step.aside(gather) : step.after(earlier, gather));
            earlier = gather.isEmpty() ? earlier : prefetches.getOrDefault(own, earlier);
        }
    }

    private Subroutine beat(List<Move> moves) {
        if (moves.size() == 2 && table.paired()) {
            Move backward = moves.get(1);
            Chain forward = new Chain("passes")
                    .then(Chain.call(beat(moves.subList(0, 1))))
                    .then(send(backward.before()));
            Subroutine other = beat(List.of(new Move(Output.NOTHING, backward.own(), backward.turn(), false, false)));
            return new Chain("paired passes")
                    .then(List.of(Chain.call(forward.build()), Chain.call(other)))
                    .build();
        }
        Chain chain = new Chain("passes");
        boolean overlap = layout.virtualStages() > 1 && stages.recipe.has(Software.Feature.OVERLAP_PIPELINE);
        for (Move move : moves) {
            Turn turn = move.turn();
            List<Integer> sending = chain.aside(send(move.before()));
            List<Integer> gathering = chain.aside(instructions.of(code.firstGather(turn)));
            if (hasNeighbour(move.own(), !turn.forward())) {
                instructions.receive(chain, turn.forward(), turn.forward());
            }
            chain.await(gathering)
                    .await(overlap ? List.of() : sending)
                    .then(PassCall.of(code.of(turn), layout.chunkOf(stage, move.own())));
        }
        return chain.build();
    }

    /**
     * The model's first chunk starts and ends the step, so its transfers go bucket by bucket beside its own layers. Any
     * other chunk has a stage waiting for it, which must not wait for those too. So, as in Megatron, its weights come
     * whole ahead of its first pass, and its gradients leave whole after its last, in the bubble or beside other chunks.
     */
    private Move move(long index) {
        Output before = index == 0 ? Output.NOTHING : outputOf(index - 1);
        long pass = passOf(index);
        boolean forward = isForward(index);
        int own = forward ? table.forwardChunk(pass) : table.backwardChunk(pass);
        List<Stages.Run> chunk = stages.chunk(stage, own);
        boolean bucketed = stage == 0 && own == 0;
        if (forward) {
            boolean first = gathersOnce() && pass < table.period() && table.startsRound(pass);
            Turn turn = new Turn(chunk, Direction.FORWARD, replicas.regathers() || (first && bucketed), false);
            return new Move(before, own, turn, first && !bucketed, false);
        }
        boolean last = reducesOnce() && pass >= table.passes() - table.period() && table.endsRound(pass);
        boolean full = replicas.reshards();
        boolean reduces = full || (last && bucketed) || (table.endsRound(pass) && replicas.splitsGradients());
        return new Move(before, own, new Turn(chunk, Direction.BACKWARD, full, reduces), false, last && own > 0);
    }

    private boolean gathersOnce() {
        return replicas.overlaps() && !replicas.regathers();
    }

    private boolean reducesOnce() {
        return replicas.overlaps() && !replicas.splitsGradients();
    }

    private Held held(int own) {
        return Held.of(stages.chunk(stage, own));
    }

    private boolean isForward(long index) {
        long warmUp = table.warmUp();
        return index < warmUp || (index < 2 * table.passes() - warmUp && (index - warmUp) % 2 == 0);
    }

    /** The number of a pass among those of its direction. */
    private long passOf(long index) {
        long warmUp = table.warmUp();
        if (index < warmUp || index >= 2 * table.passes() - warmUp) {
            return index % table.passes();
        }
        return (index - warmUp) / 2 + (isForward(index) ? warmUp : 0);
    }

    private Output outputOf(long index) {
        boolean forward = isForward(index);
        int own = forward ? table.forwardChunk(passOf(index)) : table.backwardChunk(passOf(index));
        return !hasNeighbour(own, forward) ? Output.NOTHING : forward ? Output.ACTIVATIONS : Output.GRADIENTS;
    }

    private boolean hasNeighbour(int own, boolean later) {
        return own * stages.count() + stage != (later ? layout.chunks() - 1 : 0);
    }

    private List<Instruction.Builder> send(Output output) {
        return output == Output.NOTHING
                ? List.of()
                : List.of(instructions.send(output == Output.ACTIVATIONS, output == Output.ACTIVATIONS));
    }
}
