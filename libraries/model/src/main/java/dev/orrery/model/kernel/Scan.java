package dev.orrery.model.kernel;

/** The recurrence of Mamba or of linear attention: each head carries a {@code headSize} x {@code stateSize} state. */
public record Scan(long sequences, long tokens, int heads, int headSize, int stateSize, boolean backward)
        implements Shape {
    /** Each token updates the state and reads it. Backward, that is done again, with two gradients for each. */
    @Override
    public double flops() {
        return (backward ? 12.0 : 4.0) * (double) sequences * (double) tokens * heads * headSize * stateSize;
    }
}
