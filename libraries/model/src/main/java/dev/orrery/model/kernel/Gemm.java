package dev.orrery.model.kernel;

/** The shape of {@code batch} GEMMs of an m x k and a k x n matrix, which are row-major unless transposed. */
public record Gemm(long m, long n, long k, long batch, boolean transA, boolean transB) implements Shape {
    /** Stored as a linear layer's are. */
    public Gemm(long m, long n, long k, long batch) {
        this(m, n, k, batch, false, true);
    }

    @Override
    public double flops() {
        return 2 * results() * (double) k;
    }

    public double results() {
        return (double) m * (double) n * (double) batch;
    }

    /** The operands read once, of which the right one is the weights, and the results written once. */
    public double bytes(NumberType type, double resultBytes) {
        double operands = (double) m * type.bytes() + (double) n * type.weightBytes();
        return operands * (double) k * (double) batch + results() * resultBytes;
    }

    /** Casts the left operand from 16 bits: one pass finds the scales, and another applies them. */
    public Kernel cast(NumberType type) {
        return Kernel.pointwise((double) m * (double) k * (double) batch * (2 + 2 + type.bytes()));
    }
}
