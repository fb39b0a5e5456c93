package dev.orrery.llm.file;

import dev.orrery.model.problem.Problem;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The model that Megatron-LM's flags describe. */
final class MegatronModel {
    private static final Pattern OTHER_PROGRAMS =
            Pattern.compile("(?i)(?<![a-z])(bert|t5|ict|retro|vlm|llava|vision)(?![a-z])[^/]*+$");
    private static final int GPT2_VOCABULARY = 50_257;
    private static final int LLAMA2_VOCABULARY = 32_000;

    private final MegatronFlags flags;
    private final LaunchKeys keys;

    private MegatronModel(MegatronFlags flags, LaunchKeys keys) {
        this.flags = flags;
        this.keys = keys;
    }

    /** Returns the layers of each chunk, where a hybrid's pattern cuts the pipeline too. */
    static Optional<List<Integer>> read(MegatronFlags flags, LaunchKeys keys) {
        MegatronModel model = new MegatronModel(flags, keys);
        model.refuseOtherModels();
        Optional<List<Integer>> cuts = MegatronHybrid.read(flags, keys);
        model.sizes();
        model.attention();
        model.experts();
        return cuts;
    }

    private void refuseOtherModels() {
        String program = ShellWords.unmarked(flags.program);
        Optional<String> other = Stream.of(
                        "encoder-num-layers",
                        "decoder-num-layers",
                        "bert-no-binary-head",
                        "retro-add-retriever",
                        "img-h",
                        "patch-dim",
                        "vision-model-type",
                        "language-model-type")
                .filter(flags::names)
                .map(name -> flags.place(name) + ": --" + name)
                .findFirst()
                .or(() -> Optional.of(keys.file + ": " + program)
                        .filter(unused -> OTHER_PROGRAMS.matcher(program).find()));
        if (other.isPresent()) {
            throw Problem.badInput(
                    "NOT_A_DECODER",
                    other.get()
                            + " is for a model with an encoder, of text or images, and only decoders are read. Record a step with PyTorch's profiler, and predict its trace.");
        }
        for (String name : List.of(
                "heterogeneous-layers-config-path",
                "experimental-attention-variant",
                "linear-attention-freq",
                "yaml-cfg")) {
            if (flags.names(name) && !keys.isGiven("model.mixers")) {
                throw flags.problem(name, "this model cannot be read from its flags. Add --set model=config.json.");
            }
        }
        if (!program.isEmpty() && !program.matches(".*(gpt|mamba|hybrid).*")) {
            keys.warnings.add(keys.file + ": " + program + " is taken to train a GPT-like decoder.");
        }
    }

    private void sizes() {
        flags.need("num-layers", "model.layers");
        flags.need("hidden-size", "model.hidden");
        flags.need("num-attention-heads", "model.heads");
        flags.need("seq-length", "training.sequence");
        boolean swiglu = flags.has("swiglu", "model.mlp");
        keys.put(
                "model.mlp",
                swiglu
                        ? "swiglu"
                        : flags.has("quick-geglu", "model.mlp")
                                ? "geglu"
                                : flags.has("squared-relu", "model.mlp") ? "relu" : "gelu");
        int hidden = keys.count("model.hidden", 0);
        keys.put("model.ffn", swiglu ? 8 * hidden / 3 / 64 * 64 : 4 * hidden);
        flags.copy("ffn-hidden-size", "model.ffn");
        keys.put("model.biases", !flags.has("disable-bias-linear", "model.biases"));
        keys.put("model.norm", flags.choice("normalization", "model.norm", "LayerNorm layer", "RMSNorm rms"));
        keys.put("model.tied_embeddings", !flags.has("untie-embeddings-and-output-weights", "model.tied_embeddings"));
        String positions = flags.has("use-rotary-position-embeddings", "model.rotary")
                ? "rotary"
                : flags.choice(
                        "position-embedding-type",
                        "model.rotary",
                        "learned_absolute learned",
                        "rope rotary",
                        "yarn rotary",
                        "mrope rotary",
                        "none none");
        keys.put("model.rotary", positions.equals("rotary"));
        if (positions.equals("learned")) {
            flags.copy("max-position-embeddings", "model.positions");
        }
        flags.copy("mtp-num-layers", "model.extra_heads");
        vocabulary();
    }

    private void vocabulary() {
        flags.copy("vocab-size", "model.vocab");
        flags.copy("padded-vocab-size", "model.vocab");
        if (flags.names("vocab-size") || flags.names("padded-vocab-size") || keys.isGiven("model.vocab")) {
            return;
        }
        String tokenizer =
                flags.text("tokenizer-type", "model.vocab").orElse(flags.names("merge-file") ? "GPT2BPETokenizer" : "");
        if (!List.of("GPT2BPETokenizer", "Llama2Tokenizer").contains(tokenizer)) {
            throw keys.missing(
                    flags.place("tokenizer-type"),
                    "only the tokenizer's files could give the size of the vocabulary",
                    "model.vocab");
        }
        int size = tokenizer.startsWith("GPT2") ? GPT2_VOCABULARY : LLAMA2_VOCABULARY;
        keys.put("model.vocab", size);
        keys.warnings.add(keys.file + ": the vocabulary is taken to be " + tokenizer + "'s usual " + size
                + ". Set model.vocab for another.");
    }

    private void attention() {
        flags.copy("kv-channels", "model.head_size");
        int groups = flags.count("num-query-groups", "model.kv_heads").orElse(1);
        if (flags.has("group-query-attention", "model.kv_heads")) {
            keys.put("model.kv_heads", groups, flags.place("num-query-groups"));
        }
        if (flags.has("multi-latent-attention", "model.kv_rank")) {
            flags.copy("q-lora-rank", "model.q_rank");
            flags.copy("kv-lora-rank", "model.kv_rank", 32);
            flags.copy("qk-head-dim", "model.head_size", 128);
            flags.copy("qk-pos-emb-head-dim", "model.rope_size", 64);
            flags.copy("v-head-dim", "model.value_size", 128);
        }
        flags.list("window-size", "model.window").ifPresent(size -> {
            keys.put("model.window", String.join("", size).replaceAll("^\\(|,.*", ""), flags.place("window-size"));
            pattern("window-attn-skip-freq", "model.mixers", "sliding", "full", false);
        });
    }

    private void experts() {
        if (flags.count("num-experts", "model.experts").orElse(keys.count("model.experts", 0)) == 0) {
            return;
        }
        flags.copy("num-experts", "model.experts");
        flags.copy("moe-router-topk", "model.active_experts", 2);
        flags.copy("moe-ffn-hidden-size", "model.expert_ffn");
        flags.copy("moe-shared-expert-intermediate-size", "model.shared_ffn");
        flags.copy("moe-router-num-groups", "model.expert_groups");
        flags.copy("moe-router-group-topk", "model.active_groups");
        pattern("moe-layer-freq", "model.mlps", "experts", "dense", true);
        if (flags.has("moe-router-force-load-balancing", "training.routing")) {
            keys.put("training.routing", "random");
        }
        if (flags.has("moe-pad-expert-input-to-capacity", "training.routing")) {
            keys.put("training.routing", "even");
            if (flags.text("moe-expert-capacity-factor", "training.routing")
                    .filter(factor -> !factor.matches("1(\\.0*)?"))
                    .isPresent()) {
                keys.unmodelled.add("--moe-expert-capacity-factor other than 1");
            }
        }
        if (flags.text("moe-token-dispatcher-type", "software.deepep")
                .orElse("allgather")
                .equals("allgather")) {
            keys.unmodelled.add("the allgather dispatcher (priced as alltoall)");
        }
    }

    /** A list of ones and zeros as Python would write it, or a period whose first layer is a one or whose last is a zero. */
    private void pattern(String name, String key, String one, String zero, boolean firstOnly) {
        flags.list(name, key).map(words -> String.join("", words)).ifPresent(text -> {
            String bits = text.matches("[1-9]\\d{0,2}")
                    ? "1".repeat(firstOnly ? 1 : Integer.parseInt(text) - 1)
                            + "0".repeat(firstOnly ? Integer.parseInt(text) - 1 : 1)
                    : flags.expanded(name, text).replaceAll("[\\[\\](),+]", "");
            if (!bits.matches("[01]++")
                    || (text.contains("[")
                            && !keys.isGiven("model.layers")
                            && bits.length() != keys.count("model.layers", 0))) {
                throw flags.problem(name, "give a period, or a 0 or a 1 for each layer, as in ([0]*3+[1]*58).");
            }
            keys.put(key, bits.chars().mapToObj(bit -> bit == '1' ? one : zero).toList());
        });
    }
}
