package dev.orrery.hardware;

import dev.orrery.model.config.Config;
import dev.orrery.model.kernel.Attention;
import dev.orrery.model.quantity.Quantities;

/**
 * The time of fused attention that was written for the chip. A CTA takes a tile of the queries that share a KV head
 * through their keys. Where that leaves SMs idle, as in decoding, the keys are split and a second kernel joins the parts.
 *
 * @param efficiency the share of peak that long 16-bit attention reaches at head size 128
 * @param softmaxShare the part of its time that neither type nor head size changes
 * @param rampKeys a tile's start and end, and the masked half of its diagonal block, as extra keys at that size and type
 * @param leastRows what a tile of fewer queries costs, as rows
 * @param backwardEfficiency the backward kernel's rate, as a share of the forward one's
 * @param memoryEfficiency the share of the memory's peak at which the KV cache is read
 * @param fillSeconds from the launch to the first score, and from the last to the end
 * @param splitSeconds the time of the kernel that joins the parts
 */
public record AttentionModel(
        double efficiency,
        double softmaxShare,
        double rampKeys,
        double leastRows,
        double backwardEfficiency,
        double memoryEfficiency,
        double fillSeconds,
        double splitSeconds) {
    private static final double MOST_ROWS = 128;
    private static final double BLOCK_KEYS = 128;
    private static final double USUAL_HEAD_SIZE = 128;

    /** What only decoding shows, or only training, may be left out. */
    static AttentionModel read(Config fit, double efficiency) {
        fit.allowing(
                "efficiency",
                "softmax_share",
                "ramp_keys",
                "least_rows",
                "backward_efficiency",
                "memory_efficiency",
                "fill",
                "split");
        return new AttentionModel(
                fit.find("efficiency").map(Config::share).orElse(efficiency),
                fit.get("softmax_share").share(),
                fit.get("ramp_keys").positive(Quantities::ratio),
                fit.find("least_rows")
                        .map(rows -> rows.positive(Quantities::ratio))
                        .orElse(MOST_ROWS),
                fit.find("backward_efficiency").map(Config::share).orElse(1.0),
                fit.find("memory_efficiency").map(Config::share).orElse(1.0),
                fit.find("fill").map(Config::seconds).orElse(0.0),
                fit.find("split").map(Config::seconds).orElse(0.0));
    }

    /**
     * Without the launch.
     *
     * @param rate the 16-bit peak, at the clock of the run
     * @param typeGain the peak of the kernel's type over that of 16 bits
     * @param memorySeconds the kernel's bytes at the memory's peak
     */
    Price price(Attention shape, int sms, double rate, double typeGain, double memorySeconds) {
        double products = (shape.keySize() + shape.valueSize()) / (2 * USUAL_HEAD_SIZE) / typeGain;
        double relative = (1 - softmaxShare) * products + softmaxShare;
        double perScore = relative * 4 * USUAL_HEAD_SIZE / (rate * efficiency);
        if (shape.backward()) {
            perScore *= shape.flopsPerScore() / (2.0 * (shape.keySize() + shape.valueSize())) / backwardEfficiency;
        }
        double queries = (double) shape.queries() * shape.heads() / shape.kvHeads();
        double rows = Math.max(leastRows, Math.min(queries, MOST_ROWS));
        double ctas = (double) shape.sequences() * shape.kvHeads() * Math.ceil(queries / rows);
        double perKey = perScore * rows * sms;
        double memory = memorySeconds / memoryEfficiency;

        double compute = perKey * keysOfBusiestSm(shape, ctas / sms, 1, rampKeys / relative);
        double seconds = Math.sqrt(compute * compute + memory * memory);
        double splits = Math.floor(Math.min(sms / ctas, shape.seenKeys() / BLOCK_KEYS));
        if (splits > 1) {
            double parted = perKey * keysOfBusiestSm(shape, ctas / sms, splits, rampKeys / relative);
            double joined = Math.sqrt(parted * parted + memory * memory) + splitSeconds;
            compute = joined < seconds ? parted : compute;
            seconds = Math.min(seconds, joined);
        }
        Price.Bound bound = memory > compute ? Price.Bound.MEMORY : Price.Bound.COMPUTE;
        return new Price(fillSeconds + seconds, fillSeconds > seconds ? Price.Bound.LAUNCH : bound, null);
    }

    /** An even share of all tiles' keys and what the mask adds to the longest tile, or else that tile alone. */
    private static double keysOfBusiestSm(Attention shape, double waves, double splits, double ramp) {
        double even = waves * (shape.seenKeys() + splits * ramp);
        return Math.max(
                even + (shape.mostSeenKeys() - shape.seenKeys()) / splits, shape.mostSeenKeys() / splits + ramp);
    }
}
