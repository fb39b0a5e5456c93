package dev.orrery.gpu.vector;

import dev.orrery.gpu.gemm.HalfKernel;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Float16 on the Vector API, which has no such type. Adding and then subtracting a large enough power of two rounds a
 * float to float16's precision, to nearest even.
 */
public final class VectorKernel implements HalfKernel {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final int EXPONENT = 0x7F800000;
    private static final int LEAST_NORMAL = 0x38800000;
    /** Turns 2^e into 1.5 * 2^(e + 13), whose last place is a float16's at 2^e, on both sides of it. */
    private static final int TO_ROUNDER = (13 << 23) + (1 << 22);
    /** Exactly the values that overflow a float16 overflow a float when multiplied by this. */
    private static final float TO_OVERFLOW = 0x1p112f;

    @Override
    public String name() {
        return "vector";
    }

    @Override
    public boolean suitsThisProcessor() {
        return SPECIES.length() >= 4 && SPECIES.length() <= WIDTH;
    }

    @Override
    public void accumulate(float[] a, int aFrom, float[] panel, int depth, float[] sums, boolean early) {
        float[] partial = new float[WIDTH];
        float[] running = early ? sums : partial;
        for (int k = 0; k < depth; k++) {
            if (!early && k % 4 == 0) {
                multiply(a[aFrom + k], panel, k * WIDTH, partial);
            } else {
                multiplyAdd(a[aFrom + k], panel, k * WIDTH, running);
            }
            if (!early && k % 4 == 3) {
                add(partial, sums);
            }
        }
    }

    // The loops are small methods because the JIT boxes vectors once a method is too large to inline whole.
    private static void multiply(float a, float[] panel, int from, float[] into) {
        for (int i = 0; i < WIDTH; i += SPECIES.length()) {
            round(FloatVector.fromArray(SPECIES, panel, from + i).mul(a)).intoArray(into, i);
        }
    }

    private static void multiplyAdd(float a, float[] panel, int from, float[] sums) {
        for (int i = 0; i < WIDTH; i += SPECIES.length()) {
            FloatVector product =
                    round(FloatVector.fromArray(SPECIES, panel, from + i).mul(a));
            round(FloatVector.fromArray(SPECIES, sums, i).add(product)).intoArray(sums, i);
        }
    }

    private static void add(float[] terms, float[] sums) {
        for (int i = 0; i < WIDTH; i += SPECIES.length()) {
            round(FloatVector.fromArray(SPECIES, terms, i).add(FloatVector.fromArray(SPECIES, sums, i)))
                    .intoArray(sums, i);
        }
    }

    private static FloatVector round(FloatVector value) {
        IntVector bits = value.reinterpretAsInts();
        FloatVector rounder =
                bits.and(EXPONENT).max(LEAST_NORMAL).add(TO_ROUNDER).reinterpretAsFloats();
        FloatVector rounded = value.add(rounder).sub(rounder).mul(TO_OVERFLOW).mul(1 / TO_OVERFLOW);
        // The subtraction loses the sign of a zero.
        return rounded.reinterpretAsInts().or(bits.and(Integer.MIN_VALUE)).reinterpretAsFloats();
    }
}
