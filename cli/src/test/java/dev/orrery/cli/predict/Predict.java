package dev.orrery.cli.predict;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.cli.Orrery;
import java.util.stream.Stream;

/** Runs {@code orrery predict} on words that are flags or settings. */
final class Predict {
    private Predict() {}

    static Object[] command(Object workload, Object machine, String words) {
        Stream<String> rest = Stream.of(words.split(" ", -1))
                .filter(word -> !word.isEmpty())
                .map(word -> word.startsWith("-") ? word : "--set=" + word);
        return Stream.concat(Stream.of("predict", workload, "--machine", machine), rest)
                .toArray();
    }

    static JsonNode predict(Object workload, Object machine, String words) {
        return Orrery.json(command(workload, machine, words));
    }

    static double seconds(Object workload, Object machine, String words) {
        return predict(workload, machine, words).get("seconds").asDouble();
    }
}
