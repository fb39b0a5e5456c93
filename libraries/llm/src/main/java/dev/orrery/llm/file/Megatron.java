package dev.orrery.llm.file;

import dev.orrery.model.file.InputFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Turns Megatron-LM's flags into a training file's keys. A flag that is left out has Megatron's default, not ours. */
final class Megatron {

    private final MegatronFlags flags;
    private final LaunchKeys keys;

    private Megatron(MegatronFlags flags, LaunchKeys keys) {
        this.flags = flags;
        this.keys = keys;
    }

    static void read(InputFile file, LaunchKeys keys) {
        Megatron run = new Megatron(new MegatronFlags(file, keys), keys);
        keys.put("model.name", file.baseName().replaceFirst("\\.\\w+$", ""));
        Optional<List<Integer>> cuts = MegatronModel.read(run.flags, keys);
        run.precision();
        MegatronLayout.read(run.flags, keys, cuts);
        run.recomputation();
        run.software();
        run.flags.listTheRest();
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
        if (flags.text("optimizer", "training.optimizer").filter("sgd"::equals).isPresent()) {
            keys.unmodelled.add("SGD with momentum (priced as Lion, which also keeps one moment)");
        }
    }

    private boolean drops(String name) {
        return !flags.text(name, "training.dropout").orElse("0.1").matches("[0.]+");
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
