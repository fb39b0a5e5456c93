package dev.orrery.hardware;

import dev.orrery.model.config.Config;

/**
 * The shares of their peaks that large kernels reach when they run alone.
 *
 * @param attention of fused attention that was written for the chip
 * @param portableAttention of fused attention that was not
 * @param memory of pointwise kernels
 */
public record Efficiencies(double matrix, double attention, double portableAttention, double memory) {
    static Efficiencies read(Config chip) {
        double matrix = chip.find("matrix_efficiency").map(Config::share).orElse(1.0);
        double attention = chip.find("attention_efficiency").map(Config::share).orElse(matrix);
        return new Efficiencies(
                matrix,
                attention,
                chip.find("portable_attention_efficiency").map(Config::share).orElse(attention),
                chip.find("memory_efficiency").map(Config::share).orElse(1.0));
    }
}
