package dev.orrery.model.kernel;

/** A kernel that took so long on a chip that had some rate for the peak that the kernel follows. */
public record Recorded(double seconds, Peak peak, double recordedRate) implements Shape {
    public Kernel kernel() {
        return new Kernel(this, NumberType.BF16, 0, 0, 0);
    }

    @Override
    public double flops() {
        return 0;
    }
}
