package dev.orrery.graph.training;

import dev.orrery.graph.training.Layout.Sharding;
import dev.orrery.model.workload.Opcode;
import java.util.List;

/** Data parallelism: what the replicas exchange, how often, and each one's share of the optimizer's work. */
record Replicas(Recipe recipe, Layout layout) {
    /** Parameters on one rank, before any sharding. */
    record Held(double common, double expert) {
        static Held of(List<Stages.Run> runs) {
            double common = 0;
            double expert = 0;
            for (Stages.Run run : runs) {
                common += run.part().parameters * run.count();
                expert += run.part().expertParameters * run.count();
            }
            return new Held(common, expert);
        }

        double all() {
            return common + expert;
        }
    }

    boolean overlaps() {
        return recipe.has(Software.Feature.OVERLAP_DATA);
    }

    /** Whether weights are gathered for every forward pass, and not once a step. */
    boolean regathers() {
        return layout.sharding() == Sharding.FULL
                || (layout.sharding() == Sharding.GRADIENTS && recipe.has(Software.Feature.FLAT_PARAMETERS));
    }

    /** Transformer Engine gathers fp8 weights as they are, except from flat buffers. */
    double weightBytes() {
        return (recipe.has(Software.Feature.FLAT_PARAMETERS) ? recipe.activationType() : recipe.dtype()).bytes();
    }

    double shard(Held held) {
        return held.common() / Axis.DATA.size(layout.degrees())
                + held.expert() / Axis.EXPERT_DATA.size(layout.degrees());
    }

    /** The parameters that a rank updates. */
    double updated(Held held) {
        return layout.sharding() == Sharding.NONE ? held.all() : shard(held);
    }

    List<Work> gather(Held held) {
        return layout.sharding() == Sharding.NONE
                ? List.of()
                : exchange("weights", Opcode.ALL_GATHER, held, weightBytes());
    }

    List<Work> reduce(Held held) {
        Opcode opcode = layout.sharding() == Sharding.NONE ? Opcode.ALL_REDUCE : Opcode.REDUCE_SCATTER;
        return exchange("gradients", opcode, held, recipe.gradientType().bytes());
    }

    /** Widens, scales and measures the gradients, and clears the buffer. */
    Work clip(Held held) {
        double gradient = recipe.gradientType().bytes();
        double buffer = layout.sharding().splitsGradients() ? shard(held) : held.all();
        return Work.streaming(
                "gradient norm", updated(held) * ((gradient < 4 ? gradient + 4 : 0) + 12) + buffer * gradient);
    }

    /** Reads the gradient, rewrites the master copy and the moments, and copies the weights out. */
    Work update(Held held) {
        double copy = recipe.dtype().bytes() < 4 ? 4 + weightBytes() : 0;
        double transposes = Recipe.isQuantised(recipe.dtype()) && !regathers()
                ? 2 * recipe.dtype().bytes() * held.all()
                : 0;
        return Work.streaming("optimizer", updated(held) * (12 + 8 * recipe.optimizer().moments + copy) + transposes);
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
