package dev.orrery.simulator.plan;

import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.util.Map;

/**
 * What a collective instruction asks of its group.
 *
 * @param seconds in a replay, the recorded time of the collective; otherwise that of reducing the whole buffer once
 * @param recorded whether it takes its recorded time, and so needs no schedule
 */
public record CollectiveCall(Opcode opcode, double bytes, double seconds, boolean recorded) {
    /** The map keeps the seconds of the subroutines that have been summed, as many callers may share one. */
    static CollectiveCall of(Instruction instruction, boolean replay, Map<Subroutine, Double> known) {
        double bytes = instruction.opcode() == Opcode.BARRIER ? 0 : instruction.bytesOut();
        boolean recorded = replay || instruction.category().equals(Workload.TRANSFER);
        return new CollectiveCall(
                instruction.opcode(),
                bytes,
                recorded ? instruction.seconds() : secondsInside(instruction, known),
                recorded);
    }

    /** The larger call, for ranks that disagree. */
    public CollectiveCall max(CollectiveCall other) {
        return other.bytes > bytes || (other.bytes == bytes && other.seconds > seconds) ? other : this;
    }

    /** Recurses no deeper than the limit on nesting. */
    private static double secondsInside(Instruction instruction, Map<Subroutine, Double> known) {
        double seconds = 0;
        for (Subroutine subroutine : instruction.subroutines()) {
            Double once = known.get(subroutine);
            if (once == null) {
                once = 0.0;
                for (Instruction inner : subroutine.instructions()) {
                    once += inner.subroutines().isEmpty() ? inner.seconds() : secondsInside(inner, known);
                }
                known.put(subroutine, once);
            }
            seconds += subroutine.probability() * (double) subroutine.count() * once;
        }
        return seconds;
    }
}
