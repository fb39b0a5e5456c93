package dev.orrery.llm.file;

import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** One section of a training file, which notes the defaults that it hands out. */
public record Keys(String name, Config config, List<String> defaults) {
    /** Bounds every width and count, so that products of a few stay exact. */
    public static final int LARGEST = 1 << 24;

    public static Keys of(Config run, String name) {
        return new Keys(name, run.section(name), new ArrayList<>());
    }

    public static String label(Enum<?> value) {
        return Names.normalise(value.name());
    }

    public Optional<Integer> count(String key) {
        return config.find(key).map(value -> (int) value.whole(1, LARGEST));
    }

    /** A count whose absence means none. */
    public int orZero(String key) {
        return config.find(key).map(value -> (int) value.whole(0, LARGEST)).orElse(0);
    }

    public Optional<Boolean> flag(String key) {
        return config.find(key).map(Config::flag);
    }

    public <E extends Enum<E>> Optional<E> choice(String key, E[] choices) {
        return config.find(key).map(value -> value.choice(key, List.of(choices), Keys::label));
    }

    public <T> T or(String key, Function<String, Optional<T>> reader, T standard) {
        return reader.apply(key).orElseGet(() -> {
            defaults.add(name + "." + key + "=" + (standard instanceof Enum<?> value ? label(value) : standard));
            return standard;
        });
    }

    int need(String key) {
        return (int) config.get(key).whole(1, LARGEST);
    }

    /** The choice at some place of a list that repeats as often as need be. */
    <E extends Enum<E>> Optional<E> inTurn(String key, E[] choices, int place) {
        return config.find(key)
                .map(Config::items)
                .filter(items -> !items.isEmpty())
                .map(items -> items.get(place % items.size()).choice(key, List.of(choices), Keys::label));
    }

    void onlyWith(String needed, String... others) {
        for (String key : others) {
            if (orZero(needed) == 0 && orZero(key) > 0) {
                throw config.get(key).problem("this needs " + name + "." + needed + ". Add that, or remove this.");
            }
        }
    }
}
