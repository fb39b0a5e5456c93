package dev.orrery.graph.pass;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Program;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Removes from calls and nulls the subroutines that do nothing. It does not look inside communication. */
public final class Trim {
    private final Map<Subroutine, Subroutine> done = new HashMap<>();
    private final Progress progress;

    private Trim(Progress progress) {
        this.progress = progress;
    }

    public static Workload apply(Workload workload, Progress progress) {
        Trim trim = new Trim(progress);
        return Rewrite.with(
                workload,
                workload.programs().stream()
                        .map(old -> new Program(old.name(), trim.of(old.entry()), old.ranks(), old.individual()))
                        .toList());
    }

    /** Recurses no deeper than the limit on nesting. */
    private Subroutine of(Subroutine old) {
        Subroutine trimmed = done.get(old);
        if (trimmed == null) {
            trimmed = Rewrite.like(old, Rewrite.mapped(old.instructions().stream(), progress, this::of));
            done.put(old, trimmed);
        }
        return trimmed;
    }

    private Instruction of(Instruction old) {
        Opcode opcode = old.opcode();
        if (opcode.isCommunication() || old.subroutines().isEmpty()) {
            return old;
        }
        boolean removes = opcode == Opcode.CALL || opcode == Opcode.NULL;
        List<Subroutine> kept = old.subroutines().stream()
                .map(this::of)
                .filter(inner -> !removes || !inner.instructions().stream().allMatch(Trim::isIdle))
                .toList();
        return old.toBuilder()
                .opcode(kept.isEmpty() && opcode == Opcode.CALL ? Opcode.DELAY : opcode)
                .subroutines(kept)
                .build();
    }

    private static boolean isIdle(Instruction each) {
        return (each.opcode() == Opcode.DELAY || each.opcode() == Opcode.NULL)
                && each.subroutines().isEmpty()
                && each.flops() + each.transcendentals() + each.bytesIn() + each.bytesOut() + each.seconds() == 0;
    }
}
