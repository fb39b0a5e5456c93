package dev.orrery.graph.training;

import static dev.orrery.graph.training.Software.Feature.FUSE_POINTWISE;
import static dev.orrery.graph.training.Software.Feature.VENDOR_ATTENTION;

import dev.orrery.model.workload.Gemm;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Workload;

/** Causal self-attention, from the input's projections to the output's. */
final class Attention {
    /** Flash attention works in blocks of 128 keys, and computes the masked half of those on the diagonal too. */
    private static final double MASKED_KEYS = 64;

    private final Recipe recipe;
    private final Transformer model;
    private final Layout layout;
    private final Linears linears;
    private final double element;
    private final double tokens;
    private final long heads;
    private final long queryWidth;
    private final long keyValueWidth;
    private final long outputWidth;

    Attention(Recipe recipe, Layout layout, Linears linears) {
        this.recipe = recipe;
        this.layout = layout;
        this.linears = linears;
        model = recipe.model();
        element = recipe.activationType().bytes();
        tokens = (double) linears.tokens();
        int tensor = layout.degrees().tensor();
        heads = model.heads() / tensor;
        queryWidth = heads * model.keySize();
        outputWidth = heads * model.latent().valueSize();
        keyValueWidth = model.isLatent()
                ? queryWidth + outputWidth
                : 2L * Math.max(1, model.kvHeads() / tensor) * model.headSize();
    }

    void addTo(Part part) {
        project(part);
        double inputs = tokens * (double) (queryWidth + keyValueWidth);
        if (model.rotary()) {
            // Latent attention also joins the rotated part to the rest, which copies the values too.
            double rotated = model.isLatent() ? inputs : inputs - tokens * (double) keyValueWidth / 2;
            double passes = recipe.has(FUSE_POINTWISE) ? 2 : 6;
            part.pointwise("rotary", rotated, passes * element, passes * element, 0);
        }
        if (!recipe.has(VENDOR_ATTENTION) || !recipe.flash()) {
            part.undo().then(Work.streaming("join gradients", 2 * inputs * element));
        }
        part.savedBytes += inputs * element;
        Part.Mark mark = part.mark();
        if (recipe.flash()) {
            flash(part, inputs);
        } else {
            plain(part);
        }
        if (layout.recompute() == Layout.Recompute.SELECTIVE) {
            part.recomputeSince(mark, 0);
        }
        linears.rows(part, "attention output", outputWidth, model.hidden());
    }

    private void project(Part part) {
        Transformer.Latent latent = model.latent();
        if (!model.isLatent()) {
            int tensor = layout.degrees().tensor();
            long whole = (model.heads() + 2L * model.kvHeads()) * model.headSize();
            linears.columns(part, "qkv", model.hidden(), (whole + tensor - 1) / tensor);
            if (tensor > model.kvHeads()) {
                // A head's keys and values are then cut over several ranks, and Megatron-Core gathers the whole result.
                double bytes = tokens * (double) whole * element;
                part.forward.then(new Work.Collective("activations", Opcode.ALL_GATHER, Axis.TENSOR, bytes));
                part.undo().then(new Work.Collective("activations", Opcode.REDUCE_SCATTER, Axis.TENSOR, bytes));
                part.needs(bytes);
            }
            return;
        }
        long ranks = (long) latent.qRank() + latent.kvRank();
        linears.whole(part, "latent down", model.hidden(), ranks + latent.ropeSize());
        part.pointwise("norm", (double) (linears.ownTokens() * ranks), 2 * element, 3 * element, element);
        linears.columns(part, "query up", latent.qRank() > 0 ? latent.qRank() : model.hidden(), queryWidth);
        linears.columns(part, "key and value up", latent.kvRank(), heads * (model.headSize() + latent.valueSize()));
    }

    /** Two products forward and five backward. Under context parallelism, keys and values pass round meanwhile. */
    private void flash(Part part, double inputs) {
        double sequence = recipe.sequence();
        double reach = model.window() > 0 ? Math.min(model.window(), sequence) : sequence;
        double seen = Math.min(sequence, reach * (1 - reach / (2 * sequence)) + MASKED_KEYS);
        double outputs = tokens * (double) outputWidth;
        double keyFlops = 2 * tokens * seen * (double) queryWidth;
        double valueFlops = 2 * seen * outputs;
        double bytes = (inputs + outputs) * element;
        part.forward.then(fused("attention", keyFlops + valueFlops, bytes), keysAndValues(Opcode.ALL_GATHER));
        // The backward kernel needs the row sums of the output times its gradient, and sums the queries' in fp32.
        double sums = 2 * outputs * element + tokens * (double) queryWidth * (8 + element);
        part.undo()
                .then(Work.streaming("attention sums", sums))
                .then(
                        fused("attention backward", 3 * keyFlops + 2 * valueFlops, 2 * bytes),
                        keysAndValues(Opcode.ALL_GATHER),
                        keysAndValues(Opcode.REDUCE_SCATTER));
        part.needs(inputs * element);
    }

    /** Writes every score, masked or not. */
    private void plain(Part part) {
        long queries = recipe.sequence() / layout.degrees().context();
        long batch = layout.microBatch() * heads;
        double scores = (double) batch * (double) queries * recipe.sequence();
        part.forward.then(keysAndValues(Opcode.ALL_GATHER));
        part.undo().then(keysAndValues(Opcode.REDUCE_SCATTER));
        product(part, "scores", new Gemm(queries, recipe.sequence(), model.keySize(), batch));
        // Unfused, the scale and the mask are two more kernels each way.
        double extra = recipe.has(FUSE_POINTWISE) ? 0 : 4 * element;
        part.pointwise("softmax", scores, 2 * element + extra, 3 * element + extra, element);
        if (recipe.dropout()) {
            part.pointwise("attention dropout", scores, 2 * element + 1, 2 * element + 1, element + 1);
        }
        product(part, "context", new Gemm(queries, model.latent().valueSize(), recipe.sequence(), batch));
        part.pointwise("transpose", tokens * (double) outputWidth, 2 * element, 2 * element, 0);
        part.needs(scores * element);
    }

    private void product(Part part, String name, Gemm gemm) {
        Gemm left = new Gemm(gemm.m(), gemm.k(), gemm.n(), gemm.batch());
        Gemm right = new Gemm(gemm.k(), gemm.n(), gemm.m(), gemm.batch());
        part.forward.then(Work.product(name, gemm, recipe.activationType(), element));
        part.undo()
                .then(Work.product(name + " backward", left, recipe.activationType(), element))
                .then(Work.product(name + " backward", right, recipe.activationType(), element));
    }

    private Work fused(String name, double flops, double bytes) {
        String category = recipe.has(VENDOR_ATTENTION) ? Workload.ATTENTION : Workload.PORTABLE_ATTENTION;
        return new Work.Kernel(name, category, flops, bytes, recipe.activationType(), true, null);
    }

    private Work keysAndValues(Opcode opcode) {
        double bytes = tokens * layout.degrees().context() * (double) keyValueWidth * element;
        return new Work.Collective("keys and values", opcode, Axis.CONTEXT, bytes);
    }
}
