package dev.orrery.llm.layout;

import dev.orrery.llm.work.Axis;
import dev.orrery.llm.work.Pass;
import dev.orrery.llm.work.Sharding;
import dev.orrery.llm.work.Software;
import dev.orrery.llm.work.Work;
import dev.orrery.model.workload.Opcode;
import java.util.List;

/** Data parallelism: what the replicas exchange, how often, and each one's share of the optimizer's work. */
public record Replicas(Recipe recipe, Layout layout) {
    /** Parameters on one rank, before any sharding. */
    public record Held(double common, double expert) {
        public static Held of(List<Stages.Run> runs) {
            double common = 0;
            double expert = 0;
            for (Stages.Run run : runs) {
                common += run.part().parameters * run.count();
                expert += run.part().expertParameters * run.count();
            }
            return new Held(common, expert);
        }

        public double all() {
            return common + expert;
        }
    }

    public boolean overlaps() {
        return recipe.has(Software.Feature.OVERLAP_DATA);
    }

    /** Whether weights are gathered for every forward pass, and not once a step. */
    public boolean regathers() {
        return layout.sharding() == Sharding.FULL
                || (layout.sharding() == Sharding.GRADIENTS && recipe.has(Software.Feature.FLAT_PARAMETERS));
    }

    /** Transformer Engine gathers fp8 weights as they are, except from flat buffers. */
    public double weightBytes() {
        return (recipe.has(Software.Feature.FLAT_PARAMETERS) ? recipe.activationType() : recipe.dtype()).bytes();
    }

    public double shard(Held held) {
        return held.common() / Axis.DATA.size(layout.degrees())
                + held.expert() / Axis.EXPERT_DATA.size(layout.degrees());
    }

    /** The parameters that a rank updates. */
    public double updated(Held held) {
        return layout.sharding() == Sharding.NONE ? held.all() : shard(held);
    }

    public List<Work> gather(Held held) {
        return layout.sharding() == Sharding.NONE
                ? List.of()
                : exchange("weights", Opcode.ALL_GATHER, held, weightBytes());
    }

    public List<Work> reduce(Held held) {
        Opcode opcode = layout.sharding() == Sharding.NONE ? Opcode.ALL_REDUCE : Opcode.REDUCE_SCATTER;
        return exchange("gradients", opcode, held, recipe.gradientType().bytes());
    }

    /** Widens, scales and measures the gradients, and clears the buffer. */
    public Work clip(Held held) {
        double gradient = recipe.gradientType().bytes();
        double buffer = layout.sharding().splitsGradients() ? shard(held) : held.all();
        return Work.pointwise(
                "gradient norm", updated(held) * ((gradient < 4 ? gradient + 4 : 0) + 12) + buffer * gradient);
    }

    /** Reads the gradient, rewrites the master copy and the moments, and copies the weights out. */
    public Work update(Held held) {
        double copy = recipe.dtype().bytes() < 4 ? 4 + weightBytes() : 0;
        double transposes = recipe.dtype().isQuantised() && !regathers()
                ? 2 * recipe.dtype().bytes() * held.all()
                : 0;
        return Work.pointwise("optimizer", updated(held) * (12 + 8 * recipe.optimizer().moments + copy) + transposes);
    }

    private List<Work> exchange(String name, Opcode opcode, Held held, double bytes) {
        List<List<Work>> steps = new Pass(layout.degrees())
                .then(
                        new Work.Collective(name, opcode, Axis.DATA, held.common() * bytes),
                        new Work.Collective("experts' " + name, opcode, Axis.EXPERT_DATA, held.expert() * bytes))
                .steps;
        return steps.isEmpty() ? List.of() : steps.get(0);
    }
}
