package dev.orrery.model.schedule;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;

/** One collective on one group, or a send from the first of two. Bytes are the whole buffer, as nccl-tests counts it. */
public record Collective(Opcode opcode, double bytes, Layout layout) {
    /** A message between any two ranks. One schedule serves every size and pair. */
    public static final Collective MESSAGE =
            new Collective(Opcode.SEND, 0, new Layout(IntList.of(2), IntList.of(2), 0, 1, 0, 0, 0, false, false));

    public Collective {
        if (!(opcode.isCollective() || opcode == Opcode.SEND) || !(bytes >= 0 && Double.isFinite(bytes))) {
            throw Problem.badInput(
                    "BAD_COLLECTIVE", opcode.label() + " of " + bytes + " bytes is not a collective of a real size.");
        }
    }
}
