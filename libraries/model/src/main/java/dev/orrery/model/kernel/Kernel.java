package dev.orrery.model.kernel;

/**
 * Work for one launch on a chip. It says what there is to do, and never how long that takes.
 *
 * @param flops those of its shape, and of whatever is fused with it
 * @param bytes its traffic to and from memory
 */
public record Kernel(Shape shape, NumberType type, double flops, double transcendentals, double bytes) {
    /** A kernel that memory bounds, so that its few operations on each element do not count. */
    public static Kernel pointwise(double bytes) {
        return new Kernel(Unshaped.POINTWISE, NumberType.FP32, 0, 0, bytes);
    }

    public static Kernel of(Shape shape, NumberType type, double bytes) {
        return new Kernel(shape, type, shape.flops(), 0, bytes);
    }
}
