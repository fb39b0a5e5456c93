package dev.orrery.simulator.engine;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Instruction;
import dev.orrery.simulator.plan.Code;
import java.math.BigDecimal;
import java.util.BitSet;

/** Reports instructions that were matched but do not agree, once for each. */
final class Disagreements {
    private final Code code;
    private final Warnings warnings;
    private final BitSet reported = new BitSet();

    Disagreements(Code code, Warnings warnings) {
        this.code = code;
        this.warnings = warnings;
    }

    void between(Job one, Job other) {
        Instruction a = code.instructions[one.instruction];
        Instruction b = code.instructions[other.instruction];
        if (a.opcode() != b.opcode()) {
            throw Problem.badInput(
                    "COLLECTIVES_DIFFER",
                    "Rank " + one.frame.actor.rank + " runs " + describe(a) + " where rank " + other.frame.actor.rank
                            + " runs " + describe(b) + " on the same group. Ranks must run a group's collectives in"
                            + " one order.");
        }
        if (a.bytesOut() != b.bytesOut() && isNew(one.instruction)) {
            warnings.add(describe(a) + " has " + bytes(a.bytesOut()) + " on rank " + one.frame.actor.rank + ", but its"
                    + " match on rank " + other.frame.actor.rank + " has " + bytes(b.bytesOut())
                    + ". The larger is used.");
        }
    }

    void onSize(int send, int sender, Job receiver, double expected) {
        if (isNew(receiver.instruction)) {
            Instruction sent = code.instructions[send];
            warnings.add(
                    describe(sent) + " sends " + bytes(sent.bytesIn()) + " from rank " + sender + ", but its match, "
                            + describe(code.instructions[receiver.instruction]) + ", expects " + bytes(expected)
                            + ". The sender's size is used; check that the two ends list their messages in one order.");
        }
    }

    void neverReceived(int send, int sender) {
        if (isNew(send)) {
            warnings.add(describe(code.instructions[send]) + " sends a message from rank " + sender
                    + " that is never received.");
        }
    }

    static String describe(Instruction instruction) {
        String tag = instruction.tag() == 0 ? "" : " (tag " + Long.toUnsignedString(instruction.tag()) + ")";
        return instruction.opcode().label() + " \"" + instruction.name() + "\"" + tag;
    }

    private boolean isNew(int instruction) {
        boolean seen = reported.get(instruction);
        reported.set(instruction);
        return !seen;
    }

    private static String bytes(double count) {
        return BigDecimal.valueOf(count).stripTrailingZeros().toPlainString() + " bytes";
    }
}
