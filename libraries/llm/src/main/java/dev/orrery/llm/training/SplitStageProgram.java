package dev.orrery.llm.training;

import dev.orrery.llm.layout.SplitSchedule;
import dev.orrery.llm.layout.SplitSchedule.Action;
import dev.orrery.llm.layout.Stages;
import dev.orrery.llm.layout.StepEnd;
import dev.orrery.llm.work.Direction;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Subroutine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes one stage's training step under a {@link SplitSchedule}. */
final class SplitStageProgram {
    /** Passes that run together, with the sends of those before them: a subroutine ends only when its sends do. */
    private record Beat(List<Action> before, List<Action> together) {}

    private final Stages stages;
    private final int stage;
    private final Instructions instructions;
    private final ChunkCode code;
    private final Map<Beat, Subroutine> beats = new HashMap<>();
    private List<Action> unsent = List.of();

    SplitStageProgram(Stages stages, int stage, Instructions instructions, ChunkCode code) {
        this.stages = stages;
        this.stage = stage;
        this.instructions = instructions;
        this.code = code;
    }

    Subroutine write() {
        Chain step = new Chain("stage " + stage);
        for (SplitSchedule.Phase phase : SplitSchedule.of(stages, stage)) {
            round(step, phase.actions());
            if (phase.count() > 1) {
                Chain body = new Chain("micro-batches");
                round(body, phase.actions());
                step.then(body.loop(phase.count() - 1));
            }
        }
        step.then(sends(unsent));
        StepEnd.of(stages, stage).forEach(work -> step.then(instructions.of(work)));
        return step.build();
    }

    private void round(Chain chain, List<Action> actions) {
        for (int first = 0; first < actions.size(); first += unsent.size()) {
            List<Action> together =
                    actions.subList(first, first + (actions.get(first).paired() ? 2 : 1));
            chain.then(Chain.call(beats.computeIfAbsent(new Beat(unsent, together), this::beat)));
            unsent = together;
        }
    }

    private Subroutine beat(Beat beat) {
        Chain chain = new Chain("passes");
        var unused = chain.aside(sends(beat.before()));
        return chain.then(beat.together().stream()
                        .map(action -> Chain.call(pass(action)))
                        .toList())
                .build();
    }

    private Subroutine pass(Action action) {
        Chain chain = new Chain("pass");
        boolean forward = action.direction() == Direction.FORWARD;
        if (hasNeighbour(action, !forward)) {
            instructions.receive(chain, forward, isOnward(action));
        }
        ChunkCode.Turn turn = new ChunkCode.Turn(stages.chunk(stage, action.own()), action.direction(), false, false);
        return chain.then(PassCall.of(code.of(turn), stages.layout.chunkOf(stage, action.own())))
                .build();
    }

    private List<Instruction.Builder> sends(List<Action> actions) {
        return actions.stream()
                .filter(action -> hasNeighbour(action, action.direction() == Direction.FORWARD))
                .map(action -> instructions.send(action.direction() == Direction.FORWARD, isOnward(action)))
                .toList();
    }

    private boolean hasNeighbour(Action action, boolean later) {
        return action.direction() != Direction.WEIGHT_GRADIENT
                && stages.layout.chunkOf(stage, action.own()) != (later ? stages.count() - 1 : 0);
    }

    /** A chunk that has its stage's number belongs to the micro-batches that enter at stage 0. */
    private boolean isOnward(Action action) {
        return (stages.layout.chunkOf(stage, action.own()) == stage) == (action.direction() == Direction.FORWARD);
    }
}
