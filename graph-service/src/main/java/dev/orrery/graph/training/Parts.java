package dev.orrery.graph.training;

import static dev.orrery.graph.training.Software.Feature.FUSE_LOSS;
import static dev.orrery.graph.training.Software.Feature.FUSE_POINTWISE;
import static dev.orrery.graph.training.Software.Feature.PAD_VOCAB;

import dev.orrery.model.workload.Gemm;
import dev.orrery.model.workload.Opcode;

/** Builds the kinds of {@link Part}. A pointwise kernel's cost is the tensors that it reads and writes. */
final class Parts {
    private static final int VOCAB_MULTIPLE = 128;

    private final Recipe recipe;
    private final Transformer model;
    private final Layout layout;
    private final Degrees degrees;
    private final Linears linears;
    private final double element;

    Parts(Recipe recipe, Layout layout) {
        this.recipe = recipe;
        this.layout = layout;
        model = recipe.model();
        degrees = layout.degrees();
        linears = new Linears(recipe, layout, recipe.dtype(), true);
        element = recipe.activationType().bytes();
    }

    Part layer(boolean mixture) {
        Part part = new Part(mixture ? "expert layer" : "layer", degrees);
        Part.Mark mark = part.mark();
        norm(part);
        new Attention(recipe, layout, linears).addTo(part);
        residual(part);
        norm(part);
        if (mixture) {
            mixture(part);
        } else {
            mlp(part, "mlp", model.ffn());
        }
        residual(part);
        if (layout.recompute() == Layout.Recompute.FULL) {
            part.recomputeSince(mark, stream() * element);
        }
        return part;
    }

    Part embedding() {
        Part part = new Part("embedding", degrees);
        double elements = (double) linears.tokens() * model.hidden();
        part.parameters = table() + (double) model.positions() * model.hidden();
        part.forward
                .then(Work.streaming("embedding", 2 * elements * element))
                .then(new Work.Collective(
                        "activations",
                        layout.sequenceParallel() ? Opcode.REDUCE_SCATTER : Opcode.ALL_REDUCE,
                        Axis.TENSOR,
                        elements * element));
        // The gradient is written as a whole table, and then added to the sum.
        double table = table() * 2 * (element + recipe.gradientType().bytes());
        part.undo()
                .then(new Work.Collective(
                        "activations",
                        Opcode.ALL_GATHER,
                        Axis.TENSOR,
                        layout.sequenceParallel() ? elements * element : 0))
                .then(Work.streaming("embedding backward", 2 * elements * element + table));
        return part;
    }

    Part head() {
        Part part = new Part("head", degrees);
        Linears wide = new Linears(recipe, layout, recipe.activationType(), false);
        double logits = (double) linears.tokens() * (double) vocab();
        for (int use = 0; use <= model.extraHeads(); use++) {
            if (use > 0) {
                linears.whole(part, "extra head", 2L * model.hidden(), model.hidden());
            }
            norm(part);
            wide.columns(part, "logits", model.hidden(), vocab());
            if (recipe.has(FUSE_LOSS)) {
                part.pointwise("loss", logits, 2 * element, 2 * element, element);
            } else {
                // In fp32: a copy, the largest, a subtraction, exp, a sum and a division; then a product and a copy.
                part.pointwise("loss", logits, element + 36, 12 + element, 4);
            }
            part.forward.then(
                    new Work.Collective("loss", Opcode.ALL_REDUCE, Axis.TENSOR, 12.0 * (double) linears.tokens()));
        }
        part.needs(logits * element);
        part.parameters -= table() * (model.extraHeads() + (model.tied() && degrees.pipeline() == 1 ? 1 : 0));
        return part;
    }

    /** A rank's share of the embedding's parameters. */
    double table() {
        return (double) vocab() * model.hidden();
    }

    /** What one stage hands the next. Each tensor rank sends its own share. */
    double boundaryBytes() {
        return (double) linears.tokens() * model.hidden() * element / degrees.tensor();
    }

    private long vocab() {
        long multiple = recipe.has(PAD_VOCAB) ? VOCAB_MULTIPLE : 1;
        return (model.vocab() + multiple * degrees.tensor() - 1) / (multiple * degrees.tensor()) * multiple;
    }

    /** The elements of the residual stream. */
    private double stream() {
        return (double) linears.ownTokens() * model.hidden();
    }

    /** Backward, the input and the gradient are read twice: once for the input's gradient and once for the weight's. */
    private void norm(Part part) {
        part.pointwise("norm", stream(), 2 * element, 5 * element, element);
        part.parameters += model.hidden();
    }

    private void residual(Part part) {
        double mask = recipe.dropout() ? 1 : 0;
        double dropout = mask * (2 * element + 1);
        double bias = model.biases() ? element : 0;
        double forward = 3 * element + (recipe.has(FUSE_POINTWISE) ? mask : dropout);
        part.pointwise("residual", stream(), forward, 3 * element + dropout + bias, mask);
    }

    private void mlp(Part part, String name, long width) {
        long share = width / degrees.tensor();
        linears.columns(part, name + " up", model.hidden(), model.gated() ? 2 * share : share);
        activation(part, (double) linears.tokens() * (double) share);
        linears.rows(part, name + " down", share, model.hidden());
    }

    private void activation(Part part, double elements) {
        if (!model.gated()) {
            part.pointwise("activation", elements, 2 * element, 4 * element, element);
        } else if (recipe.has(FUSE_POINTWISE)) {
            part.pointwise("activation", elements, 3 * element, 5 * element, 2 * element);
        } else {
            part.pointwise("activation", elements, 5 * element, 9 * element, 3 * element);
        }
        part.needs(2 * elements * element);
    }

    /** Tokens are sorted by rank, exchanged, sorted by expert and multiplied; and then they go back the same way. */
    private void mixture(Part part) {
        Transformer.Experts experts = model.experts();
        long hidden = model.hidden();
        double sent = stream() * experts.active();
        double held = sent * degrees.expertTensor() * recipe.imbalance();
        long local = experts.count() / degrees.expert();
        long rows = (long) Math.ceil(held / (double) (hidden * local));
        long share = experts.ffn() / degrees.expertTensor();
        boolean resorts = local > 1 && degrees.expert() * degrees.expertTensor() > 1;
        double exchanged = sent * element * recipe.imbalance();

        new Linears(recipe, layout, recipe.activationType(), false).whole(part, "router", hidden, experts.count());
        part.pointwise("routing", (double) linears.ownTokens() * experts.count(), 24, 24, 4);
        part.pointwise("permute", sent + stream(), element, element, 0);
        exchange(part, Opcode.ALL_TO_ALL, Opcode.ALL_TO_ALL, Axis.EXPERT, exchanged);
        exchange(part, Opcode.ALL_GATHER, Opcode.REDUCE_SCATTER, Axis.EXPERT_TENSOR, held * element);
        if (resorts) {
            part.pointwise("permute", held, 2 * element, 2 * element, 0);
        }
        linears.experts(part, "experts up", new Gemm(rows, model.gated() ? 2 * share : share, hidden, local));
        activation(part, (double) rows * (double) local * (double) share);
        linears.experts(part, "experts down", new Gemm(rows, hidden, share, local));
        if (resorts) {
            part.pointwise("permute", held, 2 * element, 2 * element, 0);
        }
        exchange(part, Opcode.REDUCE_SCATTER, Opcode.ALL_GATHER, Axis.EXPERT_TENSOR, held * element);
        exchange(part, Opcode.ALL_TO_ALL, Opcode.ALL_TO_ALL, Axis.EXPERT, exchanged);
        part.pointwise("permute", sent + stream(), element, element, 0);
        part.needs(2 * held * element);
        if (experts.shared() > 0) {
            mlp(part, "shared experts", (long) experts.shared() * experts.ffn());
        }
    }

    private static void exchange(Part part, Opcode forward, Opcode backward, Axis axis, double bytes) {
        part.forward.then(new Work.Collective("tokens", forward, axis, bytes));
        part.undo().then(new Work.Collective("tokens backward", backward, axis, bytes));
    }
}
