package dev.orrery.hardware;

import dev.orrery.model.config.Config;
import dev.orrery.model.config.DataFiles;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.kernel.NumberType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The chips that ship as data files, and those that users bring. */
public final class Chips {
    public static final DataFiles FILES = new DataFiles("chip", "chips");
    /** The chip that stands in where none is named. */
    public static final String STANDARD = "h100";

    private Chips() {}

    public static Chip named(String name) {
        return Chip.read(config(name));
    }

    /** A shipped chip's keys, with those that it inherits. */
    public static Config config(String name) {
        return FILES.inherit(FILES.config(name));
    }

    /** A user's chip file, which may extend a shipped chip. */
    public static Config config(InputFile file) {
        Config own = Config.read(file);
        return FILES.inherit(own.find("name").isPresent() ? own : own.withText("name", file.baseName()));
    }

    /** The settings that give a chip other GEMM rates and another memory rate, where a request has any. */
    public static List<String> settings(Map<String, Double> flopsPerSecond, double memoryRate) {
        List<String> settings = new ArrayList<>(flopsPerSecond.isEmpty() ? List.of() : List.of("matrix=null"));
        flopsPerSecond.forEach(
                (type, rate) -> settings.add("matrix." + NumberType.named(type).label() + "=" + rate + " FLOP/s"));
        set(settings, "memory_rate", memoryRate, " B/s");
        return settings;
    }

    /** Adds a setting, unless its value is 0, as one that a request leaves out is. */
    public static void set(List<String> settings, String key, double value, String unit) {
        if (value != 0) {
            settings.add(key + "=" + value + unit);
        }
    }

    /** The chip that CUDA, ROCm or a profiler calls by some name, such as {@code NVIDIA H100 80GB HBM3}. */
    public static Optional<String> ofDevice(String device) {
        return FILES.names().stream()
                .filter(name -> FILES.config(name)
                        .find("profiler_name")
                        .filter(pattern -> Pattern.compile("\\b(" + pattern.text() + ")\\b")
                                .matcher(device)
                                .find())
                        .isPresent())
                .findFirst();
    }
}
