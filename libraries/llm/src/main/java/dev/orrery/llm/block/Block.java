package dev.orrery.llm.block;

import dev.orrery.llm.work.Execution;
import dev.orrery.llm.work.Part;
import java.util.Optional;

/** What stands between a norm and a residual connection: attention, a recurrence, an MLP or a mixture of experts. */
public interface Block {
    /** The parameters in its matrices. */
    double weights();

    /** Those that one token meets. */
    default double activeWeights() {
        return weights();
    }

    /** Its other parameters: inner norms and biases. */
    double vectors();

    /** Those that one token meets. */
    default double activeVectors() {
        return vectors();
    }

    /** A token's forward flops beyond its weights, as PaLM's and Megatron's reports count them: with no credit for the causal mask. */
    default double mixingFlops(long sequence) {
        return 0;
    }

    /** The values that it caches for each token. */
    default double cachedValues() {
        return 0;
    }

    /** Those of them that it keeps however long the context grows. */
    default double lastingValues() {
        return cachedValues();
    }

    /** The tokens for which it keeps the values that do not last. */
    default long windowTokens() {
        return 0;
    }

    /** The share of its cache and its state that each of so many tensor ranks holds. */
    default double cacheShare(int tensor) {
        return 1;
    }

    /** The values that it carries for each sequence, whatever its length. */
    default double stateValues() {
        return 0;
    }

    /** Whether no measurement checks its kernels. */
    default boolean isUnchecked() {
        return false;
    }

    /** Its kind and sizes, for people. */
    String describe();

    /** The rule that a tensor-parallel size breaks, if any, such as "divide model.heads (64)". */
    Optional<String> refusal(long tensor);

    /** Adds a rank's parameters, saved tensors, and forward and backward work. */
    void addTo(Part part, Execution how);
}
