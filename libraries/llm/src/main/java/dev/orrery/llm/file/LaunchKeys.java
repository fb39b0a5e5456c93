package dev.orrery.llm.file;

import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The training keys that a framework's own file comes to. They follow the user's settings, which override them. */
final class LaunchKeys {
    final String file;
    final Warnings warnings;
    /** What the file asks for that may change time or memory, and that has no key. */
    final List<String> unmodelled = new ArrayList<>();

    private final Config given;
    private final boolean modelNamed;
    private final int machineRanks;
    private Config keys = Config.of(List.of());

    /** A model that the settings name replaces the file's. The machine's ranks are 0 if it has no size. */
    LaunchKeys(String file, Config given, boolean modelNamed, int machineRanks, Warnings warnings) {
        this.file = file;
        this.given = given;
        this.modelNamed = modelNamed;
        this.machineRanks = machineRanks;
        this.warnings = warnings;
    }

    Config finish() {
        if (!unmodelled.isEmpty()) {
            warnings.add(file + ": these may change time or memory, and are not modelled: "
                    + String.join(", ", unmodelled) + ".");
        }
        return keys;
    }

    boolean isGiven(String key) {
        return (modelNamed && key.startsWith("model")) || find(given, key).isPresent();
    }

    void put(String key, Object value) {
        put(key, value, file);
    }

    void put(String key, Object value, String place) {
        if (!isGiven(key)) {
            keys = value instanceof List<?>
                    ? keys.with(List.of(key + "=" + value))
                    : keys.withText(key, value.toString(), place);
        }
    }

    void putModel(Config model) {
        keys = modelNamed ? keys : keys.replacing("model", model);
    }

    /** The value that will hold. */
    int count(String key, int otherwise) {
        return find(given, key)
                .or(() -> find(keys, key))
                .map(value -> (int) value.whole(0, Keys.LARGEST))
                .orElse(otherwise);
    }

    /** One of the counts that must be 1 or more. */
    int degree(String key) {
        return Math.max(1, count(key, 1));
    }

    /** Whether the settings cut the pipeline otherwise, so that the file's own split no longer applies. */
    boolean isRecut() {
        return isGiven("parallel.pipeline") || isGiven("parallel.virtual_stages") || isGiven("parallel.layers");
    }

    void putChunks(List<Integer> layers) {
        put("parallel.layers", layers);
        put("parallel.virtual_stages", Math.max(1, layers.size() / degree("parallel.pipeline")));
    }

    /** Whether anything but the file says how many ranks there are. */
    boolean isSized() {
        return machineRanks > 0 || isGiven("ranks") || isGiven("parallel.data");
    }

    /** Settles the ranks, given those that the file states or else 0, and returns the data-parallel size. */
    long replicas(long stated) {
        double product = (double) degree("parallel.tensor") * degree("parallel.pipeline") * degree("parallel.context");
        long replica = (long) Math.min(product, Keys.LARGEST);
        if (isGiven("parallel.data")) {
            return degree("parallel.data");
        }
        long ranks = count("ranks", machineRanks);
        if (ranks > 0 && stated > 0 && stated != ranks && !isGiven("ranks")) {
            warnings.add(file + " launches " + stated + " ranks, but the machine's " + ranks
                    + " are used. Add --set ranks=" + stated + " to keep to the file.");
        } else if (ranks == 0) {
            ranks = stated;
            long experts = (long) Math.min(
                    Keys.LARGEST,
                    (double) degree("parallel.expert")
                            * degree("parallel.expert_tensor")
                            * degree("parallel.pipeline"));
            if (stated == 0 || stated % replica != 0 || stated < experts) {
                ranks = replica * Math.max(1, Math.max(8, experts) / replica);
                warnings.add(file
                        + (stated == 0
                                ? " does not say how many ranks it has"
                                : " launches " + stated + " ranks, which its layout does not divide")
                        + ", so " + ranks + " are taken. Give --nodes, or --set ranks=N.");
            }
            put("ranks", ranks);
        }
        return Math.max(1, ranks / replica);
    }

    Problem missing(String place, String cause, String key) {
        return Problem.badInput("UNKNOWN_VALUE", place + ": " + cause + ". Add --set " + key + "=VALUE.")
                .with("key", key);
    }

    private static Optional<Config> find(Config config, String key) {
        int dot = key.indexOf('.');
        return dot < 0
                ? config.find(key)
                : config.section(key.substring(0, dot)).find(key.substring(dot + 1));
    }
}
