package dev.orrery.gpu.arithmetic;

import dev.orrery.gpu.number.NumberFormat;

/** How a tensor core computes: one step turns a few terms and an accumulator into the next accumulator. */
public interface Arithmetic {
    /** For people, such as {@code float16, tree_adders}. */
    String label();

    /** The format of A and B. */
    NumberFormat input();

    /** The format of C and D. */
    NumberFormat output();

    /** The terms in one step: the lanes of a dot-product unit (DPU). */
    int lanes();

    /** The width of the values inside the DPU that a fault can change. */
    int internalBits();

    /** What one of those bits holds, as {@link NumberFormat#roleOf} has it. */
    default String internalRoleOf(int bit) {
        return "";
    }

    /** {@code c} plus the products of {@link #lanes} terms from each array, with the faults that are wired in. */
    int step(int[] a, int aFrom, int[] b, int bFrom, int c, Wires wires);
}
