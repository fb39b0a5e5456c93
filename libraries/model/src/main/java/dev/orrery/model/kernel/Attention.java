package dev.orrery.model.kernel;

/**
 * Fused causal attention. A sequence's queries are the last of its keys.
 *
 * @param window the keys that a query sees at most, or 0 for all
 * @param portable whether the kernel was not written for the chip, as FlashAttention 2 or a Triton kernel on an H100
 * @param paged whether it reads a serving engine's KV cache, where training's kernels read whole tensors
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
        boolean portable,
        boolean paged)
        implements Shape {

    public Attention(
            long sequences,
            long queries,
            long keys,
            int heads,
            int kvHeads,
            int keySize,
            int valueSize,
            long window,
            boolean backward,
            boolean portable) {
        this(sequences, queries, keys, heads, kvHeads, keySize, valueSize, window, backward, portable, false);
    }

    @Override
    public double flops() {
        return flopsPerScore() * (double) sequences * heads * (double) queries * seenKeys();
    }

    /** Two GEMMs forward and five backward, where the scores are computed again. */
    public double flopsPerScore() {
        return 2 * (backward ? 3.0 * keySize + 2.0 * valueSize : (double) keySize + valueSize);
    }

    /**
     * Queries and results in 16 bits, and the keys and values that any query sees. Backward, their gradients too.
     *
     * @param latent whether the values are a part of the keys, as when MLA decodes
     */
    public double bytes(NumberType cache, boolean latent) {
        double read = Math.min((double) keys, mostSeenKeys() + (double) queries - 1);
        double cached = read * kvHeads * (keySize + (latent ? 0 : valueSize)) * cache.bytes();
        return (backward ? 2 : 1)
                * (double) sequences
                * (2.0 * (double) queries * heads * (keySize + valueSize) + cached);
    }

    /** The keys that the last query sees. */
    public double mostSeenKeys() {
        return (double) (window == 0 ? keys : Math.min(keys, window));
    }

    /** The keys that a query sees, on average. */
    public double seenKeys() {
        return (scoresUpTo((double) keys) - scoresUpTo((double) (keys - queries))) / (double) queries;
    }

    /** As a serving engine runs it. */
    public Attention served() {
        return new Attention(sequences, queries, keys, heads, kvHeads, keySize, valueSize, window, false, false, true);
    }

    public Attention reversed() {
        return new Attention(sequences, queries, keys, heads, kvHeads, keySize, valueSize, window, true, portable);
    }

    private double scoresUpTo(double position) {
        double beyond = window == 0 ? 0 : Math.max(0, position - (double) window);
        return (position * (position + 1) - beyond * (beyond + 1)) / 2;
    }
}
