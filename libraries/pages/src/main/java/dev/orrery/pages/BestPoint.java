package dev.orrery.pages;

import dev.orrery.proto.simulator.v1.Study;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** All that it takes to get a study's best result again. */
public record BestPoint(Study study) {
    /** The keys that {@code predict} takes as flags of their own. */
    private static final List<String> FLAGS = List.of(
            "machine", "chip", "nodes", "network", "algorithm", "translation", "tokens", "price", "deadline", "faults");

    public String keys() {
        return settings().entrySet().stream()
                .map(setting -> setting.getKey() + "=" + setting.getValue())
                .collect(Collectors.joining(" "));
    }

    /** Empty where no command line can say it, as when the study spells out a translation. */
    public Optional<String> command() {
        Map<String, String> settings = settings();
        String workload = Objects.requireNonNullElse(settings.remove("workload"), study.getWorkload());
        if (workload.isEmpty()
                || (study.getMachine().isEmpty() && !settings.containsKey("machine"))
                || settings.keySet().stream().anyMatch(key -> key.startsWith("translation."))
                || settings.getOrDefault("translation", "").startsWith("{")) {
            return Optional.empty();
        }
        List<String> words = new ArrayList<>(
                List.of("orrery", study.getBest().containsMetrics("tpot_p99_seconds") ? "infer" : "predict", workload));
        if (!settings.containsKey("machine")) {
            words.addAll(List.of("--machine", study.getMachine()));
        }
        settings.forEach((key, value) ->
                words.addAll(FLAGS.contains(key) ? List.of("--" + key, value) : List.of("--set", key + "=" + value)));
        return Optional.of(words.stream().map(BestPoint::quoted).collect(Collectors.joining(" ")));
    }

    public Map<String, String> settings() {
        Map<String, String> settings = new LinkedHashMap<>();
        study.getParametersList()
                .forEach(name -> settings.put(name, study.getBest().getParametersOrDefault(name, "")));
        study.getFixedSettingsList().stream()
                .map(setting -> setting.split("=", 2))
                .forEach(pair -> settings.putIfAbsent(pair[0], pair[1]));
        return settings;
    }

    private static String quoted(String word) {
        return word.matches("[\\w./=%,:+-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
