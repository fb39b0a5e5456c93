package dev.orrery.graph.training;

import dev.orrery.model.config.Config;

/**
 * The shape of a decoder-only transformer.
 *
 * @param gated whether the MLP is gated
 * @param rotary whether queries and keys are rotated by their positions
 * @param biases whether linear layers and norms have biases, as GPT's do
 * @param vocab 0 leaves out the embedding and the head
 * @param positions learned position embeddings, or 0
 * @param window the keys that a query sees at most, or 0 for all
 * @param extraHeads multi-token prediction modules: each is a layer, a projection and another use of the head
 */
record Transformer(
        String name,
        int layers,
        int hidden,
        int ffn,
        boolean gated,
        boolean rotary,
        boolean biases,
        int heads,
        int kvHeads,
        int headSize,
        int vocab,
        boolean tied,
        int positions,
        int window,
        int extraHeads,
        Latent latent,
        Experts experts) {
    private static final int MOST_LAYERS = 4096;

    private enum Mlp {
        GELU,
        RELU,
        SWIGLU,
        GEGLU
    }

    /** Latent attention; a {@code kvRank} of 0 means ordinary attention. */
    record Latent(int qRank, int kvRank, int ropeSize, int valueSize) {}

    /** A {@code count} of 0 means a dense model. The dense layers come first. */
    record Experts(int count, int active, int shared, int ffn, int denseLayers) {}

    static Transformer read(Keys keys) {
        Config config = keys.config()
                .allowing(
                        ("name layers hidden ffn mlp heads kv_heads head_size vocab tied_embeddings positions rotary biases window"
                                        + " extra_heads q_rank kv_rank rope_size value_size experts active_experts"
                                        + " shared_experts expert_ffn dense_layers")
                                .split(" ", -1));
        int layers = (int) config.get("layers").whole(1, MOST_LAYERS);
        int hidden = (int) config.get("hidden").whole(1, 1 << 20);
        int heads = (int) config.get("heads").whole(1, 1 << 12);
        Mlp mlp = keys.or("mlp", key -> keys.choice(key, Mlp.values()), Mlp.GELU);
        boolean gated = mlp == Mlp.SWIGLU || mlp == Mlp.GEGLU;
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
        return new Transformer(
                config.find("name").map(Config::text).orElse("transformer"),
                layers,
                hidden,
                ffn,
                gated,
                keys.flag("rotary").orElse(gated && keys.orZero("positions") == 0),
                keys.flag("biases").orElse(!gated),
                heads,
                kvHeads,
                headSize,
                (int) config.get("vocab").whole(0, Keys.LARGEST),
                keys.flag("tied_embeddings").orElse(!gated),
                keys.orZero("positions"),
                keys.orZero("window"),
                config.find("extra_heads").map(value -> (int) value.whole(0, 8)).orElse(0),
                new Latent(
                        keys.orZero("q_rank"),
                        keys.orZero("kv_rank"),
                        keys.orZero("rope_size"),
                        keys.count("value_size").orElse(headSize)),
                experts(keys, layers, ffn));
    }

    boolean isLatent() {
        return latent.kvRank() > 0;
    }

    boolean hasExperts() {
        return experts.count() > 0;
    }

    /** The layers that a pipeline shares out. */
    int allLayers() {
        return layers + extraHeads;
    }

    int denseLayers() {
        return hasExperts() ? experts.denseLayers() : allLayers();
    }

    int keySize() {
        return headSize + latent.ropeSize();
    }

    double parameters() {
        return weights(experts.count()) + unmultiplied();
    }

    double activeParameters() {
        return weights(experts.active()) + unmultiplied();
    }

    double weightFlopsPerToken() {
        return 6 * (weights(experts.active()) + (double) extraHeads * vocab * hidden);
    }

    /** As PaLM's and Megatron's reports count it: with no credit for the causal mask. */
    double flopsPerToken(int sequence) {
        double keys = window == 0 ? sequence : Math.min(sequence, 2.0 * window);
        return weightFlopsPerToken() + 6.0 * allLayers() * heads * (keySize() + latent.valueSize()) * keys;
    }

    /** The matrices, with so many routed experts in a layer. */
    private double weights(int routed) {
        double h = hidden;
        double queries = (double) heads * keySize();
        double attention = (latent.qRank() > 0 ? latent.qRank() * (h + queries) : h * queries)
                + h * heads * latent.valueSize()
                + (isLatent()
                        ? h * (latent.kvRank() + latent.ropeSize())
                                + (double) latent.kvRank() * heads * (headSize + latent.valueSize())
                        : 2 * h * kvHeads * headSize);
        double perWidth = (gated ? 3 : 2) * h;
        double mixture = h * experts.count() + perWidth * experts.ffn() * (routed + experts.shared());
        return allLayers() * attention
                + denseLayers() * perWidth * ffn
                + (allLayers() - denseLayers()) * mixture
                + extraHeads * 2 * h * h
                + h * vocab;
    }

    /** Tables that are looked up, norms and biases. */
    private double unmultiplied() {
        double h = hidden;
        double offsets = biases ? 4 * h + (gated ? 2.0 : 1) * ffn + (heads + 2.0 * kvHeads) * headSize : 0;
        return (tied ? 0 : h * vocab)
                + h * positions
                + allLayers() * (2 * h + offsets + latent.qRank() + latent.kvRank())
                + (biases ? 2 * h : h);
    }

    private static Experts experts(Keys keys, int layers, int ffn) {
        onlyWith(keys, "experts", "active_experts", "shared_experts", "expert_ffn", "dense_layers");
        int count = keys.orZero("experts");
        if (count == 0) {
            return new Experts(0, 0, 0, 0, 0);
        }
        return new Experts(
                count,
                (int) keys.config().get("active_experts").whole(1, count),
                keys.orZero("shared_experts"),
                keys.count("expert_ffn").orElse(ffn),
                keys.config()
                        .find("dense_layers")
                        .map(value -> (int) value.whole(0, layers))
                        .orElse(0));
    }

    private static void onlyWith(Keys keys, String needed, String... others) {
        for (String key : others) {
            if (keys.orZero(needed) == 0 && keys.orZero(key) > 0) {
                throw keys.config().get(key).problem("this needs model." + needed + ". Add that, or remove this.");
            }
        }
    }
}
