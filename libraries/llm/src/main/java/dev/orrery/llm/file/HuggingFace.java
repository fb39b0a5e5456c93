package dev.orrery.llm.file;

import dev.orrery.model.config.Config;
import dev.orrery.model.config.DataFiles;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Warnings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a Hugging Face {@code config.json} into a training file's keys, by the tables in {@code hugging-face}. */
final class HuggingFace {
    private static final DataFiles TABLES = new DataFiles("table", "hugging-face");
    private static final Config FAMILIES = TABLES.config("families");
    private static final Config KEYS = TABLES.config("keys");
    /** Groups of keys that say one thing, so that any of them makes the others' defaults needless. */
    private static final List<List<String>> ALIASES = List.of(
            List.of("num_hidden_layers", "n_layer"),
            List.of("hidden_size", "n_embd"),
            List.of("num_attention_heads", "n_head"),
            List.of("max_position_embeddings", "n_positions"),
            List.of("head_dim", "attention_head_dim"),
            List.of("n_groups", "mamba_n_groups"),
            List.of("n_routed_experts", "num_local_experts", "num_experts"),
            List.of("num_experts_per_tok", "experts_per_token"),
            List.of(
                    "layer_types",
                    "sliding_window_pattern",
                    "_sliding_window_pattern",
                    "full_attention_interval",
                    "no_rope_layers"));

    private static final int USUAL_SEQUENCE = 8192;

    private final Warnings warnings;
    private final Config file;
    private final Config given;
    private final String family;
    private final Config config;
    private final List<String> settings = new ArrayList<>();

    private HuggingFace(Config file, Warnings warnings) {
        this.warnings = warnings;
        this.file = file;
        given = Stream.of("text_config", "language_config", "llm_config")
                .flatMap(key -> file.find(key).stream())
                .findFirst()
                .orElse(file);
        String type = Names.normalise(given.find("model_type")
                        .orElseGet(() -> file.get("model_type"))
                        .text())
                .replace('-', '_');
        family = FAMILIES.names(type + "_text") ? type + "_text" : type;
        config = complete();
    }

    static Config read(InputFile file, Warnings warnings) {
        return new HuggingFace(Config.read(file), warnings).convert();
    }

    /** An absent key takes its default, while {@code null} stays none. */
    private Config complete() {
        Config defaults = FAMILIES.section(family).without("model");
        Config whole = given;
        if (!given.names("tie_word_embeddings")
                && file.find("tie_word_embeddings").isPresent()) {
            whole = whole.replacing("tie_word_embeddings", file.get("tie_word_embeddings"));
        }
        List<String> assumed = new ArrayList<>();
        for (String key : defaults.keys()) {
            List<String> names = ALIASES.stream()
                    .filter(group -> group.contains(key))
                    .findFirst()
                    .orElse(List.of(key));
            if (!whole.names(key)
                    && names.stream().noneMatch(name -> given.find(name).isPresent())) {
                whole = whole.replacing(key, defaults.get(key));
                if (!key.matches("tie_word_embeddings|max_.*|use_.*|enable_.*|compress_rate_.*")) {
                    assumed.add(key + "=" + defaults.get(key).text());
                }
            }
        }
        if (!assumed.isEmpty()) {
            warnings.add(given.place() + ": the keys that it leaves out take transformers' defaults: "
                    + String.join(", ", assumed) + ".");
        }
        return whole;
    }

    private Config convert() {
        checkKeys();
        copy(KEYS.get("sizes"));
        boolean experts = first(KEYS.get("experts").get("experts"))
                        .filter(count -> count.whole(0, Keys.LARGEST) > 1)
                        .isPresent()
                && config.find("enable_moe_block").map(Config::flag).orElse(true);
        if (experts) {
            copy(KEYS.get("experts"));
            // Gemma 4's dense MLP runs beside its experts.
            config.find("enable_moe_block")
                    .ifPresent(on -> settings.add(
                            "shared_ffn=" + config.get("intermediate_size").count()));
        }
        for (String key : KEYS.get("flags").keys()) {
            settings.add(key + "="
                    + first(KEYS.get("flags").get(key)).map(Config::flag).orElse(false));
        }
        settings.addAll(new LayerPatterns(config, experts).settings());
        settings.add("mlp=" + activation());
        if (family.equals("gpt2")) {
            settings.add("positions="
                    + config.find("n_positions")
                            .orElseGet(() -> config.get("max_position_embeddings"))
                            .count());
        }
        // A family's default for this says nothing of one checkpoint.
        given.find("max_position_embeddings")
                .or(() -> given.find("n_positions"))
                .ifPresent(longest -> settings.add("context=" + longest.count()));
        Quantisation.of(config.over(file), warnings).ifPresent(type -> settings.add("weights=" + type));
        Config model = FAMILIES.section(family)
                .section("model")
                .over(Config.of(settings))
                .withText("name", family.replace("_text", ""));
        for (String key : List.of("layers", "hidden", "heads", "vocab", "ffn")) {
            // GPT-2 alone has a width that follows from the rest.
            if (model.find(key).isEmpty() && !(key.equals("ffn") && family.equals("gpt2"))) {
                throw given.problem("this " + family + " model has none of "
                        + KEYS.get("sizes").get(key).items().stream()
                                .map(Config::text)
                                .collect(Collectors.joining(", "))
                        + ". Orrery reads decoders with keys like llama's. Describe any other in a training file.");
            }
        }
        warnOfWhatIsLeftOut();
        int longest = config.find("max_position_embeddings")
                .or(() -> config.find("n_positions"))
                .map(Config::count)
                .orElse(USUAL_SEQUENCE);
        return Config.of(List.of("training.sequence=" + Math.min(longest, USUAL_SEQUENCE)))
                .replacing("model", model);
    }

    /** transformers ignores a key that a family lacks, so only an unfamiliar family's unknown keys can hide a shape. */
    private void checkKeys() {
        for (Config key : KEYS.get("refused").items()) {
            config.find(key.text()).filter(HuggingFace::isOn).ifPresent(value -> {
                throw value.problem(
                        "this changes the model's shape in a way that Orrery does not model. Describe the nearest model in a training file.");
            });
        }
        if (FAMILIES.names(family)) {
            return;
        }
        Set<String> known = Stream.concat(
                        Stream.of("sizes", "experts", "flags").flatMap(table -> KEYS.get(table).values().stream()),
                        Stream.of(KEYS.get("read")))
                .flatMap(list -> list.items().stream())
                .map(Config::text)
                .collect(Collectors.toSet());
        Pattern harmless =
                Pattern.compile(KEYS.get("harmless").text().replaceAll("\\s", "") + "|(vision|audio)_config");
        List<String> ignored = new ArrayList<>();
        for (String key : given.keys()) {
            Config value = given.get(key);
            if (known.contains(key) || harmless.matcher(key).matches() || !isOn(value)) {
                continue;
            } else if (value.isList()
                    || value.isMapping()
                    || value.text().matches("\\d+|(?i:true)")
                    || key.matches(".*(att|layer|mlp|moe|expert|block|pattern|ratio|factor).*")) {
                throw value.problem("Orrery knows neither the family \"" + family
                        + "\" nor this key, which may change the model's shape. If it does not, remove it."
                        + " Otherwise describe the model in a training file.");
            }
            ignored.add(key);
        }
        warnings.add(
                given.place() + ": Orrery does not know the family \"" + family + "\", so it goes by the keys alone"
                        + (config.find("tie_word_embeddings").isPresent() ? "" : ", with untied embeddings")
                        + (ignored.isEmpty() ? "" : ", without " + String.join(", ", ignored))
                        + ". Check the parameters in \"orrery model show\".");
    }

    private String activation() {
        String name = Stream.of("mlp_hidden_act", "hidden_activation", "hidden_act")
                .flatMap(key -> config.find(key).stream())
                .map(Config::text)
                .findFirst()
                .orElse("silu");
        if (FAMILIES.names(family) || name.matches("(?i)silu|swish|swiglu")) {
            return "swiglu";
        }
        String guess = name.matches("(?i)gelu_pytorch_tanh|geglu") ? "geglu" : "gelu";
        warnings.add(given.place() + ": " + name
                + " does not say whether the MLP is gated, so model.mlp is taken to be " + guess + ".");
        return guess;
    }

    private void warnOfWhatIsLeftOut() {
        for (String tower : List.of("vision", "audio")) {
            file.find(tower + "_config")
                    .ifPresent(value -> warnings.add(
                            value.place() + ": the " + tower + " tower is left out. Only the decoder is modelled."));
        }
        Stream.of("num_nextn_predict_layers", "mtp_num_hidden_layers", "num_mtp_modules", "num_mtp_layers")
                .flatMap(key -> config.find(key).stream())
                .filter(HuggingFace::isOn)
                .findFirst()
                .ifPresent(count -> warnings.add("The config.json's multi-token prediction (" + count.text()
                        + ") is left out. model.extra_heads adds it to training, and speculation.drafts to serving."));
    }

    private void copy(Config table) {
        for (String key : table.keys()) {
            first(table.get(key))
                    .map(value -> value.whole(0, Keys.LARGEST))
                    .filter(size -> size > 0)
                    .ifPresent(size -> settings.add(key + "=" + size));
        }
    }

    private Optional<Config> first(Config names) {
        return names.items().stream()
                .flatMap(name -> config.find(name.text()).stream())
                .findFirst();
    }

    private static boolean isOn(Config value) {
        if (value.isMapping() || value.isList()) {
            return !(value.isList() ? value.items() : value.values()).isEmpty();
        }
        return !value.text().matches("(?i)|0(\\.0)?|false");
    }
}
