package dev.orrery.llm.file;

import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Names;
import java.util.List;
import java.util.Optional;

/** Turns DeepSpeed's JSON into a training file's keys. It holds no model, and {@code "auto"} leaves a value to the trainer. */
final class DeepSpeed {
    private static final String HARMLESS =
            "(scheduler|optimizer.params|tensorboard|wandb|csv_monitor|comms_logger|flops_profiler|checkpoint|fp16)\\..*"
                    + "|steps_per_print|gradient_clipping|wall_clock_breakdown|prescale_gradients|zero_allow_untested_optimizer|dump_state"
                    + "|zero_optimization\\.(.*on_model_save|.*pin_memory|contiguous_gradients|reduce_scatter|allgather_partitions)";

    private final LaunchTable table;
    private final LaunchKeys keys;

    private DeepSpeed(LaunchTable table, LaunchKeys keys) {
        this.table = table;
        this.keys = keys;
    }

    static void read(InputFile file, LaunchKeys keys) {
        DeepSpeed run = new DeepSpeed(new LaunchTable(Config.read(file)), keys);
        keys.put("software.like", "deepspeed");
        keys.put(
                "parallel.tensor",
                run.value("tensor_parallel.autotp_size", "parallel.tensor")
                        .map(size -> Math.max(1, size.whole(0, Keys.LARGEST)))
                        .orElse(1L));
        keys.put("parallel.pipeline", 1);
        keys.put("parallel.context", 1);
        keys.put("parallel.expert", 1);
        run.batch();
        run.precision();
        run.zero();
        keys.unmodelled.addAll(run.table.rest(HARMLESS));
    }

    private Optional<Config> value(String name, String key) {
        Optional<Config> value = table.find(name);
        if (value.filter(own -> own.text().equals("auto")).isEmpty()) {
            return value;
        } else if (!keys.isGiven(key)) {
            throw keys.missing(value.get().place(), "\"auto\" leaves this to the trainer's arguments", key);
        }
        return Optional.empty();
    }

    private Optional<Integer> count(String name, String key) {
        return value(name, key).map(value -> (int) value.whole(1, Keys.LARGEST));
    }

    /** Any two of the batch, the micro-batch and the accumulation give the third. */
    private void batch() {
        Optional<Config> whole =
                table.find("train_batch_size").filter(value -> !value.text().equals("auto"));
        Optional<Integer> micro = count("train_micro_batch_size_per_gpu", "training.micro_batch");
        Optional<Integer> steps = whole.isPresent()
                ? table.find("gradient_accumulation_steps")
                        .filter(value -> !value.text().equals("auto"))
                        .map(Config::count)
                : count("gradient_accumulation_steps", "training.global_batch");
        long stated = whole.isPresent() && micro.isPresent() && steps.isPresent()
                ? whole.get().count() / micro.get() / steps.get()
                : 0;
        long data = keys.replicas(stated * keys.degree("parallel.tensor"));
        if (whole.isEmpty() && micro.isEmpty() && !keys.isGiven("training.micro_batch")) {
            throw keys.missing(keys.file, "it gives no batch size", "training.micro_batch");
        }
        keys.put(
                "training.micro_batch",
                micro.map(Integer::longValue)
                        .orElseGet(() -> Math.max(1, whole.map(Config::count).orElse(1) / data / steps.orElse(1))));
        keys.put(
                "training.global_batch",
                whole.map(value -> (long) value.count())
                        .orElse(data * keys.degree("training.micro_batch") * steps.orElse(1)));
    }

    private void precision() {
        boolean half = value("fp16.enabled", "training.dtype").map(Config::flag).orElse(false);
        boolean brain = value("bf16.enabled", "training.dtype")
                .or(() -> value("bfloat16.enabled", "training.dtype"))
                .map(Config::flag)
                .orElse(false);
        keys.put("training.dtype", brain ? "bf16" : half ? "fp16" : "fp32");
        table.find("communication_data_type", "data_types.grad_accum_dtype")
                .ifPresent(type -> keys.put("training.gradient_dtype", type.text(), type.place()));
        table.find("optimizer.type").ifPresent(type -> {
            String name = Names.normalise(type.text());
            if (List.of("adam", "adamw", "lion", "sgd").contains(name)) {
                keys.put("training.optimizer", name);
            } else {
                keys.unmodelled.add("the optimizer " + type.text());
            }
        });
        if (!keys.isGiven("training.recompute")) {
            keys.warnings.add(
                    keys.file
                            + ": the training code decides on recomputation, and none is taken. Add --set training.recompute=full for gradient checkpointing.");
        }
        keys.put("training.recompute", "none");
    }

    private void zero() {
        int stage = value("zero_optimization.stage", "parallel.sharding")
                .map(value -> (int) value.whole(0, 3))
                .orElse(table.isOn("zero_optimization") ? 1 : 0);
        keys.put(
                "parallel.sharding",
                List.of("none", "optimizer", "gradients", "full").get(stage));
        keys.put(
                "software.overlap_data",
                value("zero_optimization.overlap_comm", "software.overlap_data")
                        .map(Config::flag)
                        .orElse(stage == 3));
        table.find("zero_optimization.mics_shard_size")
                .filter(size -> size.number() > 0)
                .ifPresent(size -> keys.put("parallel.shard", size.count(), size.place()));
        String device = table.find("zero_optimization.offload_optimizer.device")
                .map(Config::text)
                .orElse("none");
        if (table.isOn("zero_optimization.cpu_offload") || !device.equals("none")) {
            keys.put("training.offload", List.of("optimizer"));
        }
        if (device.equals("nvme")) {
            keys.unmodelled.add("offloading to NVMe (priced as the host's memory)");
        }
    }
}
