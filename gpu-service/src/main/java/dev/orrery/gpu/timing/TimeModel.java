package dev.orrery.gpu.timing;

import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Gemm;

/**
 * The time of a library's GEMM kernel. Each tile that the library might choose is priced by its waves of CTAs and its
 * memory traffic, which overlap in part. The library's choice is not published and not always the best, so the result
 * is a mean of those prices that leans strongly to the least.
 */
public final class TimeModel {
    private static final int[][] TILES = {
        {256, 128}, {128, 256}, {128, 128}, {256, 64}, {64, 256}, {128, 64}, {64, 128}, {64, 64}, {32, 128}, {128, 32}
    };
    private static final int MOST_SPLITS = 32;
    private static final double STAGE_BYTES = 64;

    /** A kernel's time, and the fastest way to tile it. */
    public record Timing(
            double seconds, int tileRows, int tileColumns, int splits, double waves, boolean memoryBound) {}

    private final TimedGpu gpu;
    private final Fit fit;
    private final double[] tileCosts = new double[TILES.length];

    public TimeModel(TimedGpu gpu) {
        this.gpu = gpu;
        this.fit = gpu.fit();
        for (int i = 0; i < TILES.length; i++) {
            // Loads for each product, beyond the largest tile's: 1 for 128 x 128.
            double loads = 256.0 / TILES[i][0] + 256.0 / TILES[i][1] - 3;
            tileCosts[i] = 1 + fit.smallTileCost() * Math.pow(loads, fit.smallTilePower());
        }
    }

    public Timing time(Kernel kernel) {
        double rate = gpu.peak(kernel.type()) * fit.efficiency() / gpu.smCount() / misalignmentCost(kernel);
        Timing[] timings = new Timing[TILES.length];
        int best = 0;
        for (int i = 0; i < TILES.length; i++) {
            timings[i] = tiled(kernel, TILES[i][0], TILES[i][1], rate / tileCosts[i]);
            best = timings[i].seconds() < timings[best].seconds() ? i : best;
        }
        Timing fastest = timings[best];
        double weights = 0;
        double weighted = 0;
        for (Timing timing : timings) {
            double weight = Math.pow(fastest.seconds() / timing.seconds(), fit.choosiness());
            weights += weight;
            weighted += weight * timing.seconds();
        }
        return new Timing(
                fit.launchSeconds() + weighted / weights,
                fastest.tileRows(),
                fastest.tileColumns(),
                fastest.splits(),
                fastest.waves(),
                fastest.memoryBound());
    }

    /** The part of every kernel's time that is not its work. */
    double launchSeconds() {
        return fit.launchSeconds();
    }

    /** Says where a kernel lies beyond the measurements. */
    public void warn(Kernel kernel, Warnings warnings) {
        if (kernel.type().bytes() != 2) {
            warnings.add("GEMM times for " + kernel.type().label() + " are scaled from measurements of fp16.");
        }
        if (kernel.alignment() < 16 && gpu.generation() != TimedGpu.Generation.A100) {
            warnings.add("Some GEMMs have rows that are not a multiple of 16 bytes long. "
                    + (gpu.generation() == TimedGpu.Generation.V100
                            ? "They are priced as if padded, and may take several times longer."
                            : "What that costs was measured on an A100 only."));
        }
    }

    /** With the best split of k. Splitting pays only while some SMs have little to do. */
    private Timing tiled(Kernel kernel, int rows, int columns, double smRate) {
        Gemm shape = kernel.shape();
        double down = Math.ceil((double) shape.m() / rows);
        if (gpu.generation() == TimedGpu.Generation.H100 && rows == 128 && down > 1) {
            down = 2 * Math.ceil(down / 2);
        }
        double ctas = down * Math.ceil((double) shape.n() / columns) * (double) shape.batch();
        Timing best = split(kernel, rows, columns, ctas, 1, smRate);
        for (int splits = 2; splits <= MOST_SPLITS && ctas * splits <= 8.0 * gpu.smCount(); splits *= 2) {
            Timing timing = split(kernel, rows, columns, ctas, splits, smRate);
            best = timing.seconds() < best.seconds() ? timing : best;
        }
        return best;
    }

    private Timing split(Kernel kernel, int rows, int columns, double ctas, int splits, double smRate) {
        Gemm shape = kernel.shape();
        double elementBytes = kernel.type().bytes();
        double depthBytes = Math.ceil((double) shape.k() * elementBytes / splits / STAGE_BYTES) * STAGE_BYTES;
        double waves = ctas * splits / gpu.smCount();
        double paidWaves = waves + fit.quantisation() * (Math.ceil(waves) - waves);
        double compute = paidWaves * 2 * rows * columns * (depthBytes + fit.rampBytes()) / elementBytes / smRate;

        // A wave covers a squarish part of D, and reads the rows of A and columns of B along its sides.
        double bytes = kernel.bytes();
        double waveReads = waves * 2 * Math.sqrt((double) gpu.smCount() * rows * columns) * depthBytes;
        double missed = Math.max(0, 1 - gpu.l2Bytes() * (double) shape.batch() / bytes);
        double partialSums = 4.0 * (splits - 1) * kernel.outputs() * (double) shape.batch();
        double reread = missed * Math.max(0, waveReads - bytes);
        // The measurements reach about one more read of everything, so the fitted cost stops there.
        double traffic = bytes + partialSums + reread + fit.rereadCost() * Math.min(reread, bytes);
        double memory = traffic / (gpu.memoryBytesPerSecond() * fit.memoryEfficiency());

        double seconds = Math.sqrt(compute * compute + memory * memory) + (splits > 1 ? fit.splitSeconds() : 0);
        return new Timing(seconds, rows, columns, splits, waves, memory > compute);
    }

    /** From the A100's rates near k = 51,136: 255 TFLOP/s, then 228, 137 and 75 as loads get narrower. */
    private double misalignmentCost(Kernel kernel) {
        if (gpu.generation() == TimedGpu.Generation.V100 || kernel.type().bytes() > 2) {
            return 1;
        }
        if (kernel.alignment() < 16) {
            return kernel.alignment() < 4 ? 255.0 / 75 : 255.0 / 137;
        }
        return kernel.operandAlignment() < 32 ? 255.0 / 228 : 1;
    }
}
