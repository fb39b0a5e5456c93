package dev.orrery.graph.pytorch;

import dev.orrery.formats.kineto.RankTrace.Activity;
import dev.orrery.hardware.Chip;
import dev.orrery.hardware.Chips;
import dev.orrery.model.config.Config;
import dev.orrery.model.kernel.Peak;
import dev.orrery.model.kernel.Recorded;
import dev.orrery.model.quantity.Quantities;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How much faster than recorded the host and each kind of kernel run. Unless settings fix that, kernels keep their
 * times here and are marked for the simulator, which knows the machine's GPU.
 */
final class Speeds {
    private static final Pattern GEMM = Pattern.compile(
            "(?i)(?<!fb)gemm|cutlass(?!::\\w+_t\\b)|xmma|nvjet|^Cijk_|fmha|flash_?(fwd|bwd|attn)|_attn_(fwd|bwd)|sdpa|(?<!causal_)conv(?!ert|_depthwise)|[wd]grad|fprop|scudnn|matmul|^triton_tem_|fused_moe|aten::(\\w*mm|linear)\\b");
    private static final Pattern FP32 =
            Pattern.compile("(?i)(?<![a-z])(sgemm|scudnn|simt|ffma)|^Cijk_[a-z]+_[a-z]+_SB?_");
    private static final Pattern FP64 = Pattern.compile("(?i)(?<![a-z])[dz](884)?gemm|f64f64|^Cijk_[a-z]+_[a-z]+_DB?_");

    private final double host;
    private final Map<Peak, DoubleUnaryOperator> scaled = new EnumMap<>(Peak.class);
    private final Map<String, String> attributes = new TreeMap<>();
    private final Map<String, Peak> peaks = new HashMap<>();

    /** The device is the trace's name for its GPU. */
    Speeds(Config settings, String device) {
        host = ratio(settings, "host_speed").orElse(1.0);
        Optional<Chip> recorded =
                gpu(settings, "recorded_gpu").or(() -> Chips.ofDevice(device).map(Chips::named));
        Optional<Chip> wanted = gpu(settings, "gpu");
        if (wanted.isPresent() && recorded.isEmpty()) {
            throw settings.get("gpu")
                    .problem(
                            "the peaks of the trace's GPU, \"" + device
                                    + "\", are not known. Set trace.recorded_gpu, or trace.matrix_speed and trace.memory_speed.");
        }
        for (Peak peak : Peak.values()) {
            wanted.ifPresent(gpu -> scaled.put(
                    peak,
                    seconds -> gpu.price(new Recorded(
                                            seconds,
                                            peak,
                                            recorded.orElseThrow().peaks().rateOf(peak))
                                    .kernel())
                            .seconds()));
            ratio(settings, peak == Peak.MEMORY ? "memory_speed" : "matrix_speed")
                    .ifPresent(ratio -> scaled.put(peak, seconds -> seconds / ratio));
        }
        if (scaled.isEmpty()) {
            attributes.put(Peak.REPRICE, "true");
            recorded.ifPresent(gpu -> Stream.of(Peak.values())
                    .forEach(peak -> attributes.put(
                            peak.attribute(),
                            Long.toString(Math.round(gpu.peaks().rateOf(peak))))));
        }
    }

    double host() {
        return host;
    }

    /** What the simulator needs to reprice the kernels. */
    Map<String, String> attributes() {
        return attributes;
    }

    /** Copies between the host and the device cross a bus that stays as it is. */
    Instruction.Builder instruction(Activity activity) {
        String name = activity.name();
        double seconds = (double) activity.nanos() / 1e9;
        Instruction.Builder work = Instruction.of(Opcode.DELAY, name).seconds(seconds);
        if (!activity.kernel() && (name.contains("HtoD") || name.contains("DtoH"))) {
            return work;
        }
        Peak peak = activity.kernel() ? peaks.computeIfAbsent(name, Speeds::peakOf) : Peak.MEMORY;
        return work.category(peak.category())
                .seconds(scaled.getOrDefault(peak, DoubleUnaryOperator.identity())
                        .applyAsDouble(seconds));
    }

    private static Peak peakOf(String kernel) {
        if (!GEMM.matcher(kernel).find()) {
            return Peak.MEMORY;
        }
        return FP64.matcher(kernel).find() ? Peak.FP64 : FP32.matcher(kernel).find() ? Peak.FP32 : Peak.MATRIX;
    }

    private static Optional<Chip> gpu(Config settings, String key) {
        return settings.find(key).map(name -> name.as(Chips::named));
    }

    private static Optional<Double> ratio(Config settings, String key) {
        return settings.find(key).map(value -> value.positive(Quantities::ratio));
    }
}
