package dev.orrery.llm.block;

import dev.orrery.llm.work.Axis;
import dev.orrery.llm.work.Execution;
import dev.orrery.llm.work.Part;
import dev.orrery.llm.work.Work;
import dev.orrery.model.workload.Opcode;
import java.util.Optional;

/**
 * Causal attention with grouped queries.
 *
 * @param window the keys that a query sees at most, or 0 for all
 */
public record SelfAttention(
        int hidden, int heads, int kvHeads, int headSize, int window, boolean rotary, boolean biases) implements Block {
    @Override
    public double weights() {
        return (double) hidden * (double) (qkvWidth() + (long) heads * headSize);
    }

    @Override
    public double vectors() {
        return biases ? (double) qkvWidth() + hidden : 0;
    }

    @Override
    public double mixingFlops(long sequence) {
        return 4.0 * heads * headSize * AttentionCore.countedKeys(sequence, window);
    }

    @Override
    public long cachedValues() {
        return 2L * kvHeads * headSize;
    }

    @Override
    public Optional<String> refusal(long tensor) {
        if (heads % tensor != 0) {
            return Optional.of("divide model.heads (" + heads + ")");
        }
        return kvHeads % tensor == 0 || tensor % kvHeads == 0
                ? Optional.empty()
                : Optional.of("be a divisor or a multiple of model.kv_heads (" + kvHeads + ")");
    }

    @Override
    public void addTo(Part part, Execution how) {
        int tensor = how.degrees().tensor();
        how.linears().columns(part, "qkv", hidden, (qkvWidth() + tensor - 1) / tensor);
        if (tensor > kvHeads) {
            // A head's keys and values are then cut over several ranks, and Megatron-Core gathers the whole result.
            double bytes = (double) how.tokens() * (double) qkvWidth() * how.element();
            part.forward.then(new Work.Collective("activations", Opcode.ALL_GATHER, Axis.TENSOR, bytes));
            part.undo().then(new Work.Collective("activations", Opcode.REDUCE_SCATTER, Axis.TENSOR, bytes));
            part.needs(bytes);
        }
        AttentionCore core =
                new AttentionCore(how, heads / tensor, Math.max(1, kvHeads / tensor), headSize, headSize, window);
        if (rotary) {
            core.rotate(part, false);
        }
        core.addTo(part, hidden);
    }

    private long qkvWidth() {
        return (heads + 2L * kvHeads) * headSize;
    }
}
