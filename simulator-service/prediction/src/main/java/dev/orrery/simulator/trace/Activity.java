package dev.orrery.simulator.trace;

import dev.orrery.model.workload.Instruction;
import org.jspecify.annotations.Nullable;

/**
 * Something that occupies a rank, in picoseconds.
 *
 * @param precedence of those that overlap, the lowest is shown
 * @param sent the message that leaves as it begins
 * @param received the message that has arrived when it ends
 */
public record Activity(
        Instruction instruction,
        int precedence,
        long begin,
        long end,
        @Nullable Letter sent,
        @Nullable Letter received) {
    /** The precedence of a computation. Communication has 0 or more, and waiting comes last. */
    public static final int COMPUTES = -1;

    static final int AWAITS_PEER = Integer.MAX_VALUE - 2;
    static final int AWAITS_DEVICE = Integer.MAX_VALUE - 1;
    static final int AWAITS_HOST = Integer.MAX_VALUE;

    String name() {
        return instruction.name().isEmpty() ? instruction.opcode().label() : instruction.name();
    }

    /** Whether the rank idles during it. */
    boolean waits() {
        return precedence >= AWAITS_PEER;
    }

    /** A message, with the number that its two ends share and its sender; either is -1 if it is not known. */
    public record Letter(int number, long bytes, int source) {}
}
