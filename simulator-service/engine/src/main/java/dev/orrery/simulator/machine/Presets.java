package dev.orrery.simulator.machine;

import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Names;
import dev.orrery.simulator.topology.Level;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** The machines that ship as data files, under {@code machines/} on the class path. */
public final class Presets {
    public static final List<String> NAMES = List.of(
            "dgx-v100",
            "dgx-a100",
            "dgx-a100-40gb",
            "dgx-h100",
            "dgx-h200",
            "dgx-b200",
            "gb200-nvl72",
            "tpu-v3",
            "tpu-v4",
            "tpu-v5p");

    private static final Map<String, Config> PARSED = new ConcurrentHashMap<>();

    private Presets() {}

    /** A preset's file, as written. */
    public static InputFile file(String name) {
        String known = Names.choose("machine", name, NAMES, each -> each);
        try (InputStream in =
                Objects.requireNonNull(Presets.class.getResourceAsStream("/machines/" + known + ".yaml"))) {
            return InputFile.of(Level.PRESET + known, in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A preset, with what it inherits. */
    static Config config(String name) {
        String known = Names.choose("machine", name, NAMES, each -> each);
        return inherit(PARSED.computeIfAbsent(known, key -> Config.read(file(key))));
    }

    /** A description with what it lacks taken from the preset that it extends, if any. */
    static Config inherit(Config config) {
        return config.find("extends")
                .map(base -> config.over(base.as(Presets::config)).without("extends"))
                .orElse(config);
    }
}
