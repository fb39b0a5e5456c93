package dev.orrery.model.workload;

import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import java.util.ArrayList;
import java.util.List;

/**
 * A list of instructions that is entered as a whole and ends when all of them have finished. Any number of
 * instructions may run the same one, so subroutines compare by identity. One that exists is valid: its references
 * are in range, its costs are sound and it has no cycle.
 */
public final class Subroutine {
    private final String name;
    private final List<Instruction> instructions;
    private final int root;
    private final double probability;
    private final long count;
    private final IntList postOrder;
    private final int depth;
    private final boolean communicates;

    /**
     * Checks and keeps a list.
     *
     * @param root the position of its result
     * @param probability its chance, as a branch of a conditional; else 1
     * @param count its trip count, under a while; else 1
     * @throws Problem that names the faulty instruction
     */
    public Subroutine(String name, List<Instruction> instructions, int root, double probability, long count) {
        this.name = name;
        this.instructions = List.copyOf(instructions);
        this.root = root;
        this.probability = probability;
        this.count = count;
        InstructionRules.check(name, this.instructions, root);
        postOrder = PostOrder.of(name, this.instructions, root);
        int deepest = 0;
        boolean talks = false;
        for (Instruction instruction : instructions) {
            talks |= instruction.opcode().isCommunication();
            for (Subroutine inner : instruction.subroutines()) {
                deepest = Math.max(deepest, inner.depth);
                talks |= inner.communicates;
            }
        }
        depth = deepest + 1;
        communicates = talks;
        Limit.NESTING.check(depth, "Subroutine \"" + name + "\"");
    }

    public static Builder named(String name) {
        return new Builder(name);
    }

    public String name() {
        return name;
    }

    public List<Instruction> instructions() {
        return instructions;
    }

    public int root() {
        return root;
    }

    public double probability() {
        return probability;
    }

    public long count() {
        return count;
    }

    /** Positions, each after its operands: depth first from the root, then from the rest, and the root last. */
    public IntList postOrder() {
        return postOrder;
    }

    /** Whether it holds communication at any depth. */
    public boolean communicates() {
        return communicates;
    }

    /** Collects instructions; the last is the root. */
    public static final class Builder {
        private final String name;
        private final List<Instruction> instructions = new ArrayList<>();

        private Builder(String name) {
            this.name = name;
        }

        /** Adds an instruction and returns its position. */
        public int add(Instruction.Builder instruction) {
            instructions.add(instruction.build());
            return instructions.size() - 1;
        }

        /** Adds an instruction whose one operand is the instruction before it, if there is one. */
        public Builder then(Instruction.Builder instruction) {
            add(instructions.isEmpty() ? instruction : instruction.after(instructions.size() - 1));
            return this;
        }

        public int size() {
            return instructions.size();
        }

        public Subroutine build() {
            return build(1, 1);
        }

        public Subroutine build(double probability, long count) {
            return new Subroutine(name, instructions, instructions.size() - 1, probability, count);
        }

        /** A while that runs these instructions so many times, with a free condition. */
        public Instruction.Builder loop(String loopName, long count) {
            Subroutine condition = named(loopName + "_condition")
                    .then(Instruction.of(Opcode.NULL, loopName + "_test"))
                    .build(1, count);
            return Instruction.of(Opcode.WHILE, loopName).running(build(1, count), condition);
        }
    }
}
