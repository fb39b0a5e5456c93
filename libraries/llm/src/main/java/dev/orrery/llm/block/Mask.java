package dev.orrery.llm.block;

/**
 * The earlier tokens that a query sees: all if {@code reach} is 0, or else the last so many, or those of its own chunk
 * of so many.
 */
public record Mask(long reach, boolean chunked) {
    public static final Mask FULL = new Mask(0, false);

    /** The keys that count toward a model's flops, with no credit for causality. */
    double countedKeys(long sequence) {
        return (double) (reach == 0 ? sequence : Math.min(sequence, chunked ? reach : 2 * reach));
    }

    String describe() {
        return reach == 0 ? "" : (chunked ? ", chunks of " : ", window of ") + reach;
    }
}
