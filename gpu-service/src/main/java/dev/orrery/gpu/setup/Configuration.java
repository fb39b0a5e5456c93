package dev.orrery.gpu.setup;

import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PyOpenGPU's YAML files, PyOpenTCU's INI file and {@code key=value} settings, merged. */
final class Configuration {
    private static final Pattern INI_SECTION = Pattern.compile("(?im)^\\h*\\[default]\\h*$");
    private static final Pattern INI_ENTRY = Pattern.compile("([\\w-]+)\\h*[=:]\\h*(.*)");
    private static final Pattern INI_COMMENT = Pattern.compile("\\h[#;].*");

    private Configuration() {}

    /** The INI file's keys come under {@code tensor_core}. */
    static Config read(List<InputFile> files, List<String> settings, Warnings warnings) {
        Config config = Config.of(List.of());
        for (InputFile file : files) {
            config = Config.read(INI_SECTION.matcher(file.text()).find() ? asYaml(file) : file)
                    .over(config);
        }
        config = config.with(settings)
                .expecting(warnings, "name", "faults", "config", "gpu", "scheduler", "mxm", "workers", "tensor_core");
        config.section("faults")
                .expecting(warnings, "dir", "exaustive_test", "faults_to_inject", "faulty_cluster", "faulty_sm");
        config.section("config").expecting(warnings, "format");
        config.section("gpu").expecting(warnings, "name", "cluster", "sm", "ctas_buffer");
        config.section("mxm").expecting(warnings, "ms", "ns", "ks");
        Config core = config.section("tensor_core")
                .expecting(
                        warnings,
                        "type",
                        "dpu",
                        "fault_file",
                        "arch",
                        "threads_per_warp",
                        "thread_groups",
                        "tensor_buffer",
                        "sm");
        require(core, "arch", "Volta");
        require(core, "threads_per_warp", "32");
        require(core, "thread_groups", "8");
        require(core, "tensor_buffer", "4");
        return config;
    }

    private static void require(Config core, String key, String only) {
        core.find(key).filter(value -> !value.text().equalsIgnoreCase(only)).ifPresent(value -> {
            throw value.problem(
                    "the core is modelled with " + only + " only. For another GPU's arithmetic, name it as the DPU.");
        });
    }

    /** Without a comment after it, or quotes around it. */
    private static String iniValue(String text) {
        return INI_COMMENT.matcher(text).replaceFirst("").strip().replaceFirst("^(['\"])(.*)\\1$", "$2");
    }

    /** Line for line, so that errors name the right one. */
    private static InputFile asYaml(InputFile file) {
        List<String> lines = new ArrayList<>();
        for (String line : file.text().lines().map(String::strip).toList()) {
            Matcher entry = INI_ENTRY.matcher(line);
            if (INI_SECTION.matcher(line).matches()) {
                lines.add("tensor_core:");
            } else if (line.isEmpty() || line.startsWith("#") || line.startsWith(";")) {
                lines.add("");
            } else if (entry.matches()) {
                lines.add(
                        "  " + entry.group(1) + ": '" + iniValue(entry.group(2)).replace("'", "''") + "'");
            } else {
                throw Problem.badInput("BAD_VALUE", "expected key = value, in the one section [DEFAULT].")
                        .at(file.name() + ":" + (lines.size() + 1));
            }
        }
        return InputFile.of(file.name(), String.join("\n", lines));
    }
}
