package dev.orrery.simulator.serving;

import dev.orrery.hardware.Chip;
import dev.orrery.model.config.Config;
import dev.orrery.model.config.DataFiles;
import dev.orrery.model.problem.Names;
import dev.orrery.model.quantity.Quantities;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * A serving engine: how it schedules, and what its own code costs. Each is a data file, which docs/llm/serving.md describes.
 *
 * @param graphRequests the largest batch of decodes that is one CUDA graph
 */
record EngineProfile(
        String name, Config keys, Scheduler scheduler, Reserve reserves, int block, int graphRequests, Times times) {
    /** Whether prompts share a step with decodes, or hold them all up. */
    enum Scheduler {
        MIXED,
        PROMPTS_FIRST
    }

    /** The KV that must be free to admit a request: its next chunk's, a share of what all may yet need, or all of that. */
    enum Reserve {
        CHUNK,
        SHARE,
        ALL
    }

    /** The file says what each is. */
    record Times(
            double kernels,
            double starts,
            double allReduce,
            double layer,
            double launch,
            double request,
            double schedule,
            double step,
            double frontEnd,
            double tokenise) {}

    private static final DataFiles FILES = new DataFiles("engine", "engines");
    private static final Config COMMON = new DataFiles("defaults", "engine-defaults").config("common");

    /** The changes are to its times. A faster host shortens those that are the host's. */
    static EngineProfile read(Config name, Config changes, double hostSpeed) {
        changes.allowing(
                "kernels",
                "starts",
                "all_reduce",
                "layer",
                "launch",
                "request",
                "schedule",
                "step",
                "front_end",
                "tokenise");
        Config keys = changes.over(name.as(FILES::config)).over(COMMON);
        ToDoubleFunction<String> host = key -> keys.get(key).seconds() / hostSpeed;
        return new EngineProfile(
                Names.normalise(name.text()),
                keys,
                keys.get("scheduler").choice("scheduler", List.of(Scheduler.values()), Scheduler::name),
                keys.get("reserves").choice("reserve", List.of(Reserve.values()), Reserve::name),
                keys.get("block").count(),
                keys.get("graph_requests").count(),
                new Times(
                        keys.get("kernels").positive(Quantities::ratio),
                        keys.get("starts").positive(Quantities::ratio),
                        keys.get("all_reduce").seconds(),
                        keys.get("layer").seconds(),
                        host.applyAsDouble("launch"),
                        host.applyAsDouble("request"),
                        host.applyAsDouble("schedule"),
                        host.applyAsDouble("step"),
                        host.applyAsDouble("front_end"),
                        host.applyAsDouble("tokenise")));
    }

    /** Its default for {@code max_tokens} or {@code max_requests} on a chip. */
    int limit(String key, Chip chip) {
        return keys.get("limits").items().stream()
                .filter(row -> chip.peaks().memoryBytes() >= row.get("memory").as(Quantities::bytes))
                .filter(row -> row.find("except")
                        .filter(name -> chip.name().startsWith(name.text()))
                        .isEmpty())
                .findFirst()
                .orElseThrow()
                .get(key)
                .count();
    }

    boolean limitsPerWorker() {
        return keys.find("limits_per_worker").map(Config::flag).orElse(false);
    }

    /** The bytes that a device has for KV. Each engine takes its fraction of something else. */
    double kvBytes(double fraction, double memory, double weights, double working) {
        double other = working + keys.get("runtime_memory").as(Quantities::bytes);
        return switch (keys.get("fraction_of").text()) {
            case "total" -> fraction * memory - weights - other;
            case "free" -> fraction * (memory - weights - other);
            default -> fraction * memory - weights;
        };
    }

    double error(String metric) {
        return keys.get("errors").get(metric).as(Quantities::ratio);
    }
}
