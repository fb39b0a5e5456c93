package dev.orrery.simulator.engine;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Instruction;
import dev.orrery.simulator.plan.Code;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reports instructions that were matched but do not agree, once for each. */
final class Disagreements {
    private final Code code;
    private final Map<Integer, String> found = new TreeMap<>();

    Disagreements(Code code) {
        this.code = code;
    }

    /** Warns of what all the processes of a run have found, and of the messages that are left in them. */
    static void report(List<LogicalProcess> processes, Warnings warnings) {
        Map<Integer, String> all = new TreeMap<>();
        for (LogicalProcess process : processes) {
            for (MatchQueue queue : process.matcher.queues) {
                if (queue.first != null) {
                    process.disagreements.neverReceived(queue.first.instruction, queue.first.rank);
                }
            }
            process.disagreements.found.forEach(all::putIfAbsent);
        }
        warnings.addAll(all.values());
    }

    void between(Participant one, Participant other) {
        Instruction a = code.instructions[one.instruction];
        Instruction b = code.instructions[other.instruction];
        if (a.opcode() != b.opcode()) {
            throw Problem.badInput(
                    "COLLECTIVES_DIFFER",
                    "Rank " + one.rank() + " runs " + describe(a) + " where rank " + other.rank()
                            + " runs " + describe(b) + " on the same group. Ranks must run a group's collectives in"
                            + " one order.");
        }
        if (a.bytesOut() != b.bytesOut() && isNew(one.instruction)) {
            found.put(
                    one.instruction,
                    describe(a) + " has " + bytes(a.bytesOut()) + " on rank " + one.rank() + ", but its"
                            + " match on rank " + other.rank() + " has " + bytes(b.bytesOut())
                            + ". The larger is used.");
        }
    }

    void onSize(int send, int sender, Participant receiver, double expected) {
        if (isNew(receiver.instruction)) {
            Instruction sent = code.instructions[send];
            found.put(
                    receiver.instruction,
                    describe(sent) + " sends " + bytes(sent.bytesIn()) + " from rank " + sender + ", but its match, "
                            + describe(code.instructions[receiver.instruction]) + ", expects " + bytes(expected)
                            + ". The sender's size is used; check that the two ends list their messages in one order.");
        }
    }

    private void neverReceived(int send, int sender) {
        if (isNew(send)) {
            found.put(
                    send,
                    describe(code.instructions[send]) + " sends a message from rank " + sender
                            + " that is never received.");
        }
    }

    static String describe(Instruction instruction) {
        String tag = instruction.tag() == 0 ? "" : " (tag " + Long.toUnsignedString(instruction.tag()) + ")";
        return instruction.opcode().label() + " \"" + instruction.name() + "\"" + tag;
    }

    private boolean isNew(int instruction) {
        return !found.containsKey(instruction);
    }

    private static String bytes(double count) {
        return BigDecimal.valueOf(count).stripTrailingZeros().toPlainString() + " bytes";
    }
}
