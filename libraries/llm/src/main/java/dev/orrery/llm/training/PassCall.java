package dev.orrery.llm.training;

import dev.orrery.llm.work.Direction;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The call that takes one micro-batch through one chunk of the model. Its name says so, and thus survives storing.
 *
 * @param direction a {@link Direction}, as in {@code input gradient}
 */
public record PassCall(String direction, int chunk) {
    private static final Pattern NAME = Pattern.compile("([a-z ]+) of chunk (\\d{1,9})");

    /** The code is named for its direction. */
    static Instruction.Builder of(Subroutine code, int chunk) {
        return Instruction.of(Opcode.CALL, code.name() + " of chunk " + chunk).running(code);
    }

    public static Optional<PassCall> read(Instruction instruction) {
        Matcher name = NAME.matcher(instruction.name());
        return instruction.opcode() == Opcode.CALL && name.matches()
                ? Optional.of(new PassCall(name.group(1), Integer.parseInt(name.group(2))))
                : Optional.empty();
    }
}
