package dev.orrery.model.kernel;

/**
 * Fused causal attention. A sequence's queries are the last of its keys.
 *
 * @param window the keys that a query sees at most, or 0 for all
 * @param portable whether the kernel was not written for the chip, as FlashAttention 2 or a Triton kernel on an H100
 */
public record Attention(
        long sequences,
        long queries,
        long keys,
        int heads,
        int kvHeads,
        int keySize,
        int valueSize,
        long window,
        boolean backward,
        boolean portable)
        implements Shape {

    /** Two GEMMs forward and five backward, where the scores are computed again. */
    @Override
    public double flops() {
        double perScore = backward ? 3.0 * keySize + 2.0 * valueSize : (double) keySize + valueSize;
        return 2 * perScore * (double) sequences * heads * (double) queries * seenKeys();
    }

    /** The keys that a query sees, on average. */
    public double seenKeys() {
        return (scoresUpTo((double) keys) - scoresUpTo((double) (keys - queries))) / (double) queries;
    }

    public Attention reversed() {
        return new Attention(sequences, queries, keys, heads, kvHeads, keySize, valueSize, window, true, portable);
    }

    private double scoresUpTo(double position) {
        double beyond = window == 0 ? 0 : Math.max(0, position - (double) window);
        return (position * (position + 1) - beyond * (beyond + 1)) / 2;
    }
}
