package dev.orrery.simulator.serving;

import dev.orrery.llm.block.Model;
import dev.orrery.llm.file.Keys;
import dev.orrery.llm.file.ModelFile;
import dev.orrery.model.config.Config;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.simulator.v1.ServingPlan;
import dev.orrery.simulator.machine.Machine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * All that serves a load, as a serving file describes it. docs/llm/serving.md gives the keys.
 *
 * @param pools one that does everything, or else one that prefills and one that decodes
 * @param accepted the tokens that a step yields for a request, on average
 * @param defaults the keys that were chosen
 */
record Deployment(
        Model model,
        EngineProfile engine,
        NumberType weights,
        NumberType cache,
        boolean chunks,
        boolean prefixCache,
        boolean overlaps,
        int drafts,
        double accepted,
        List<Pool> pools,
        List<String> defaults) {
    static final List<NumberType> WEIGHTS = List.of(
            NumberType.FP16,
            NumberType.BF16,
            NumberType.FP8,
            NumberType.FP8_BLOCK,
            NumberType.INT8,
            NumberType.NVFP4,
            NumberType.MXFP4,
            NumberType.INT4);

    /** The longest prompt is what the default limit of tokens must hold, where an engine does not chunk. */
    static Deployment read(Config keys, Machine machine, Machine prefillMachine, int longestPrompt, Warnings warnings) {
        List<String> defaults = new ArrayList<>();
        Model model = ModelFile.read(new Keys("model", keys.get("model"), new ArrayList<>()));
        Keys serving = new Keys("serving", keys.section("serving"), defaults);
        serving.config()
                .allowing(
                        "engine",
                        "weights",
                        "kv",
                        "max_requests",
                        "max_tokens",
                        "memory_fraction",
                        "prefix_cache",
                        "chunked_prefill",
                        "overlap",
                        "routing",
                        "times");
        Config name = serving.config()
                .withText(
                        "engine",
                        serving.or("engine", key -> serving.config().find(key).map(Config::text), "vllm"))
                .get("engine");
        EngineProfile engine = EngineProfile.read(
                serving.config().find("engine").orElse(name),
                serving.config().section("times"),
                machine.device().host().servingSpeed());
        NumberType stored = ModelFile.weightsOf(keys.get("model"))
                .map(NumberType::named)
                .filter(WEIGHTS::contains)
                .orElse(NumberType.BF16);
        NumberType weights = type(serving, "weights", WEIGHTS, stored);
        NumberType cache =
                type(serving, "kv", List.of(NumberType.FP16, NumberType.BF16, NumberType.FP8), NumberType.BF16);
        boolean chunks = serving.flag("chunked_prefill")
                .orElse(engine.keys().get("chunks").flag());
        Config speculation = keys.section("speculation").allowing("drafts", "accepted");
        int drafts = speculation
                .find("drafts")
                .map(count -> (int) count.whole(0, 15))
                .orElse(0);
        double accepted =
                accepted(speculation, drafts, engine.keys().get("acceptance").share(), warnings);
        PoolReader reader = new PoolReader(model, engine, weights, cache, serving, drafts, chunks ? 0 : longestPrompt);
        List<Pool> pools = keys.find("prefill").isEmpty()
                ? List.of(reader.read(
                        Pool.Role.AGGREGATED, new Keys("parallel", keys.section("parallel"), defaults), machine))
                : List.of(
                        reader.read(
                                Pool.Role.PREFILL,
                                new Keys("prefill", keys.section("prefill"), defaults),
                                prefillMachine),
                        reader.read(
                                Pool.Role.DECODE, new Keys("parallel", keys.section("parallel"), defaults), machine));
        return new Deployment(
                model,
                engine,
                weights,
                cache,
                chunks,
                serving.flag("prefix_cache").orElse(true),
                serving.flag("overlap").orElse(true),
                drafts,
                accepted,
                pools,
                defaults);
    }

    /** The pool that takes the prompts. */
    Pool first() {
        return pools.get(0);
    }

    /** The pool that decodes. */
    Pool last() {
        return pools.get(pools.size() - 1);
    }

    int devices() {
        return pools.stream().mapToInt(Pool::devices).sum();
    }

    ServingPlan toMessage() {
        return ServingPlan.newBuilder()
                .setModel(model.name())
                .setParameterCount((long) model.parameters())
                .setEngine(engine.name())
                .setWeights(weights.label())
                .setKv(cache.label())
                .setDeviceCount(devices())
                .addAllPools(pools.stream()
                        .map(pool -> pool.toMessage().toBuilder()
                                .setCommand(EngineCommand.of(this, pool))
                                .build())
                        .toList())
                .addAllDefaults(defaults)
                .build();
    }

    private static NumberType type(Keys keys, String key, List<NumberType> choices, NumberType standard) {
        return NumberType.named(keys.or(
                key,
                unused -> keys.config()
                        .find(key)
                        .map(value -> value.choice("number type", choices, NumberType::label)
                                .label()),
                standard.label()));
    }

    private static double accepted(Config speculation, int drafts, double acceptance, Warnings warnings) {
        Optional<Config> given = speculation.find("accepted");
        double usual = (1 - Math.pow(acceptance, drafts + 1)) / (1 - acceptance);
        if (given.isEmpty() && drafts > 0) {
            warnings.add("A step is taken to yield " + Units.number(usual) + " tokens, as if each draft were accepted "
                    + Units.percent(acceptance) + " of the time. That depends on the text: set speculation.accepted.");
        }
        double accepted = given.map(Config::number).orElse(usual);
        if (given.isPresent() && (accepted < 1 || accepted > drafts + 1)) {
            throw given.get()
                    .problem("with " + Units.count(drafts, "draft") + ", a step yields 1 to " + (drafts + 1)
                            + " tokens.");
        }
        return accepted;
    }
}
