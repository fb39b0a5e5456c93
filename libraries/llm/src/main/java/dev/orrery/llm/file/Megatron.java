package dev.orrery.llm.file;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns Megatron-LM's flags into a training file's keys. A flag that is left out has Megatron's default, not ours. */
final class Megatron {
    private static final Pattern REPEAT = Pattern.compile("(?:\\(([^()*]*+)\\)|\\[([01,]*+)]|([a-zA-Z]))\\*(\\d{1,4})");
    private static final Pattern OTHER_PROGRAMS =
            Pattern.compile("(?i)(?<![a-z])(bert|t5|ict|retro|vlm|llava|vision)(?![a-z])[^/]*+$");
    private static final int LONGEST_PATTERN = 4 * ModelFile.MOST_LAYERS;
    private static final int GPT2_VOCABULARY = 50_257;
    private static final int LLAMA2_VOCABULARY = 32_000;

    private final MegatronFlags flags;
    private final LaunchKeys keys;

    private Megatron(MegatronFlags flags, LaunchKeys keys) {
        this.flags = flags;
        this.keys = keys;
    }

    static void read(InputFile file, LaunchKeys keys) {
        Megatron run = new Megatron(new MegatronFlags(file, keys), keys);
        keys.put("model.name", file.baseName().replaceFirst("\\.\\w+$", ""));
        run.refuseOtherModels();
        Optional<List<Integer>> cuts = MegatronHybrid.read(run.flags, keys);
        run.model();
        run.attention();
        run.experts();
        run.precision();
        run.layout();
        run.chunks(cuts);
        run.recomputation();
        run.software();
        run.flags.listTheRest();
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

    private void need(String name, String key) {
        if (!flags.names(name) && !keys.isGiven(key) && keys.count(key, 0) == 0) {
            throw keys.missing(keys.file, "--" + name + " is not among the flags", key);
        }
        flags.copy(name, key);
    }

    private void model() {
        need("num-layers", "model.layers");
        need("hidden-size", "model.hidden");
        need("num-attention-heads", "model.heads");
        need("seq-length", "training.sequence");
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
                    : expanded(name, text).replaceAll("[\\[\\](),+]", "");
            if (!bits.matches("[01]++")
                    || (text.contains("[")
                            && !keys.isGiven("model.layers")
                            && bits.length() != keys.count("model.layers", 0))) {
                throw flags.problem(name, "give a period, or a 0 or a 1 for each layer, as in ([0]*3+[1]*58).");
            }
            keys.put(key, bits.chars().mapToObj(bit -> bit == '1' ? one : zero).toList());
        });
    }

    private String expanded(String name, String pattern) {
        String text = pattern;
        for (int i = 0; text.length() <= LONGEST_PATTERN && i < 256; i++) {
            Matcher repeat = REPEAT.matcher(text);
            if (!repeat.find()) {
                return text;
            }
            String unit = repeat.group(repeat.group(1) != null ? 1 : repeat.group(2) != null ? 2 : 3);
            int times = Integer.parseInt(repeat.group(4));
            if (unit.length() * times <= LONGEST_PATTERN) {
                text = text.substring(0, repeat.start()) + unit.repeat(times) + text.substring(repeat.end());
            } else {
                break;
            }
        }
        throw flags.problem(name, "this pattern is too long or too intricate. Spell it out.");
    }

    private void precision() {
        String key = "training.dtype";
        boolean half = flags.has("fp16", key);
        String dtype = flags.has("bf16", key) ? "bf16" : half ? "fp16" : "fp32";
        String recipe =
                flags.choice("fp8-recipe", key, "delayed fp8", "tensorwise fp8", "blockwise fp8_block", "mxfp8 mxfp8");
        keys.put(
                key,
                flags.text("fp4-format", key).isPresent()
                        ? "nvfp4"
                        : flags.text("fp8-format", key).isPresent() ? recipe : dtype);
        keys.put(
                "software.delayed_scaling",
                flags.text("fp8-recipe", key).orElse("delayed").equals("delayed"));
        if (flags.has("grad-reduce-in-bf16", "training.gradient_dtype")) {
            keys.put("training.gradient_dtype", "bf16");
        } else if (flags.has("accumulate-allreduce-grads-in-fp32", "training.gradient_dtype")) {
            keys.put("training.gradient_dtype", "fp32");
        }
        flags.count("ddp-bucket-size", "parallel.bucket")
                .ifPresent(values -> keys.put(
                        "parallel.bucket",
                        values
                                        * (flags.names("grad-reduce-in-bf16")
                                                        || (half && !flags.names("accumulate-allreduce-grads-in-fp32"))
                                                ? 2L
                                                : 4L)
                                + " B"));
        String backend = flags.choice(
                "attention-backend",
                "training.flash_attention",
                "auto fused",
                "fused fused",
                "flash flash",
                "unfused none",
                "local none");
        keys.put("training.flash_attention", !backend.equals("none") && !dtype.equals("fp32"));
        keys.put("software.vendor_attention", !backend.equals("flash"));
        boolean attention = drops("attention-dropout");
        boolean hidden = drops("hidden-dropout");
        keys.put("training.dropout", attention || hidden);
        keys.put("training.optimizer", flags.choice("optimizer", "training.optimizer", "adam adam", "sgd lion"));
        if (flags.names("optimizer")
                && flags.text("optimizer", "training.optimizer")
                        .filter("sgd"::equals)
                        .isPresent()) {
            keys.unmodelled.add("SGD with momentum (priced as Lion, which also keeps one moment)");
        }
    }

    private boolean drops(String name) {
        return !flags.text(name, "training.dropout").orElse("0.1").matches("[0.]+");
    }

    private void layout() {
        flags.copy("tensor-model-parallel-size", "parallel.tensor", 1);
        flags.copy("pipeline-model-parallel-size", "parallel.pipeline", 1);
        flags.copy("context-parallel-size", "parallel.context", 1);
        flags.copy("expert-model-parallel-size", "parallel.expert", 1);
        flags.copy("expert-tensor-parallel-size", "parallel.expert_tensor", keys.degree("parallel.tensor"));
        keys.put("parallel.sequence_parallel", flags.has("sequence-parallel", "parallel.sequence_parallel"));
        long data = keys.replicas(flags.ranks());
        need("micro-batch-size", "training.micro_batch");
        keys.put("training.global_batch", data * keys.degree("training.micro_batch"));
        flags.copy("global-batch-size", "training.global_batch");
        String key = "parallel.sharding";
        String strategy = flags.choice(
                "data-parallel-sharding-strategy",
                key,
                "no_shard none",
                "optim optimizer",
                "optim_grads gradients",
                "optim_grads_params full");
        String plain = flags.has("use-distributed-optimizer", key) ? "optimizer" : "none";
        keys.put(
                key,
                flags.has("use-torch-fsdp2", key)
                        ? "full"
                        : flags.has("use-megatron-fsdp", key) || flags.has("use-custom-fsdp", key) ? strategy : plain);
        flags.count("num-distributed-optimizer-instances", "parallel.shard")
                .filter(copies -> copies > 1)
                .ifPresent(copies -> {
                    long replicas = data * keys.degree("parallel.context");
                    if (replicas % copies != 0) {
                        throw flags.problem(
                                "num-distributed-optimizer-instances",
                                "this must divide the " + replicas + " replicas.");
                    }
                    keys.put("parallel.shard", replicas / copies);
                });
    }

    private void chunks(Optional<List<Integer>> cuts) {
        String key = "parallel.layers";
        int stages = keys.degree("parallel.pipeline");
        int layers = keys.count("model.layers", 0);
        int embedding = flags.has("account-for-embedding-in-pipeline-split", key) ? 1 : 0;
        int loss = flags.has("account-for-loss-in-pipeline-split", key) ? 1 : 0;
        int all = layers + embedding + loss;
        Optional<Integer> each = flags.count("num-layers-per-virtual-pipeline-stage", "parallel.virtual_stages");
        int depth = flags.count("num-virtual-stages-per-pipeline-rank", "parallel.virtual_stages")
                .or(() -> each.map(count -> all / stages / Math.max(1, count)))
                .filter(unused -> stages > 1)
                .orElse(1);
        Optional<Integer> first = flags.count("decoder-first-pipeline-num-layers", key);
        Optional<Integer> last = flags.count("decoder-last-pipeline-num-layers", key);
        Optional<List<String>> layout = flags.list("pipeline-model-parallel-layout", key);
        if (!keys.isGiven(key) || depth > 1) {
            keys.put("parallel.virtual_stages", Math.max(1, depth));
        }
        if (keys.isRecut() || stages == 1) {
            return;
        } else if (cuts.isPresent()) {
            keys.putChunks(cuts.get());
            return;
        } else if (layout.isPresent()) {
            String text = expanded("pipeline-model-parallel-layout", String.join("", layout.get()));
            keys.putChunks(Pattern.compile("\\|")
                    .splitAsStream(text + " ")
                    .map(stage -> (int) stage.chars()
                            .filter(kind -> kind == 't' || kind == 'm')
                            .count())
                    .toList());
            return;
        } else if (depth < 1 || (long) depth * stages > ModelFile.MOST_LAYERS + 2) {
            throw flags.problem(
                    "pipeline-model-parallel-size", "the layers do not fill so many stages and virtual stages.");
        }
        int middle = stages - (first.isPresent() ? 1 : 0) - (last.isPresent() ? 1 : 0);
        int share = middle == 0 ? 0 : (all - first.orElse(0) - last.orElse(0)) / middle;
        List<Integer> counts = new ArrayList<>();
        for (int round = 0; round < depth; round++) {
            counts.add(first.orElse(share) / depth - (round == 0 ? embedding : 0));
            counts.addAll(Collections.nCopies(stages - 2, share / depth));
            counts.add(last.orElse(share) / depth - (round == depth - 1 ? loss : 0));
        }
        if (counts.stream().mapToLong(count -> count).sum() != layers
                || each.filter(count -> (long) count * depth * stages != all).isPresent()) {
            throw flags.problem(
                    "pipeline-model-parallel-size",
                    "Megatron cannot share " + layers + " layers evenly among " + stages + " stages of " + depth
                            + " virtual stages. Give --pipeline-model-parallel-layout, or --set parallel.pipeline=N.");
        }
        counts.add(counts.remove(counts.size() - 1) + keys.count("model.extra_heads", 0));
        keys.putChunks(counts);
    }

    private void recomputation() {
        String key = "training.recompute";
        String granularity =
                flags.choice("recompute-granularity", key, "none none", "selective selective", "full full");
        if (flags.has("recompute-activations", key)) {
            granularity = "selective";
        } else if (flags.has("checkpoint-activations", key)) {
            granularity = "full";
        }
        Optional<List<String>> modules = flags.list("recompute-modules", key);
        keys.put(key, granularity);
        if (granularity.equals("selective") && modules.isPresent()) {
            keys.put(
                    key,
                    modules.get().stream()
                            .map(module -> flags.translate(
                                    "recompute-modules",
                                    module,
                                    "core_attn scores",
                                    "layernorm norm",
                                    "moe_act activation",
                                    "mla_up_proj qkv",
                                    "mlp mlp_up,activation,mlp_down",
                                    "moe dispatch,mlp_up,activation,mlp_down",
                                    "shared_experts dispatch"))
                            .toList());
        }
        int count =
                flags.count("recompute-num-layers", "training.recompute_layers").orElse(1);
        boolean block = flags.choice("recompute-method", "training.recompute_layers", "uniform all", "block some")
                .equals("some");
        if (granularity.equals("full") && block) {
            keys.put("training.recompute_layers", count);
        } else if (granularity.equals("full") && count > 1) {
            keys.unmodelled.add("--recompute-num-layers over 1 with the uniform method");
        }
        List<String> offloaded = new ArrayList<>();
        flags.count("cpu-offloading-num-layers", "training.offload_layers")
                .filter(layers -> layers > 0)
                .ifPresent(layers -> {
                    offloaded.add("activations");
                    keys.put("training.offload_layers", layers);
                });
        if (flags.has("optimizer-cpu-offload", "training.offload")) {
            offloaded.add("optimizer");
        }
        keys.put("training.offload", offloaded);
    }

    private void software() {
        keys.put("software.like", "megatron-core");
        feature("tp-comm-overlap", "overlap_tensor");
        feature("overlap-grad-reduce", "overlap_data");
        feature("no-overlap-p2p-communication", "overlap_pipeline");
        feature("overlap-moe-expert-parallel-comm", "overlap_experts");
        feature("moe-shared-expert-overlap", "overlap_shared_experts");
        feature("moe-enable-deepep", "deepep");
        feature("fp8-param-gather", "gather_fp8");
        feature("no-gradient-accumulation-fusion", "fuse_accumulation");
        if (flags.text("moe-token-dispatcher-type", "software.deepep")
                .filter("flex"::equals)
                .isPresent()) {
            keys.put("software.deepep", true);
        }
        if (flags.names("use-torch-fsdp2")) {
            keys.put("software.overlap_data", true);
            keys.put("software.flat_parameters", true);
        } else if (flags.names("overlap-grad-reduce")
                && flags.names("use-distributed-optimizer")
                && !flags.names("overlap-param-gather")) {
            keys.unmodelled.add("--overlap-grad-reduce without --overlap-param-gather (both overlap)");
        }
        boolean engine = flags.choice("cross-entropy-fusion-impl", "software.fuse_loss", "native no", "te yes")
                .equals("yes");
        keys.put("software.fuse_loss", flags.has("cross-entropy-loss-fusion", "software.fuse_loss") && engine);
        String key = "software.cuda_graphs";
        String engineOfGraphs = flags.text("cuda-graph-impl", key).orElse("none");
        boolean graphs = !engineOfGraphs.equals("none")
                || flags.has("enable-cuda-graph", key)
                || flags.has("external-cuda-graph", key);
        String scope = flags.text("cuda-graph-scope", key)
                .orElse(engineOfGraphs.equals("full_iteration") ? engineOfGraphs : "full");
        keys.put(key, graphs && scope.equals("full"));
        keys.put("software.step_graph", graphs && scope.equals("full_iteration"));
        if (graphs && !scope.startsWith("full")) {
            keys.unmodelled.add("--cuda-graph-scope " + scope);
        }
        keys.put("software.pack_memory", flags.packsMemory);
        if (flags.choice("transformer-impl", "software.like", "transformer_engine yes", "local no")
                .equals("no")) {
            keys.unmodelled.add("--transformer-impl local");
        }
    }

    private void feature(String name, String feature) {
        keys.put("software." + feature, flags.has(name, "software." + feature) != name.startsWith("no-"));
    }
}
