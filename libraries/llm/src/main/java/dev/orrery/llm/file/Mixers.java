package dev.orrery.llm.file;

import dev.orrery.llm.block.Block;
import dev.orrery.llm.block.CompressedAttention;
import dev.orrery.llm.block.Indexer;
import dev.orrery.llm.block.LatentAttention;
import dev.orrery.llm.block.Mask;
import dev.orrery.llm.block.Recurrence;
import dev.orrery.llm.block.SelfAttention;
import dev.orrery.model.config.Config;
import java.util.Optional;

/** Reads the blocks that mix a model's tokens: its kinds of attention and recurrence. */
final class Mixers {
    /** The values of {@code model.mixers}. */
    enum Kind {
        FULL,
        SLIDING,
        CHUNKED,
        COMPRESSED,
        SPARSE_COMPRESSED,
        LINEAR,
        MAMBA,
        NONE
    }

    private final Keys keys;
    private final int hidden;
    private final int heads;
    private final int kvHeads;
    private final int headSize;
    private final boolean rotary;
    private final boolean biases;

    Mixers(Keys keys, int hidden, boolean rotary, boolean biases) {
        this.keys = keys;
        this.hidden = hidden;
        this.rotary = rotary;
        this.biases = biases;
        Config config = keys.config();
        heads = (int) config.get("heads").whole(1, 1 << 12);
        kvHeads = kvHeads("kv_heads").orElse(heads);
        if (hidden % heads != 0 && config.find("head_size").isEmpty()) {
            throw config.get("heads")
                    .problem(heads + " does not divide model.hidden (" + hidden + "). "
                            + Nearest.to(heads, hidden, value -> hidden % value == 0) + " Or give model.head_size.");
        }
        headSize = keys.count("head_size").orElse(hidden / heads);
        if (keys.orZero("output_rank") == 0) {
            keys.onlyWith("kv_rank", "q_rank", "rope_size", "value_size", "index_topk");
        }
    }

    /** A layer's kind. {@code window_layers} spreads so many sliding layers evenly, the first among them. */
    Kind kindOf(int layer, int layers) {
        long sliding = keys.orZero("window") == 0
                ? 0
                : keys.config()
                        .find("window_layers")
                        .map(count -> count.whole(0, Keys.LARGEST))
                        .orElse((long) layers);
        return keys.inTurn("mixers", Kind.values(), layer)
                .orElse(layer * sliding % layers < sliding ? Kind.SLIDING : Kind.FULL);
    }

    Optional<Block> blockOf(Kind kind) {
        return Optional.ofNullable(
                switch (kind) {
                    case FULL -> attention(Mask.FULL);
                    case SLIDING ->
                        keys.orZero("output_rank") > 0
                                ? compressed(0, false)
                                : attention(new Mask(keys.need("window"), false));
                    case CHUNKED -> attention(new Mask(keys.need("chunk"), true));
                    case COMPRESSED -> compressed(keys.need("compression"), false);
                    case SPARSE_COMPRESSED -> compressed(keys.need("sparse_compression"), true);
                    case LINEAR -> recurrence("linear attention", true);
                    case MAMBA -> recurrence("Mamba", false);
                    case NONE -> null;
                });
    }

    private Block attention(Mask mask) {
        if (keys.orZero("kv_rank") > 0) {
            return new LatentAttention(
                    hidden,
                    heads,
                    headSize,
                    keys.orZero("rope_size"),
                    keys.count("value_size").orElse(headSize),
                    keys.orZero("q_rank"),
                    keys.orZero("kv_rank"),
                    mask,
                    rotary,
                    keys.orZero("index_topk") == 0 ? Optional.empty() : Optional.of(indexer(1, 1)));
        }
        boolean full = mask.reach() == 0;
        return new SelfAttention(
                hidden,
                heads,
                kvHeads("full_kv_heads").filter(own -> full).orElse(kvHeads),
                keys.count("full_head_size").filter(own -> full).orElse(headSize),
                mask,
                rotary,
                biases,
                keys.flag("attention_gate").orElse(false),
                full && keys.flag("full_keys_as_values").orElse(false));
    }

    private Block compressed(int ratio, boolean sparse) {
        if (heads % keys.need("output_groups") != 0) {
            throw keys.config().get("output_groups").problem("this must divide model.heads (" + heads + ").");
        }
        return new CompressedAttention(
                hidden,
                heads,
                headSize,
                keys.need("q_rank"),
                keys.need("output_groups"),
                keys.need("output_rank"),
                keys.need("window"),
                ratio,
                sparse ? Optional.of(indexer(4, ratio)) : Optional.empty());
    }

    private Indexer indexer(int projections, int tokensPerKey) {
        int size = keys.need("index_size");
        return new Indexer(
                hidden,
                keys.orZero("q_rank") > 0 ? keys.orZero("q_rank") : hidden,
                projections * size,
                keys.need("index_heads"),
                size,
                keys.need("index_topk"),
                tokensPerKey);
    }

    private Block recurrence(String name, boolean deltaRule) {
        return new Recurrence(
                name,
                hidden,
                keys.need("scan_heads"),
                keys.need("scan_head_size"),
                keys.need("scan_groups"),
                keys.need("state_size"),
                keys.count("convolution").orElse(4),
                deltaRule);
    }

    private Optional<Integer> kvHeads(String key) {
        Optional<Integer> count = keys.count(key);
        if (count.isPresent() && heads % count.get() != 0) {
            throw keys.config()
                    .get(key)
                    .problem(count.get() + " does not divide model.heads (" + heads + "). "
                            + Nearest.to(count.get(), heads, value -> heads % value == 0));
        }
        return count;
    }
}
