package dev.orrery.llm.file;

import dev.orrery.model.config.Config;
import dev.orrery.model.config.DataFiles;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Warnings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns a Hugging Face {@code config.json} into a training file's keys. */
final class HuggingFace {
    private static final Config FAMILIES = new DataFiles("table", "hugging-face").config("families");
    /** The keys that transformers takes under another name too, by that name. */
    private static final Map<String, List<String>> ALIASES = Map.of(
            "n_layer", List.of("num_hidden_layers"),
            "n_embd", List.of("hidden_size"),
            "n_head", List.of("num_attention_heads"),
            "n_positions", List.of("max_position_embeddings"),
            "num_experts", List.of("num_local_experts"),
            "num_local_experts", List.of("num_experts"),
            "n_routed_experts", List.of("num_experts", "num_local_experts"));

    private static final int USUAL_SEQUENCE = 8192;

    private final String family;
    private final Config config;
    private final Warnings warnings;
    private final List<String> settings = new ArrayList<>();

    private HuggingFace(Config given, Warnings warnings) {
        this.warnings = warnings;
        family = Names.normalise(given.get("model_type").text()).replace('-', '_');
        Config defaults = FAMILIES.find(family)
                .orElseThrow(() -> given.get("model_type")
                        .problem("\"" + family + "\" is not a family that Orrery knows: "
                                + String.join(", ", FAMILIES.keys())
                                + ". If it is a decoder-only transformer like those, give its sizes under \"model\" in a"
                                + " training file."));
        config = complete(given, defaults, warnings);
    }

    static Config read(InputFile file, Warnings warnings) {
        return new HuggingFace(Config.read(file), warnings).convert();
    }

    /** An absent key takes its default, while {@code null} stays none. */
    private static Config complete(Config given, Config defaults, Warnings warnings) {
        Config whole = given;
        List<String> assumed = new ArrayList<>();
        for (String key : defaults.keys()) {
            Optional<Config> alias = ALIASES.getOrDefault(key, List.of()).stream()
                    .flatMap(name -> given.find(name).stream())
                    .findFirst();
            if (!given.names(key)) {
                whole = whole.replacing(key, alias.orElse(defaults.get(key)));
                if (alias.isEmpty() && !key.matches("tie_word_embeddings|max_position_embeddings")) {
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
        settings.add("model.name=" + family);
        boolean gpt2 = family.equals("gpt2");
        need("layers", gpt2 ? "n_layer" : "num_hidden_layers");
        need("hidden", gpt2 ? "n_embd" : "hidden_size");
        need("heads", gpt2 ? "n_head" : "num_attention_heads");
        need("vocab", "vocab_size");
        settings.add("model.mlp=" + (family.startsWith("gpt") ? "gelu" : "swiglu"));
        settings.add("model.tied_embeddings="
                + config.find("tie_word_embeddings").map(Config::flag).orElse(false));
        settings.add("model.rotary=" + !gpt2);
        if (gpt2) {
            copy("ffn", "n_inner");
            copy("positions", "n_positions");
        } else {
            need("ffn", "intermediate_size");
        }
        config.find(gpt2 ? "n_positions" : "max_position_embeddings")
                .ifPresent(longest -> settings.add("training.sequence=" + Math.min(longest.count(), USUAL_SEQUENCE)));
        if (family.startsWith("deepseek")) {
            deepSeek();
        } else if (!family.startsWith("gpt")) {
            groupedQueries();
        }
        if (family.equals("mixtral") || family.equals("qwen3_moe")) {
            need("experts", family.equals("mixtral") ? "num_local_experts" : "num_experts");
            need("active_experts", "num_experts_per_tok");
        }
        if (family.equals("qwen3_moe")) {
            need("expert_ffn", "moe_intermediate_size");
        }
        refuseUnless("moe_layer_freq", "1");
        refuseUnless("decoder_sparse_step", "1");
        refuseUnless("add_cross_attention", "false");
        config.find("mlp_only_layers").filter(list -> !list.items().isEmpty()).ifPresent(list -> {
            throw list.problem("dense layers may only come first. Give model.dense_layers in a training file.");
        });
        return Config.of(settings);
    }

    private void groupedQueries() {
        copy("kv_heads", "num_key_value_heads");
        copy("head_size", "head_dim");
        if (family.startsWith("qwen")) {
            refuseUnless("use_sliding_window", "false");
        } else if (!family.equals("llama")) {
            copy("window", "sliding_window");
        }
    }

    private void deepSeek() {
        need("head_size", "qk_nope_head_dim");
        need("kv_rank", "kv_lora_rank");
        need("rope_size", "qk_rope_head_dim");
        need("value_size", "v_head_dim");
        copy("q_rank", "q_lora_rank");
        if (config.find("n_routed_experts").isPresent()) {
            need("experts", "n_routed_experts");
            need("active_experts", "num_experts_per_tok");
            need("expert_ffn", "moe_intermediate_size");
            copy("shared_experts", "n_shared_experts");
            copy("dense_layers", "first_k_dense_replace");
        }
        number("num_nextn_predict_layers")
                .filter(count -> count > 0)
                .ifPresent(count -> warnings.add("Multi-token prediction is trained only if model.extra_heads says"
                        + " so. The config.json has " + count + "."));
    }

    private void need(String ours, String theirs) {
        settings.add("model." + ours + "=" + config.get(theirs).whole(1, Keys.LARGEST));
    }

    private void copy(String ours, String theirs) {
        number(theirs).ifPresent(value -> settings.add("model." + ours + "=" + value));
    }

    private Optional<Long> number(String key) {
        return config.find(key).map(value -> value.whole(0, Keys.LARGEST));
    }

    private void refuseUnless(String key, String only) {
        config.find(key).filter(value -> !value.text().equals(only)).ifPresent(value -> {
            throw value.problem("Orrery models only " + only + " here. Give the sizes in a training file instead.");
        });
    }
}
