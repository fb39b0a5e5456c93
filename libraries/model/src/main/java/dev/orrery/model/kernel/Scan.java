package dev.orrery.model.kernel;

/**
 * The recurrence of Mamba or of linear attention: each head carries a {@code headSize} x {@code stateSize} state.
 *
 * @param deltaRule whether an update reads the state, as Gated DeltaNet's does, so that a sequence's chunks run in turn
 */
public record Scan(
        long sequences, long tokens, int heads, int headSize, int stateSize, boolean deltaRule, boolean backward)
        implements Shape {
    private static final int CHUNK_TOKENS = 128;

    /** Each token updates the state and reads it. Backward, that is done again, with two gradients for each. */
    @Override
    public double flops() {
        return 4 * passes() * (double) sequences * (double) tokens * heads * headSize * stateSize;
    }

    /** Its work, counted in forward passes. */
    public double passes() {
        return backward ? 3 : 1;
    }

    /**
     * A long scan goes by chunks. Each one's state is written, passed along and read, in fp32, and the inputs are read
     * twice. The vectors that a group's heads share are left out, as measured times do not change with the groups.
     */
    public double bytes(NumberType type) {
        double perOutput =
                tokens < CHUNK_TOKENS ? 2 * type.bytes() : 3 * type.bytes() + 16.0 * stateSize / CHUNK_TOKENS;
        return passes() * (double) sequences * (double) tokens * heads * headSize * perOutput;
    }
}
