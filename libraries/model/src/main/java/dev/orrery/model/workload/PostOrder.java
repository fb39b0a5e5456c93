package dev.orrery.model.workload;

import dev.orrery.model.problem.Problem;
import java.util.List;
import java.util.StringJoiner;

/** Orders a subroutine's instructions as ParaGraph does, without recursion, and finds cycles. */
final class PostOrder {
    private static final int NAMED_IN_A_CYCLE = 8;

    private final String subroutine;
    private final List<Instruction> instructions;
    private final int[] nextOperand;
    private final boolean[] seen;
    private final boolean[] done;
    private final int[] path;
    private final int[] order;
    private int emitted;

    private PostOrder(String subroutine, List<Instruction> instructions) {
        this.subroutine = subroutine;
        this.instructions = instructions;
        nextOperand = new int[instructions.size()];
        seen = new boolean[instructions.size()];
        done = new boolean[instructions.size()];
        path = new int[instructions.size()];
        order = new int[instructions.size()];
    }

    static IntList of(String subroutine, List<Instruction> instructions, int root) {
        PostOrder search = new PostOrder(subroutine, instructions);
        search.visit(root);
        search.emitted--;
        for (int i = 0; i < instructions.size(); i++) {
            search.visit(i);
        }
        for (Instruction instruction : instructions) {
            for (int i = 0; i < instruction.operands().size(); i++) {
                if (instruction.operands().get(i) == root) {
                    throw InstructionRules.fault(
                            subroutine, instruction, "has the root as an operand. The root must come last");
                }
            }
        }
        search.order[search.emitted] = root;
        return IntList.of(search.order);
    }

    private void visit(int start) {
        if (seen[start]) {
            return;
        }
        seen[start] = true;
        path[0] = start;
        for (int top = 0; top >= 0; ) {
            int at = path[top];
            IntList operands = instructions.get(at).operands();
            if (nextOperand[at] == operands.size()) {
                done[at] = true;
                order[emitted++] = at;
                top--;
                continue;
            }
            int operand = operands.get(nextOperand[at]++);
            if (!seen[operand]) {
                seen[operand] = true;
                path[++top] = operand;
            } else if (!done[operand]) {
                throw cycle(operand, top);
            }
        }
    }

    private Problem cycle(int first, int top) {
        int from = top;
        while (path[from] != first) {
            from--;
        }
        StringJoiner names = new StringJoiner(" needs ");
        for (int i = from; i <= Math.min(top, from + NAMED_IN_A_CYCLE); i++) {
            names.add(
                    i == from + NAMED_IN_A_CYCLE
                            ? "..."
                            : "\"" + instructions.get(path[i]).name() + "\"");
        }
        names.add("\"" + instructions.get(first).name() + "\"");
        return Problem.badInput(
                "CYCLE", "subroutine \"" + subroutine + "\" has a cycle: " + names + ". Remove one of these operands.");
    }
}
