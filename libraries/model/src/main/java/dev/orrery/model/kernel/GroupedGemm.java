package dev.orrery.model.kernel;

/** One GEMM for each expert, in one launch. Its batch counts the experts, and its sides are those of a mean one. */
public record GroupedGemm(Gemm experts) implements Shape {
    @Override
    public double flops() {
        return experts.flops();
    }
}
