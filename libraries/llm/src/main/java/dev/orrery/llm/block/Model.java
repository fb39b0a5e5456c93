package dev.orrery.llm.block;

import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * A decoder-only language model: an embedding, layers of blocks, and a head.
 *
 * @param layers those that a pipeline shares out, with the multi-token heads' at the end
 * @param vocab 0 leaves out the embedding and the head
 * @param positions learned position embeddings, or 0
 * @param biases whether the linear layers have biases
 * @param layerNorm whether the norms are LayerNorms, which have biases, or RMSNorms
 * @param extraHeads multi-token prediction modules: each is a layer, a projection and another use of the head
 * @param streams copies of the residual stream, which hyper-connections mix round each block; usually 1
 * @param finalNorm whether the norm before the head has weights, which in Calculon's models it has not
 */
public record Model(
        String name,
        int hidden,
        List<Layer> layers,
        int vocab,
        boolean tied,
        int positions,
        boolean biases,
        boolean layerNorm,
        int extraHeads,
        int streams,
        boolean finalNorm) {
    /** Each block has a norm before it and a residual connection round it. */
    public record Layer(List<Block> blocks) {
        boolean hasExperts() {
            return blocks.stream().anyMatch(Experts.class::isInstance);
        }
    }

    /** Each distinct block once. */
    public List<Block> blocks() {
        return layers.stream()
                .distinct()
                .flatMap(layer -> layer.blocks().stream())
                .distinct()
                .toList();
    }

    /** The first mixture of experts. */
    public Optional<Experts> experts() {
        for (Layer layer : layers) {
            for (Block block : layer.blocks()) {
                if (block instanceof Experts experts) {
                    return Optional.of(experts);
                }
            }
        }
        return Optional.empty();
    }

    public double parameters() {
        return sum(Block::weights) + sum(Block::vectors) + outerWeights() + unmultiplied();
    }

    public double activeParameters() {
        return sum(Block::activeWeights) + sum(Block::activeVectors) + outerWeights() + unmultiplied();
    }

    public double weightFlopsPerToken() {
        return 6 * (sum(Block::activeWeights) + outerWeights() + (double) extraHeads * vocab * hidden);
    }

    /** Forward and backward. */
    public double flopsPerToken(long sequence) {
        return weightFlopsPerToken() + 3 * sum(block -> block.mixingFlops(sequence));
    }

    /** What hyper-connections work out for each token and block: how to read the streams, to write them and to mix them. */
    int mixes() {
        return streams == 1 ? 0 : (2 + streams) * streams;
    }

    private double outerWeights() {
        return (2.0 * extraHeads * hidden + vocab) * hidden;
    }

    /** Tables that are looked up, and the norms and mixes between the blocks. */
    private double unmultiplied() {
        double norm = (layerNorm ? 2.0 : 1.0) * hidden;
        return ((tied ? 0.0 : vocab) + positions) * hidden
                + sum(block -> norm + (double) streams * hidden * mixes())
                + (finalNorm ? norm : 0);
    }

    /** Over the blocks of all layers. */
    public double sum(ToDoubleFunction<Block> figure) {
        return layers.stream()
                .flatMap(layer -> layer.blocks().stream())
                .mapToDouble(figure)
                .sum();
    }
}
