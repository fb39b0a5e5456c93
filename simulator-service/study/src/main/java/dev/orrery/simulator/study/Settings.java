package dev.orrery.simulator.study;

import dev.orrery.model.config.Config;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Turns parts of a study file into {@code KEY=VALUE} settings. */
final class Settings {
    private Settings() {}

    /** The values under a section by their dotted keys, whether those were written dotted or nested. */
    static Map<String, Config> flatten(Config section, Predicate<Config> isValue) {
        Map<String, Config> flat = new LinkedHashMap<>();
        BiConsumer<String, Config> add = (key, value) -> {
            if (flat.put(key, value) != null) {
                throw value.problem("this key is given twice. Keep one.");
            }
        };
        for (String key : section.keys()) {
            Config value = section.get(key);
            if (isValue.test(value)) {
                add.accept(key, value);
            } else {
                flatten(value, isValue).forEach((inner, each) -> add.accept(key + "." + inner, each));
            }
        }
        return flat;
    }

    /** A key without the prefix that only says whose it is. */
    static String bare(String key) {
        return key.replaceFirst("^(workload|machine)\\.", "");
    }
}
