package dev.orrery.llm.file;

import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Warnings;
import java.util.ArrayList;
import java.util.List;

/** Turns Calculon's models and executions into a training file's keys. */
final class Calculon {
    /** Calculon fixes it, for every model. */
    private static final int VOCABULARY = 51_200;

    private static final List<String> OFFLOADS = List.of("weight_offload", "activations_offload", "optimizer_offload");

    private Calculon() {}

    static Config model(InputFile file, Warnings warnings) {
        Config model = Config.read(file)
                .expecting(warnings, "hidden", "feedforward", "seq_size", "attn_heads", "attn_size", "num_blocks");
        Config ours = Config.of(
                        List.of("model={mlp: gelu, final_norm: false, vocab: " + VOCABULARY + "}", "training={}"))
                .withText("model.name", file.baseName().replaceFirst("(?i)\\.json$", ""));
        return copy(
                model,
                ours,
                "hidden model.hidden",
                "feedforward model.ffn",
                "attn_heads model.heads",
                "attn_size model.head_size",
                "num_blocks model.layers",
                "seq_size model.positions",
                "seq_size training.sequence");
    }

    static Config execution(InputFile file, Warnings warnings) {
        Config run = Config.read(file)
                .expecting(
                        warnings,
                        "num_procs",
                        "tensor_par",
                        "pipeline_par",
                        "data_par",
                        "tensor_par_net",
                        "pipeline_par_net",
                        "data_par_net",
                        "batch_size",
                        "microbatch_size",
                        "datatype",
                        "fused_activation",
                        "attention_type",
                        "activation_recompute",
                        "pipeline_interleaving",
                        "optimizer_sharding",
                        "tensor_par_comm_type",
                        "tensor_par_overlap",
                        "seq_par_ag_redo",
                        "data_par_overlap",
                        "weight_offload",
                        "activations_offload",
                        "optimizer_offload",
                        "training");
        if (!run.find("training").map(Config::flag).orElse(true)) {
            throw run.get("training")
                    .problem("this execution is inference, and only training is read. Describe it in a serving file.");
        } else if ((double) run.get("tensor_par").count()
                        * run.get("pipeline_par").count()
                        * run.get("data_par").count()
                != run.get("num_procs").count()) {
            throw run.get("num_procs")
                    .problem("this is not the product of tensor_par, pipeline_par and data_par. Correct one.");
        }
        List<String> settings = new ArrayList<>(List.of(
                "training.dtype="
                        + translate(run, "datatype", "float16 fp16", "bfloat16 bf16", "float8 fp8", "float32 fp32"),
                "training.recompute="
                        + translate(run, "activation_recompute", "none none", "attn_only selective", "full full"),
                "training.flash_attention=false",
                "training.dropout=true",
                "parallel.sequence_parallel="
                        + translate(run, "tensor_par_comm_type", "ar false", "p2p_rs_ag false", "rs_ag true"),
                "parallel.sharding=" + (isOn(run, "optimizer_sharding") ? "optimizer" : "none"),
                "software.like=megatron-2022",
                "software.overlap_tensor="
                        + translate(run, "tensor_par_overlap", "none false", "ring true", "pipe true"),
                "software.overlap_data=" + isOn(run, "data_par_overlap")));
        if (translate(run, "attention_type", "multihead all", "multiquery one").equals("one")) {
            settings.add("model.kv_heads=1");
        }
        warnings.add(
                "Of a Calculon execution, these are not modelled: the choice of networks, as ranks take the machine's devices in order; fused_activation"
                        + " and seq_par_ag_redo, which are as in Megatron-LM of 2022.");
        OFFLOADS.stream()
                .filter(key -> isOn(run, key))
                .forEach(key -> warnings.add(run.get(key).place()
                        + ": offloading is not modelled, so everything stays in the device's memory."));
        return copy(
                run,
                Config.of(settings),
                "num_procs ranks",
                "tensor_par parallel.tensor",
                "pipeline_par parallel.pipeline",
                "data_par parallel.data",
                "pipeline_interleaving parallel.virtual_stages",
                "batch_size training.global_batch",
                "microbatch_size training.micro_batch");
    }

    /** Each pair is their key and ours. A value keeps its place, for errors. */
    private static Config copy(Config theirs, Config ours, String... pairs) {
        Config all = ours;
        for (String pair : pairs) {
            String[] keys = pair.split(" ", -1);
            Config value = theirs.get(keys[0]);
            all = all.withText(keys[1], Integer.toString(value.count()), value.place());
        }
        return all;
    }

    /** Each pair is their value and ours, the usual one first. */
    private static String translate(Config run, String key, String... pairs) {
        return run.find(key)
                .map(value -> value.choice("value", List.of(pairs), pair -> pair.split(" ", -1)[0]))
                .orElse(pairs[0])
                .split(" ", -1)[1];
    }

    private static boolean isOn(Config run, String key) {
        return run.find(key).map(Config::flag).orElse(false);
    }
}
