package dev.orrery.llm.file;

import com.google.common.math.IntMath;
import dev.orrery.llm.block.Block;
import dev.orrery.llm.block.Experts;
import dev.orrery.llm.block.Mlp;
import dev.orrery.llm.block.Model;
import dev.orrery.model.config.Config;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the {@code model} section of a file. docs/llm/models.md gives the keys. */
public final class ModelFile {
    /** The types that a checkpoint's weights may have. */
    static final List<String> WEIGHTS =
            List.of("fp32", "fp16", "bf16", "fp8", "fp8_block", "int8", "nvfp4", "mxfp4", "int4");

    static final int MOST_LAYERS = 4096;
    private static final String KEYS =
            "name weights layers hidden vocab tied_embeddings final_norm positions context rotary biases norm extra_heads streams mixers mlps"
                    + " heads kv_heads head_size window window_layers chunk attention_gate full_kv_heads full_head_size full_keys_as_values"
                    + " q_rank kv_rank rope_size value_size index_heads index_size index_topk compression sparse_compression output_groups output_rank"
                    + " scan_heads scan_head_size scan_groups state_size convolution"
                    + " ffn mlp experts active_experts shared_experts shared_ffn expert_ffn expert_rank expert_groups active_groups dense_layers";

    private enum Activation {
        GELU,
        RELU,
        SWIGLU,
        GEGLU
    }

    private enum Norm {
        LAYER,
        RMS
    }

    /** The values of {@code model.mlps}. */
    private enum Feed {
        DENSE,
        EXPERTS,
        NONE
    }

    private ModelFile() {}

    public static Model read(Keys keys) {
        Config config = keys.config().allowing(KEYS.split(" ", -1));
        int layers = (int) config.get("layers").whole(1, MOST_LAYERS);
        int hidden = (int) config.get("hidden").whole(1, 1 << 20);
        Activation mlp = keys.or("mlp", key -> keys.choice(key, Activation.values()), Activation.GELU);
        boolean gated = mlp == Activation.SWIGLU || mlp == Activation.GEGLU;
        int ffn = keys.or("ffn", keys::count, gated ? (8 * hidden / 3 + 255) / 256 * 256 : 4 * hidden);
        boolean biases = keys.flag("biases").orElse(!gated);
        int extraHeads =
                config.find("extra_heads").map(value -> (int) value.whole(0, 8)).orElse(0);
        Mixers mixers =
                new Mixers(keys, hidden, keys.flag("rotary").orElse(gated && keys.orZero("positions") == 0), biases);
        Mlp dense = new Mlp("mlp", hidden, ffn, gated, biases);
        keys.onlyWith(
                "experts",
                "active_experts",
                "shared_experts",
                "shared_ffn",
                "expert_ffn",
                "expert_rank",
                "dense_layers");
        long denseLayers = keys.orZero("experts") == 0
                ? Integer.MAX_VALUE
                : config.find("dense_layers")
                        .map(value -> value.whole(0, layers))
                        .orElse(0L);

        Map<List<Object>, Model.Layer> kinds = new HashMap<>();
        List<Model.Layer> all = new ArrayList<>();
        for (int i = 0; i < layers + extraHeads; i++) {
            // A multi-token head's layer is like the last, but always attends.
            int like = Math.min(i, layers - 1);
            Mixers.Kind own = mixers.kindOf(like, layers);
            boolean attends = i < layers
                    || !EnumSet.of(Mixers.Kind.NONE, Mixers.Kind.MAMBA, Mixers.Kind.LINEAR)
                            .contains(own);
            Mixers.Kind mixer = attends ? own : Mixers.Kind.FULL;
            Feed feed = keys.inTurn("mlps", Feed.values(), like).orElse(i < denseLayers ? Feed.DENSE : Feed.EXPERTS);
            all.add(kinds.computeIfAbsent(
                    List.of(mixer, feed),
                    unseen -> new Model.Layer(Stream.concat(
                                    mixers.blockOf(mixer).stream(),
                                    feed == Feed.NONE
                                            ? Stream.empty()
                                            : Stream.of(feed == Feed.DENSE ? dense : experts(keys, dense)))
                            .toList())));
        }
        if (all.stream().anyMatch(layer -> layer.blocks().isEmpty())) {
            throw config.get("mixers")
                    .problem("a layer has none here and none in model.mlps. Give it one or the other.");
        }
        weightsOf(config);
        contextOf(config);
        return new Model(
                config.find("name").map(Config::text).orElse("transformer"),
                hidden,
                List.copyOf(all),
                (int) config.get("vocab").whole(0, Keys.LARGEST),
                keys.flag("tied_embeddings").orElse(!gated),
                keys.orZero("positions"),
                biases,
                keys.choice("norm", Norm.values())
                        .map(norm -> norm == Norm.LAYER)
                        .orElse(biases),
                extraHeads,
                config.find("streams").map(value -> (int) value.whole(1, 64)).orElse(1),
                keys.flag("final_norm").orElse(true));
    }

    /** The most tokens that the model takes in one sequence, if the file says. */
    public static Optional<Integer> contextOf(Config model) {
        return model.find("context").map(Config::count);
    }

    /** The type of the checkpoint's weights, if the file says. */
    public static Optional<String> weightsOf(Config model) {
        return model.find("weights").map(name -> name.choice("type of weights", WEIGHTS, each -> each));
    }

    private static Block experts(Keys keys, Mlp dense) {
        int count = keys.need("experts");
        long width = keys.count("expert_ffn").orElse((int) dense.width());
        long shared = keys.orZero("shared_ffn") > 0 ? keys.orZero("shared_ffn") : keys.orZero("shared_experts") * width;
        int active = (int) keys.config().get("active_experts").whole(1, count);
        int groups = keys.config()
                .find("expert_groups")
                .map(value -> (int) value.whole(1, 256))
                .orElse(1);
        if (count % groups != 0) {
            throw keys.config().get("expert_groups").problem("this must divide model.experts (" + count + ").");
        }
        int leastGroups = IntMath.divide(active, count / groups, RoundingMode.CEILING);
        return new Experts(
                count,
                active,
                new Mlp(
                        "experts",
                        keys.count("expert_rank").orElse(dense.hidden()),
                        width,
                        dense.gated(),
                        dense.biases()),
                new Mlp("shared experts", dense.hidden(), shared, dense.gated(), false),
                groups,
                keys.config()
                        .find("active_groups")
                        .map(value -> (int) value.whole(leastGroups, groups))
                        .orElse(groups));
    }
}
