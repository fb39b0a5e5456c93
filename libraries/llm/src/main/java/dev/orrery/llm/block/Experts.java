package dev.orrery.llm.block;

import dev.orrery.llm.work.Axis;
import dev.orrery.llm.work.Degrees;
import dev.orrery.llm.work.Execution;
import dev.orrery.llm.work.Part;
import dev.orrery.llm.work.Work;
import dev.orrery.model.kernel.Gemm;
import dev.orrery.model.workload.Opcode;
import java.util.Optional;

/**
 * A mixture of experts (MoE): each token meets some of {@code count} routed MLPs, and a shared one.
 *
 * @param shared of width 0 if there is none
 */
public record Experts(int count, int active, Mlp expert, Mlp shared) implements Block {
    @Override
    public double weights() {
        return activeWeights() + (count - active) * expert.weights();
    }

    @Override
    public double activeWeights() {
        return (double) expert.hidden() * count + active * expert.weights() + shared.weights();
    }

    @Override
    public double vectors() {
        return count * expert.vectors();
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

        how.wideLinears().whole(part, "router", hidden, count);
        part.pointwise("routing", (double) how.ownTokens() * count, 24, 24, 4);
        part.pointwise("permute", sent + stream, element, element, 0);
        exchange(part, Opcode.ALL_TO_ALL, Opcode.ALL_TO_ALL, Axis.EXPERT, exchanged);
        exchange(part, Opcode.ALL_GATHER, Opcode.REDUCE_SCATTER, Axis.EXPERT_TENSOR, held * element);
        if (resorts) {
            part.pointwise("permute", held, 2 * element, 2 * element, 0);
        }
        how.linears().experts(part, "experts up", new Gemm(rows, expert.gated() ? 2 * share : share, hidden, local));
        expert.activate(part, how, (double) rows * (double) local * (double) share);
        how.linears().experts(part, "experts down", new Gemm(rows, hidden, share, local));
        if (resorts) {
            part.pointwise("permute", held, 2 * element, 2 * element, 0);
        }
        exchange(part, Opcode.REDUCE_SCATTER, Opcode.ALL_GATHER, Axis.EXPERT_TENSOR, held * element);
        exchange(part, Opcode.ALL_TO_ALL, Opcode.ALL_TO_ALL, Axis.EXPERT, exchanged);
        part.pointwise("permute", sent + stream, element, element, 0);
        part.needs(2 * held * element);
        if (shared.width() > 0) {
            shared.addTo(part, how);
        }
    }

    private static void exchange(Part part, Opcode forward, Opcode backward, Axis axis, double bytes) {
        part.forward.then(new Work.Collective("tokens", forward, axis, bytes));
        part.undo().then(new Work.Collective("tokens backward", backward, axis, bytes));
    }
}
