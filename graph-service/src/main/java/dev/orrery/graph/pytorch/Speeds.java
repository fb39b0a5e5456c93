package dev.orrery.graph.pytorch;

import dev.orrery.formats.kineto.RankTrace.Activity;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Quantities;
import dev.orrery.model.quantity.Units;
import java.util.List;
import java.util.regex.Pattern;

/** How much faster than recorded the host and each kind of kernel run. */
record Speeds(double host, double matrix, double other) {
    private static final Pattern MATRIX =
            Pattern.compile("(?i)gemm|cutlass|xmma|nvjet|^Cijk_|fmha|flash_(fwd|bwd)|sdpa|conv(?!ert)|[wd]grad|fprop");

    /** The makers' dense 16-bit TFLOP/s and memory GB/s. The first whose pattern is found in a device's name is it. */
    private record Gpu(String name, String pattern, double matrix, double memory) {}

    private static final List<Gpu> GPUS = List.of(
            new Gpu("v100", "V100", 125, 900),
            new Gpu("a100", "A100.*80GB", 312, 2039),
            new Gpu("a100-40gb", "A100", 312, 1555),
            new Gpu("h100", "H100(?! PCIe| NVL)", 989, 3350),
            new Gpu("h200", "H200", 989, 4800),
            new Gpu("b200", "B200", 2250, 8000));

    static Speeds read(Config settings, String recorded, Warnings warnings) {
        double matrix = 1;
        double other = 1;
        if (settings.find("gpu").isPresent()) {
            Gpu wanted = settings.get("gpu").choice("GPU", GPUS, Gpu::name);
            Gpu was = settings.find("recorded_gpu")
                    .map(name -> name.choice("GPU", GPUS, Gpu::name))
                    .or(() -> GPUS.stream()
                            .filter(gpu -> Pattern.compile("\\b" + gpu.pattern + "\\b")
                                    .matcher(recorded)
                                    .find())
                            .findFirst())
                    .orElseThrow(
                            () -> settings.get("gpu")
                                    .problem(
                                            "the peaks of the trace's GPU, \"" + recorded
                                                    + "\", are not known. Set trace.recorded_gpu, or trace.matrix_speed and trace.memory_speed."));
            matrix = wanted.matrix / was.matrix;
            other = wanted.memory / was.memory;
        }
        Speeds speeds = new Speeds(
                ratio(settings, "host_speed", 1),
                ratio(settings, "matrix_speed", matrix),
                ratio(settings, "memory_speed", other));
        warnings.add(
                speeds.matrix == 1 && speeds.other == 1
                        ? "Kernels keep the times recorded on " + (recorded.isEmpty() ? "the trace's GPU" : recorded)
                                + ", on any machine. For another GPU, add --set trace.gpu=h100 or the like."
                        : "Kernels named as matrix products run " + Units.number(speeds.matrix)
                                + " times as fast as recorded, and the rest " + Units.number(speeds.other)
                                + " times. Small kernels gain less than this from a faster GPU.");
        return speeds;
    }

    /** Copies between the host and the device cross a bus that stays as it is. */
    double of(Activity activity) {
        if (!activity.kernel()) {
            return activity.name().contains("HtoD") || activity.name().contains("DtoH") ? 1 : other;
        }
        return matrix != other && MATRIX.matcher(activity.name()).find() ? matrix : other;
    }

    private static double ratio(Config settings, String key, double otherwise) {
        return settings.find(key)
                .map(value -> value.positive(Quantities::ratio))
                .orElse(otherwise);
    }
}
