package dev.orrery.hardware;

import dev.orrery.model.config.Config;
import dev.orrery.model.kernel.Scan;
import dev.orrery.model.kernel.Shape;
import dev.orrery.model.kernel.Unshaped;

/**
 * The shares of their peaks that large kernels reach when they run alone.
 *
 * @param attention of fused attention that was written for the chip
 * @param portableAttention of fused attention that was not
 * @param memory of pointwise kernels that were tuned for the chip
 * @param portableMemory of those of a training framework
 */
public record Efficiencies(
        double matrix, double attention, double portableAttention, double memory, double portableMemory) {
    static Efficiencies read(Config chip) {
        double matrix = chip.find("matrix_efficiency").map(Config::share).orElse(1.0);
        double attention = chip.find("attention_efficiency").map(Config::share).orElse(matrix);
        double memory = chip.find("memory_efficiency").map(Config::share).orElse(1.0);
        return new Efficiencies(
                matrix,
                attention,
                chip.find("portable_attention_efficiency").map(Config::share).orElse(attention),
                memory,
                memory * chip.find("portable_memory_share").map(Config::share).orElse(1.0));
    }

    double memoryOf(Shape shape) {

        boolean portable = shape == Unshaped.PORTABLE_POINTWISE || (shape instanceof Scan scan && scan.tokens() > 1);
        return portable ? portableMemory : memory;
    }
}
