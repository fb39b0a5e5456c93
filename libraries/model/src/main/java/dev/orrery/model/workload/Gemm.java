package dev.orrery.model.workload;

/** The shape of {@code batch} products of an m x k and a k x n matrix. */
public record Gemm(long m, long n, long k, long batch) {
    public double flops() {
        return 2.0 * (double) m * (double) n * (double) k * (double) batch;
    }
}
