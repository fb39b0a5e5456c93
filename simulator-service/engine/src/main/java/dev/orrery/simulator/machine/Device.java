package dev.orrery.simulator.machine;

import dev.orrery.model.config.Config;
import dev.orrery.model.quantity.Quantities;
import dev.orrery.model.workload.NumberType;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An accelerator or processor. Rates are peaks, in operations or bytes a second.
 *
 * @param matrixEfficiency the share of peak that the largest matrix products sustain
 * @param attentionEfficiency the share of peak of fused attention that was written for the device
 * @param portableAttentionEfficiency that of fused attention that was not
 * @param kernels whose GEMM kernels it runs, or null to price them by the roofline
 * @param memoryEfficiency the share of peak that pointwise kernels reach
 * @param launchSeconds what a kernel costs however little it does
 * @param speed 1, or less for a straggler; it scales recorded times too
 */
public record Device(
        String name,
        Map<NumberType, Double> matrixRates,
        Map<NumberType, Double> vectorRates,
        double transcendentalRate,
        double memoryBytes,
        double memoryRate,
        double matrixEfficiency,

        double attentionEfficiency,
        double portableAttentionEfficiency,
        @Nullable Kernels kernels,
        double memoryEfficiency,
        double launchSeconds,
        double speed) {

    /** A GPU has one special-function unit for every four fused multiply-add lanes. */
    private static final double FLOPS_PER_TRANSCENDENTAL = 8;

    /** A GPU that the GEMM model was fitted to, and where this one differs; 0 takes that GPU's figure. */
    public record Kernels(String like, int smCount, double l2Bytes) {
        static Kernels read(Config config) {
            config.allowing("like", "sms", "l2");
            return new Kernels(
                    config.get("like").choice("GPU", List.of("v100", "a100", "h100"), name -> name),
                    config.find("sms")
                            .map(count -> (int) count.whole(1, 1 << 20))
                            .orElse(0),
                    config.find("l2")
                            .map(size -> size.positive(Quantities::bytes))
                            .orElse(0.0));
        }
    }

    static Device read(Config config) {
        config.allowing(
                "name",
                "matrix",
                "vector",
                "transcendental",
                "memory",
                "memory_rate",
                "matrix_efficiency",
                "attention_efficiency",
                "portable_attention_efficiency",
                "kernels",
                "memory_efficiency",
                "launch",
                "speed");
        Map<NumberType, Double> vector = rates(config.get("vector"));
        double plain = config.get("vector").get("fp32").positive(Quantities::flopsPerSecond);
        double matrix = share(config, "matrix_efficiency", 1);
        double attention = share(config, "attention_efficiency", matrix);
        return new Device(
                config.find("name").map(Config::text).orElse("device"),
                rates(config.section("matrix")),
                vector,
                config.find("transcendental")
                        .map(rate -> rate.positive(Quantities::flopsPerSecond))
                        .orElse(plain / FLOPS_PER_TRANSCENDENTAL),
                config.get("memory").positive(Quantities::bytes),
                config.get("memory_rate").positive(Quantities::bytesPerSecond),
                matrix,
                attention,
                share(config, "portable_attention_efficiency", attention),
                config.find("kernels").map(Kernels::read).orElse(null),
                share(config, "memory_efficiency", 1),
                config.find("launch").map(Config::seconds).orElse(0.0),
                config.find("speed")
                        .map(speed -> speed.positive(Quantities::ratio))
                        .orElse(1.0));
    }

    private static Map<NumberType, Double> rates(Config section) {
        section.allowing(Stream.of(NumberType.values()).map(NumberType::label).toArray(String[]::new));
        Map<NumberType, Double> rates = new EnumMap<>(NumberType.class);
        for (String key : section.keys()) {
            rates.put(NumberType.named(key), section.get(key).positive(Quantities::flopsPerSecond));
        }
        return Collections.unmodifiableMap(rates);
    }

    private static double share(Config config, String key, double standard) {
        double share =
                config.find(key).map(value -> value.positive(Quantities::ratio)).orElse(standard);
        if (share > 1) {
            throw config.get(key).problem("nothing beats its peak. Give at most 1, or 100%.");
        }
        return share;
    }
}
