package dev.orrery.model.kernel;

/**
 * One GEMM for each expert that has rows, in one launch. {@link Routing} gives the shape.
 *
 * @param experts its batch counts those experts, and its sides are those of a mean one
 * @param uneven whether the experts' rows differ, so that each one's last tile is half empty on average
 * @param indexed whether it finds its rows by an index, as serving engines' kernels do; training sorts them first
 */
public record GroupedGemm(Gemm experts, boolean uneven, boolean indexed) implements Shape {
    public GroupedGemm(Gemm experts) {
        this(experts, false, false);
    }

    /** The same rows, by other weights. */
    public GroupedGemm by(long n, long k) {
        return new GroupedGemm(new Gemm(experts.m(), n, k, experts.batch()), uneven, indexed);
    }

    @Override
    public double flops() {
        return experts.flops();
    }
}
