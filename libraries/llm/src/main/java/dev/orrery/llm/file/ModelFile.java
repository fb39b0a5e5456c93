package dev.orrery.llm.file;

import dev.orrery.llm.block.Block;
import dev.orrery.llm.block.Experts;
import dev.orrery.llm.block.LatentAttention;
import dev.orrery.llm.block.Mlp;
import dev.orrery.llm.block.Model;
import dev.orrery.llm.block.SelfAttention;
import dev.orrery.model.config.Config;
import java.util.List;
import java.util.stream.IntStream;

/** Reads the {@code model} section of a file. docs/training.md gives the keys. */
public final class ModelFile {
    private static final int MOST_LAYERS = 4096;

    private enum Activation {
        GELU,
        RELU,
        SWIGLU,
        GEGLU
    }

    private ModelFile() {}

    public static Model read(Keys keys) {
        Config config = keys.config()
                .allowing(
                        ("name layers hidden ffn mlp heads kv_heads head_size vocab tied_embeddings positions rotary biases window"
                                        + " extra_heads q_rank kv_rank rope_size value_size experts active_experts"
                                        + " shared_experts expert_ffn dense_layers")
                                .split(" ", -1));
        int layers = (int) config.get("layers").whole(1, MOST_LAYERS);
        int hidden = (int) config.get("hidden").whole(1, 1 << 20);
        int heads = (int) config.get("heads").whole(1, 1 << 12);
        Activation mlp = keys.or("mlp", key -> keys.choice(key, Activation.values()), Activation.GELU);
        boolean gated = mlp == Activation.SWIGLU || mlp == Activation.GEGLU;
        int ffn = keys.or("ffn", keys::count, gated ? (8 * hidden / 3 + 255) / 256 * 256 : 4 * hidden);
        int kvHeads = keys.count("kv_heads").orElse(heads);
        if (heads % kvHeads != 0) {
            throw config.get("kv_heads")
                    .problem(kvHeads + " does not divide model.heads (" + heads + "). "
                            + Nearest.to(kvHeads, heads, value -> heads % value == 0));
        }
        if (hidden % heads != 0 && config.find("head_size").isEmpty()) {
            throw config.get("heads")
                    .problem(heads + " does not divide model.hidden (" + hidden + "). "
                            + Nearest.to(heads, hidden, value -> hidden % value == 0) + " Or give model.head_size.");
        }
        int headSize = keys.count("head_size").orElse(hidden / heads);
        onlyWith(keys, "kv_rank", "q_rank", "rope_size", "value_size");
        boolean rotary = keys.flag("rotary").orElse(gated && keys.orZero("positions") == 0);
        boolean biases = keys.flag("biases").orElse(!gated);
        int extraHeads =
                config.find("extra_heads").map(value -> (int) value.whole(0, 8)).orElse(0);
        Block attention = keys.orZero("kv_rank") == 0
                ? new SelfAttention(hidden, heads, kvHeads, headSize, keys.orZero("window"), rotary, biases)
                : new LatentAttention(
                        hidden,
                        heads,
                        headSize,
                        keys.orZero("rope_size"),
                        keys.count("value_size").orElse(headSize),
                        keys.orZero("q_rank"),
                        keys.orZero("kv_rank"),
                        keys.orZero("window"),
                        rotary);
        Mlp dense = new Mlp("mlp", hidden, ffn, gated, biases);
        onlyWith(keys, "experts", "active_experts", "shared_experts", "expert_ffn", "dense_layers");
        int denseLayers = config.find("dense_layers")
                .map(value -> (int) value.whole(0, layers))
                .orElse(0);
        Model.Layer first = new Model.Layer(List.of(attention, dense));
        Model.Layer later =
                keys.orZero("experts") == 0 ? first : new Model.Layer(List.of(attention, experts(keys, dense)));
        return new Model(
                config.find("name").map(Config::text).orElse("transformer"),
                hidden,
                IntStream.range(0, layers + extraHeads)
                        .mapToObj(layer -> layer < denseLayers ? first : later)
                        .toList(),
                (int) config.get("vocab").whole(0, Keys.LARGEST),
                keys.flag("tied_embeddings").orElse(!gated),
                keys.orZero("positions"),
                biases,
                extraHeads);
    }

    private static Experts experts(Keys keys, Mlp dense) {
        int count = keys.orZero("experts");
        long width = keys.count("expert_ffn").orElse((int) dense.width());
        return new Experts(
                count,
                (int) keys.config().get("active_experts").whole(1, count),
                new Mlp("experts", dense.hidden(), width, dense.gated(), dense.biases()),
                new Mlp("shared experts", dense.hidden(), keys.orZero("shared_experts") * width, dense.gated(), false));
    }

    private static void onlyWith(Keys keys, String needed, String... others) {
        for (String key : others) {
            if (keys.orZero(needed) == 0 && keys.orZero(key) > 0) {
                throw keys.config().get(key).problem("this needs model." + needed + ". Add that, or remove this.");
            }
        }
    }
}
