package dev.orrery.llm.block;

import dev.orrery.llm.work.Axis;
import dev.orrery.llm.work.Degrees;
import dev.orrery.llm.work.Execution;
import dev.orrery.llm.work.Part;
import dev.orrery.model.kernel.Gemm;
import dev.orrery.model.workload.Opcode;
import java.util.Optional;

/**
 * A mixture of experts (MoE): each token meets some of {@code count} routed MLPs, and a shared one.
 *
 * @param expert narrower than the model where tokens are projected down before they travel
 * @param shared of width 0 if there is none
 */
public record Experts(int count, int active, Mlp expert, Mlp shared) implements Block {
    @Override
    public double weights() {
        return activeWeights() + (count - active) * expert.weights();
    }

    @Override
    public double activeWeights() {
        return (double) shared.hidden() * (count + (isLatent() ? 2.0 * expert.hidden() : 0))
                + active * expert.weights()
                + shared.weights();
    }

    @Override
    public double vectors() {
        return count * expert.vectors();
    }

    @Override
    public String describe() {
        return "MoE (" + active + " of " + count + " experts of " + expert.width()
                + (shared.width() > 0 ? ", and a shared " + shared.width() : "") + ")";
    }

    @Override
    public Optional<String> refusal(long tensor) {
        return shared.refusal(tensor);
    }

    /** Tokens are sorted by rank, exchanged, sorted by expert and multiplied; and then they go back the same way. */
    @Override
    public void addTo(Part part, Execution how) {
        Degrees degrees = how.degrees();
        long hidden = expert.hidden();
        double element = how.element();
        double stream = (double) how.ownTokens() * (double) hidden;
        double sent = stream * active;
        double held = sent * degrees.expertTensor() * how.imbalance();
        long local = count / degrees.expert();
        long rows = (long) Math.ceil(held / (double) (hidden * local));
        long share = expert.width() / degrees.expertTensor();
        boolean resorts = local > 1 && degrees.expert() * degrees.expertTensor() > 1;
        double exchanged = sent * element * how.imbalance();

        how.wideLinears().whole(part, "router", shared.hidden(), count);
        if (isLatent()) {
            how.linears().whole(part, "experts' input", shared.hidden(), hidden);
        }
        part.pointwise("routing", (double) how.ownTokens() * count, 24, 24, 4);
        part.pointwise("permute", sent + stream, element, element, 0);
        part.exchange("tokens", Opcode.ALL_TO_ALL, Opcode.ALL_TO_ALL, Axis.EXPERT, exchanged);
        part.exchange("tokens", Opcode.ALL_GATHER, Opcode.REDUCE_SCATTER, Axis.EXPERT_TENSOR, held * element);
        if (resorts) {
            part.pointwise("permute", held, 2 * element, 2 * element, 0);
        }
        how.linears().experts(part, "experts up", new Gemm(rows, expert.gated() ? 2 * share : share, hidden, local));
        expert.activate(part, how, (double) rows * (double) local * (double) share);
        how.linears().experts(part, "experts down", new Gemm(rows, hidden, share, local));
        if (resorts) {
            part.pointwise("permute", held, 2 * element, 2 * element, 0);
        }
        part.exchange("tokens", Opcode.REDUCE_SCATTER, Opcode.ALL_GATHER, Axis.EXPERT_TENSOR, held * element);
        part.exchange("tokens", Opcode.ALL_TO_ALL, Opcode.ALL_TO_ALL, Axis.EXPERT, exchanged);
        part.pointwise("permute", sent + stream, element, element, 0);
        part.needs(2 * held * element);
        if (isLatent()) {
            how.linears().whole(part, "experts' output", hidden, shared.hidden());
        }
        if (shared.width() > 0) {
            shared.addTo(part, how);
        }
    }

    private boolean isLatent() {
        return expert.hidden() != shared.hidden();
    }
}
