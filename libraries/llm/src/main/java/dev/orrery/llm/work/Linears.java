package dev.orrery.llm.work;

import static dev.orrery.llm.work.Software.Feature.FLAT_PARAMETERS;
import static dev.orrery.llm.work.Software.Feature.FUSE_ACCUMULATION;
import static dev.orrery.llm.work.Software.Feature.FUSE_POINTWISE;
import static dev.orrery.llm.work.Software.Feature.OVERLAP_TENSOR;
import static dev.orrery.llm.work.Software.Feature.OVERLAP_TENSOR_GRADIENTS;

import dev.orrery.model.kernel.Gemm;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.workload.Opcode;

/** Linear layers, split as Megatron splits them (Shoeybi et al., 2019; Korthikanti et al., 2022). */
public final class Linears {
    /** Each piece reads all the weights again, so with fewer rows than this the cut costs more than it hides. */
    private static final int LEAST_PIECE_ROWS = 256;

    private final Execution how;
    private final NumberType type;
    private final int tensor;
    private final boolean sequenceParallel;
    private final boolean pipelined;
    private final long tokens;
    private final double element;

    /** Pipelined layers cut their GEMM by rows, to overlap it with the collective that it depends on. */
    public Linears(Execution how, NumberType type, boolean mayPipeline) {
        this.how = how;
        this.type = type;
        tensor = how.degrees().tensor();
        sequenceParallel = how.sequenceParallel() && tensor > 1;
        tokens = how.tokens();
        pipelined = mayPipeline && sequenceParallel && how.has(OVERLAP_TENSOR) && tokens / tensor >= LEAST_PIECE_ROWS;
        element = how.element();
    }

    /** Each rank has {@code out} of the columns, and needs the whole input. */
    public void columns(Part part, String name, long in, long out) {
        Gemm gemm = new Gemm(tokens, out, in, 1);
        Pass back = prepare(part, name, gemm, how.ownTokens());
        part.parameters += (double) in * (double) out;
        boolean overlap = how.has(OVERLAP_TENSOR_GRADIENTS);
        Work inputGradient = gemm(name + " backward", new Gemm(tokens, in, out, 1));
        if (sequenceParallel) {
            Work gather = collective(Opcode.ALL_GATHER, in, type.bytes());
            gatherThenMultiply(part.forward, gather, name, gemm);
            back.then(gather, inputGradient, overlap)
                    .then(collective(Opcode.REDUCE_SCATTER, in, element), weightGradient(name, gemm), overlap);
        } else {
            part.forward.then(gemm(name, gemm));
            back.then(inputGradient)
                    .then(collective(Opcode.ALL_REDUCE, in, element), weightGradient(name, gemm), overlap);
        }
        accumulate(back, gemm);
    }

    /** Each rank has {@code in} of the rows, and the ranks' results are summed. */
    public void rows(Part part, String name, long in, long out) {
        Gemm gemm = new Gemm(tokens, out, in, 1);
        Pass back = prepare(part, name, gemm, tokens);
        part.parameters += (double) in * (double) out;
        Work sum = collective(sequenceParallel ? Opcode.REDUCE_SCATTER : Opcode.ALL_REDUCE, out, element);
        if (pipelined) {
            part.forward.then(piece(name, gemm, 1)).then(sum, piece(name, gemm, tensor - 1));
        } else {
            part.forward.then(gemm(name, gemm)).then(sum);
        }
        Gemm reverse = new Gemm(tokens, in, out, 1);
        if (sequenceParallel) {
            gatherThenMultiply(back, collective(Opcode.ALL_GATHER, out, type.bytes()), name + " backward", reverse);
        } else {
            back.then(gemm(name + " backward", reverse));
        }
        accumulate(back.then(weightGradient(name, gemm)), gemm);
    }

    /** Every rank has the whole matrix, and applies it to its own tokens. */
    public void whole(Part part, String name, long in, long out) {
        local(part, name, new Gemm(how.ownTokens(), out, in, 1));
        part.parameters += (double) in * (double) out;
    }

    /** Each rank has a matrix of its own, and applies it to its own columns of every token. */
    public void own(Part part, String name, long in, long out) {
        local(part, name, new Gemm(tokens, out, in, 1));
        part.parameters += (double) in * (double) out;
    }

    /** One grouped GEMM over a rank's experts. */
    public void experts(Part part, String name, Gemm gemm) {
        local(part, name, gemm);
        part.expertParameters += weights(gemm);
    }

    private void local(Part part, String name, Gemm gemm) {
        Pass back = prepare(part, name, gemm, gemm.m());
        part.forward.then(gemm(name, gemm));
        back.then(gemm(name + " backward", new Gemm(gemm.m(), gemm.k(), gemm.n(), gemm.batch())));
        accumulate(back.then(weightGradient(name, gemm)), gemm);
    }

    /** Keeps the input, and under fp8 or fp4 casts it and the result's gradient, both plain and transposed. */
    private Pass prepare(Part part, String name, Gemm gemm, long inputRows) {
        double inputs = (double) inputRows * (double) gemm.k() * (double) gemm.batch();
        double results = (double) gemm.m() * (double) gemm.n() * (double) gemm.batch();
        part.savedBytes += inputs * type.bytes();
        Pass back = part.undo();
        if (type.isQuantised()) {
            // A fused norm or activation casts its output itself.
            double uncast = (how.has(FUSE_POINTWISE) ? 0 : inputs) + (how.has(FLAT_PARAMETERS) ? weights(gemm) : 0);
            if (uncast > 0) {
                part.forward.then(Work.pointwise(name + " cast", uncast * (element + 2 * type.bytes())));
            }
            back.then(Work.pointwise(name + " cast", results * (element + 2 * type.bytes())));
        }
        return back;
    }

    private void gatherThenMultiply(Pass pass, Work gather, String name, Gemm gemm) {
        if (pipelined) {
            pass.then(gather, piece(name, gemm, tensor - 1)).then(piece(name, gemm, 1));
        } else {
            pass.then(gather).then(gemm(name, gemm));
        }
    }

    /** The rows of so many of the ranks. */
    private Work piece(String name, Gemm gemm, int ranks) {
        return gemm(name, new Gemm(gemm.m() / tensor * ranks, gemm.n(), gemm.k(), 1));
    }

    private Work gemm(String name, Gemm gemm) {
        return gemm(name, gemm, element);
    }

    private Work gemm(String name, Gemm gemm, double resultBytes) {
        return gemm.batch() > 1
                ? Work.groupedGemm(name, gemm, type, resultBytes)
                : Work.gemm(name, gemm, type, resultBytes);
    }

    private Work weightGradient(String name, Gemm gemm) {
        double resultBytes = how.has(FUSE_ACCUMULATION) ? 2 * how.gradientType().bytes() : element;
        return gemm(name + " weight gradient", new Gemm(gemm.n(), gemm.k(), gemm.m(), gemm.batch()), resultBytes);
    }

    /** Unless the GEMM does it, another kernel adds the new gradient to the sum. */
    private void accumulate(Pass back, Gemm gemm) {
        if (!how.has(FUSE_ACCUMULATION)) {
            back.then(Work.pointwise(
                    "accumulate",
                    weights(gemm) * (element + 2 * how.gradientType().bytes())));
        }
    }

    private Work collective(Opcode opcode, long width, double bytes) {
        return new Work.Collective("activations", opcode, Axis.TENSOR, (double) tokens * (double) width * bytes);
    }

    private static double weights(Gemm gemm) {
        return (double) gemm.n() * (double) gemm.k() * (double) gemm.batch();
    }
}
