package dev.orrery.graph.training;

import static dev.orrery.graph.training.Software.Feature.FLAT_PARAMETERS;
import static dev.orrery.graph.training.Software.Feature.FUSE_ACCUMULATION;
import static dev.orrery.graph.training.Software.Feature.FUSE_POINTWISE;
import static dev.orrery.graph.training.Software.Feature.OVERLAP_TENSOR;
import static dev.orrery.graph.training.Software.Feature.OVERLAP_TENSOR_GRADIENTS;

import dev.orrery.model.workload.Gemm;
import dev.orrery.model.workload.NumberType;
import dev.orrery.model.workload.Opcode;

/** Linear layers, split as Megatron splits them (Shoeybi et al., 2019; Korthikanti et al., 2022). */
final class Linears {
    /** Each piece reads all the weights again, so with fewer rows than this the cut costs more than it hides. */
    private static final int LEAST_PIECE_ROWS = 256;

    private final Recipe recipe;
    private final NumberType type;
    private final int tensor;
    private final boolean sequenceParallel;
    private final boolean pipelined;
    private final long tokens;
    private final double element;

    /** Pipelined layers cut their product by rows, to overlap it with the collective that it depends on. */
    Linears(Recipe recipe, Layout layout, NumberType type, boolean mayPipeline) {
        this.recipe = recipe;
        this.type = type;
        tensor = layout.degrees().tensor();
        sequenceParallel = layout.sequenceParallel() && tensor > 1;

        tokens = (long) layout.microBatch()
                * recipe.sequence()
                / layout.degrees().context();
        pipelined =
                mayPipeline && sequenceParallel && recipe.has(OVERLAP_TENSOR) && tokens / tensor >= LEAST_PIECE_ROWS;
        element = recipe.activationType().bytes();
    }

    /** The tokens of a micro-batch on one rank, inside a split region. */
    long tokens() {
        return tokens;
    }

    /** Those outside it, where norms and residuals run. */
    long ownTokens() {
        return sequenceParallel ? tokens / tensor : tokens;
    }

    /** Each rank has {@code out} of the columns, and needs the whole input. */
    void columns(Part part, String name, long in, long out) {
        Gemm gemm = new Gemm(tokens, out, in, 1);
        Pass back = prepare(part, name, gemm, ownTokens());
        part.parameters += (double) in * (double) out;
        boolean overlap = recipe.has(OVERLAP_TENSOR_GRADIENTS);
        Work inputGradient = product(name + " backward", new Gemm(tokens, in, out, 1));
        if (sequenceParallel) {
            Work gather = collective(Opcode.ALL_GATHER, in, type.bytes());
            gatherThenMultiply(part.forward, gather, name, gemm);
            back.then(gather, inputGradient, overlap)
                    .then(collective(Opcode.REDUCE_SCATTER, in, element), weightGradient(name, gemm), overlap);
        } else {
            part.forward.then(product(name, gemm));
            back.then(inputGradient)
                    .then(collective(Opcode.ALL_REDUCE, in, element), weightGradient(name, gemm), overlap);
        }
        accumulate(back, gemm);
    }

    /** Each rank has {@code in} of the rows, and the ranks' results are summed. */
    void rows(Part part, String name, long in, long out) {
        Gemm gemm = new Gemm(tokens, out, in, 1);
        Pass back = prepare(part, name, gemm, tokens);
        part.parameters += (double) in * (double) out;
        Work sum = collective(sequenceParallel ? Opcode.REDUCE_SCATTER : Opcode.ALL_REDUCE, out, element);
        if (pipelined) {
            part.forward.then(piece(name, gemm, 1)).then(sum, piece(name, gemm, tensor - 1));
        } else {
            part.forward.then(product(name, gemm)).then(sum);
        }
        Gemm reverse = new Gemm(tokens, in, out, 1);
        if (sequenceParallel) {
            gatherThenMultiply(back, collective(Opcode.ALL_GATHER, out, type.bytes()), name + " backward", reverse);
        } else {
            back.then(product(name + " backward", reverse));
        }
        accumulate(back.then(weightGradient(name, gemm)), gemm);
    }

    /** Every rank has the whole matrix, and applies it to its own tokens. */
    void whole(Part part, String name, long in, long out) {
        local(part, name, new Gemm(ownTokens(), out, in, 1));
        part.parameters += (double) in * (double) out;
    }

    /** One grouped product over a rank's experts. */
    void experts(Part part, String name, Gemm gemm) {
        local(part, name, gemm);
        part.expertParameters += weights(gemm);
    }

    private void local(Part part, String name, Gemm gemm) {
        Pass back = prepare(part, name, gemm, gemm.m());
        part.forward.then(product(name, gemm));
        back.then(product(name + " backward", new Gemm(gemm.m(), gemm.k(), gemm.n(), gemm.batch())));
        accumulate(back.then(weightGradient(name, gemm)), gemm);
    }

    /** Keeps the input, and under fp8 or fp4 casts it and the result's gradient, both plain and transposed. */
    private Pass prepare(Part part, String name, Gemm gemm, long inputRows) {
        double inputs = (double) inputRows * (double) gemm.k() * (double) gemm.batch();
        double results = (double) gemm.m() * (double) gemm.n() * (double) gemm.batch();
        part.savedBytes += inputs * type.bytes();
        Pass back = part.undo();
        if (Recipe.isQuantised(type)) {
            // A fused norm or activation casts its output itself.
            double uncast =
                    (recipe.has(FUSE_POINTWISE) ? 0 : inputs) + (recipe.has(FLAT_PARAMETERS) ? weights(gemm) : 0);
            if (uncast > 0) {
                part.forward.then(Work.streaming(name + " cast", uncast * (element + 2 * type.bytes())));
            }
            back.then(Work.streaming(name + " cast", results * (element + 2 * type.bytes())));
        }
        return back;
    }

    private void gatherThenMultiply(Pass pass, Work gather, String name, Gemm gemm) {
        if (pipelined) {
            pass.then(gather, piece(name, gemm, tensor - 1)).then(piece(name, gemm, 1));
        } else {
            pass.then(gather).then(product(name, gemm));
        }
    }

    /** The rows of so many of the ranks. */
    private Work piece(String name, Gemm gemm, int ranks) {
        return product(name, new Gemm(gemm.m() / tensor * ranks, gemm.n(), gemm.k(), 1));
    }

    private Work product(String name, Gemm gemm) {
        return Work.product(name, gemm, type, element);
    }

    private Work weightGradient(String name, Gemm gemm) {
        double resultBytes =
                recipe.has(FUSE_ACCUMULATION) ? 2 * recipe.gradientType().bytes() : element;
        return Work.product(
                name + " weight gradient", new Gemm(gemm.n(), gemm.k(), gemm.m(), gemm.batch()), type, resultBytes);
    }

    /** Unless the product does it, another kernel adds the new gradient to the sum. */
    private void accumulate(Pass back, Gemm gemm) {
        if (!recipe.has(FUSE_ACCUMULATION)) {
            back.then(Work.streaming(
                    "accumulate",
                    weights(gemm) * (element + 2 * recipe.gradientType().bytes())));
        }
    }

    private Work collective(Opcode opcode, long width, double bytes) {
        return new Work.Collective("activations", opcode, Axis.TENSOR, (double) tokens * (double) width * bytes);
    }

    private static double weights(Gemm gemm) {
        return (double) gemm.n() * (double) gemm.k() * (double) gemm.batch();
    }
}
