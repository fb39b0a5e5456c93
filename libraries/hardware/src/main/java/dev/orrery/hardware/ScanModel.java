package dev.orrery.hardware;

import dev.orrery.model.config.Config;
import dev.orrery.model.kernel.Scan;

/**
 * The time of a scan over many tokens, which is a chain of Triton kernels.
 *
 * @param memoryEfficiency the share of the memory's peak at which they move their bytes
 * @param tokenSeconds what a token takes under the delta rule however few the heads, as its chunk waits for the last
 */
public record ScanModel(double memoryEfficiency, double tokenSeconds) {
    static ScanModel read(Config fit) {
        fit.allowing("memory_efficiency", "token");
        return new ScanModel(
                fit.get("memory_efficiency").share(), fit.get("token").seconds());
    }

    /**
     * Without the launch.
     *
     * @param memorySeconds the kernel's bytes at the memory's peak
     */
    Price price(Scan shape, double memorySeconds) {
        double memory = memorySeconds / memoryEfficiency;
        double chain = shape.deltaRule() ? shape.passes() * (double) shape.tokens() * tokenSeconds : 0;
        return new Price(Math.hypot(memory, chain), memory > chain ? Price.Bound.MEMORY : Price.Bound.COMPUTE, null);
    }
}
