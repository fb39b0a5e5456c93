package dev.orrery.graph.pass;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Workload;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes each instruction wait for the one before it in post-order, which removes all overlap. */
public final class Chaining {
    private Chaining() {}

    public static Workload enforcePostOrder(Workload workload, Progress progress) {
        return Rewrite.all(workload, progress, (old, instructions) -> {
            IntList order = old.postOrder();
            for (int i = 1; i < order.size(); i++) {
                progress.report(Rewrite.STAGE, i, order.size());
                Instruction instruction = instructions.get(order.get(i));
                int before = areOnePermute(instructions.get(order.get(i - 1)), instruction) ? i - 2 : i - 1;
                if (before < 0) {
                    continue;
                }
                IntStream operands = IntStream.concat(instruction.operands().stream(), IntStream.of(order.get(before)));
                instructions.set(
                        order.get(i),
                        instruction.toBuilder()
                                .after(IntList.of(operands.distinct()))
                                .build());
            }
            return Rewrite.like(old, instructions);
        });
    }

    /** Its send waits for the peer's receive, so a ring of ranks that all send first would wait for ever. */
    private static boolean areOnePermute(Instruction one, Instruction other) {
        return one.tag() == other.tag()
                && Stream.of(one, other)
                        .allMatch(each -> each.category().equals(Workload.PERMUTE)
                                && (each.opcode() == Opcode.SEND || each.opcode() == Opcode.RECV));
    }
}
