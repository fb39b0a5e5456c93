package dev.orrery.llm.block;

import com.google.common.math.BigIntegerMath;
import dev.orrery.llm.work.Degrees;
import dev.orrery.llm.work.Direction;
import dev.orrery.llm.work.Execution;
import dev.orrery.llm.work.Operator;
import dev.orrery.llm.work.Part;
import dev.orrery.llm.work.Recompute;
import dev.orrery.llm.work.Software;
import dev.orrery.model.kernel.Gemm;
import java.util.Optional;

/**
 * A mixture of experts (MoE): each token meets some of {@code count} routed MLPs, and a shared one.
 *
 * @param expert narrower than the model where tokens are projected down before they travel
 * @param shared of width 0 if there is none
 * @param groups into which the experts fall, of which a token picks {@code activeGroups} first; usually 1
 */
public record Experts(int count, int active, Mlp expert, Mlp shared, int groups, int activeGroups) implements Block {
    /** The small operators that score, choose, normalise and count the experts, and that keep the balancing loss. */
    private static final int ROUTING_OPERATORS = 12;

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
    public double activeVectors() {
        return active * expert.vectors();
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

    /** Tokens are routed, sent to their experts, sorted by expert and multiplied; and then they go back the same way. */
    @Override
    public void addTo(Part part, Execution how) {
        Degrees degrees = how.degrees();
        long hidden = expert.hidden();
        double busiest = how.load().busiest(how.ownTokens(), active, count, degrees.expert());
        double held = (double) how.ownTokens() * active * degrees.expertTensor() * busiest;
        long local = count / degrees.expert();
        long rows = (long) Math.ceil(held / (double) local);
        long share = expert.width() / degrees.expertTensor();
        how.wideLinears().whole(part, "router", shared.hidden(), count);
        if (isLatent()) {
            how.linears().whole(part, "experts' input", shared.hidden(), hidden);
        }
        double scores = (double) how.ownTokens() * count;
        part.pointwise("routing", scores, 24, 24, 4);
        if (how.served().isPresent()) {
            new ServedExperts(this, how).addTo(part);
            return;
        }
        part.launches(ROUTING_OPERATORS, ROUTING_OPERATORS);

        // With tensor parallelism the shared experts have collectives of their own, which must keep their order.
        boolean hides = how.has(Software.Feature.OVERLAP_SHARED_EXPERTS) && degrees.tensor() == 1;
        Part beside = new Part("shared experts", how.with(Recompute.NONE));
        if (shared.width() > 0 && hides) {
            shared.addTo(beside, how.with(Recompute.NONE));
            part.absorb(beside);
        }
        Dispatch dispatch = new Dispatch(this, how, busiest);
        part.routed(true);
        dispatch.send(part, beside.steps(Direction.FORWARD));
        part.begin(Operator.MLP_UP);
        how.linears().experts(part, "experts up", new Gemm(rows, expert.gated() ? 2 * share : share, hidden, local));
        expert.activate(part, how, (double) rows * (double) local * (double) share);
        how.linears().experts(part, "experts down", new Gemm(rows, hidden, share, local));
        addBiases(part, how, (double) rows * (double) local * (double) hidden, local);
        dispatch.combine(part, beside.steps(Direction.BACKWARD));
        part.routed(false);
        part.needs(2 * held * (double) hidden * how.element());
        if (isLatent()) {
            how.linears().whole(part, "experts' output", hidden, shared.hidden());
        }
        if (shared.width() > 0 && !hides) {
            shared.addTo(part, how);
        }
    }

    /**
     * A row's bias is weighed by its routing score, so it cannot join the GEMM. Eager code multiplies and adds for one
     * expert at a time, in the scores' fp32, and then joins the pieces and narrows them.
     */
    private void addBiases(Part part, Execution how, double elements, long local) {
        if (expert.biases() && !how.has(Software.Feature.FUSE_EXPERTS) && !how.has(Software.Feature.COMPILE)) {
            part.pointwise("experts' biases", elements, 24 + 2 * how.element(), 32 + 4 * how.element(), 0);
            part.launches(2.0 * (double) local, 2.0 * (double) local);
        }
    }

    /** How many of so many equal shares of the experts one token meets, on average. */
    double sharesMet(int shares) {
        int spanned = Math.max(1, groups / shares);
        double open = (double) count / groups * activeGroups;
        double missed = 0;
        for (int picked = 0; picked <= Math.min(spanned, activeGroups); picked++) {
            double chance =
                    ways(spanned, picked) * ways(groups - spanned, activeGroups - picked) / ways(groups, activeGroups);
            for (int i = 0; i < active; i++) {
                chance *= Math.max(0, 1 - (double) picked * count / Math.max(groups, shares) / (open - i));
            }
            missed += chance;
        }
        return shares * (1 - missed);
    }

    private static double ways(int all, int chosen) {
        return chosen > all ? 0 : BigIntegerMath.binomial(all, chosen).doubleValue();
    }

    boolean isLatent() {
        return expert.hidden() != shared.hidden();
    }
}
