package dev.orrery.llm.file;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The parallel degrees, the batch and the pipeline's chunks that Megatron-LM's flags describe. */
final class MegatronLayout {

    private final MegatronFlags flags;
    private final LaunchKeys keys;

    private MegatronLayout(MegatronFlags flags, LaunchKeys keys) {
        this.flags = flags;
        this.keys = keys;
    }

    static void read(MegatronFlags flags, LaunchKeys keys, Optional<List<Integer>> cuts) {
        MegatronLayout layout = new MegatronLayout(flags, keys);
        layout.degrees();
        layout.chunks(cuts);
    }

    private void degrees() {
        flags.copy("tensor-model-parallel-size", "parallel.tensor", 1);
        flags.copy("pipeline-model-parallel-size", "parallel.pipeline", 1);
        flags.copy("context-parallel-size", "parallel.context", 1);
        flags.copy("expert-model-parallel-size", "parallel.expert", 1);
        flags.copy("expert-tensor-parallel-size", "parallel.expert_tensor", keys.degree("parallel.tensor"));
        keys.put("parallel.sequence_parallel", flags.has("sequence-parallel", "parallel.sequence_parallel"));
        long data = keys.replicas(flags.ranks());
        flags.need("micro-batch-size", "training.micro_batch");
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
            String text = flags.expanded("pipeline-model-parallel-layout", String.join("", layout.get()));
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
}
