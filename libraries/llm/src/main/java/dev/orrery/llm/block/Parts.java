package dev.orrery.llm.block;

import static dev.orrery.llm.work.Software.Feature.FUSE_LOSS;
import static dev.orrery.llm.work.Software.Feature.FUSE_POINTWISE;
import static dev.orrery.llm.work.Software.Feature.PAD_VOCAB;

import dev.orrery.llm.work.Axis;
import dev.orrery.llm.work.Degrees;
import dev.orrery.llm.work.Execution;
import dev.orrery.llm.work.Operator;
import dev.orrery.llm.work.Part;
import dev.orrery.llm.work.Recompute;
import dev.orrery.llm.work.Software;
import dev.orrery.llm.work.Work;
import dev.orrery.model.workload.Opcode;

/** Builds the kinds of {@link Part}. A pointwise kernel's cost is the tensors that it reads and writes. */
public final class Parts {
    private static final int VOCAB_MULTIPLE = 128;

    private final Model model;
    private final Execution how;
    private final Degrees degrees;
    private final double element;

    public Parts(Model model, Execution how) {
        this.model = model;
        this.how = how;
        degrees = how.degrees();
        element = how.element();
    }

    public Part layer(Model.Layer layer, boolean recomputes, boolean offloads) {
        Execution own = recomputes ? how : how.with(Recompute.NONE);
        Part part = new Part(layer.hasExperts() ? "expert layer" : "layer", own);
        // The streams are the input of the mixing GEMM, which keeps them itself unless its weights are frozen.
        if (model.streams() > 1
                && own.recompute().has(Operator.NORM)
                && how.lora().isPresent()) {
            part.keep(model.streams() * stream() * element);
        }
        for (Block block : layer.blocks()) {
            part.begin(Operator.NORM);
            if (model.streams() > 1) {
                mixStreams(part);
            }
            norm(part);
            if (!(block instanceof Mlp)) {
                part.begin(block instanceof Experts ? Operator.DISPATCH : Operator.QKV);
            }
            block.addTo(part, own);
            // An engine adds the residual inside the next norm.
            if (how.served().isEmpty()) {
                residual(part);
                part.replays();
            }
        }
        part.end(how.has(Software.Feature.EARLY_STOP) && !layer.hasExperts());
        if (offloads) {
            part.offload();
        }
        return part;
    }

    public Part embedding() {
        Part part = new Part("embedding", how.with(Recompute.NONE));
        double elements = (double) how.tokens() * model.hidden();
        part.parameters = table() + (double) model.positions() * model.hidden();
        part.forward
                .then(Work.pointwise("embedding", 2 * elements * element))
                .then(new Work.Collective(
                        "activations",
                        how.sequenceParallel() ? Opcode.REDUCE_SCATTER : Opcode.ALL_REDUCE,
                        Axis.TENSOR,
                        elements * element));
        if (how.lora().isPresent()) {
            return part;
        }
        // The gradient is written as a whole table, and then added to the sum.
        double table = table() * 2 * (element + how.gradientType().bytes());
        part.undo()
                .then(new Work.Collective(
                        "activations", Opcode.ALL_GATHER, Axis.TENSOR, how.sequenceParallel() ? elements * element : 0))
                .then(Work.pointwise("embedding backward", 2 * elements * element + table));
        return part;
    }

    public Part head() {
        Part part = new Part("head", how.with(Recompute.NONE));

        boolean split = how.has(Software.Feature.SPLIT_LOSS);
        double logits = (double) how.tokens() * (double) vocab() * (split ? 1 : degrees.tensor());
        for (int use = 0; use <= model.extraHeads(); use++) {
            if (use > 0) {
                how.linears().whole(part, "extra head", 2L * model.hidden(), model.hidden());
            }
            norm(part);
            how.wideLinears().columns(part, "logits", model.hidden(), vocab());
            part.forward.then(
                    new Work.Collective("logits", Opcode.ALL_GATHER, Axis.TENSOR, split ? 0 : logits * element));
            if (how.has(FUSE_LOSS)) {
                part.pointwise("loss", logits, 2 * element, 2 * element, element);
            } else {
                // In fp32: a copy, the largest, a subtraction, exp, a sum and a division; then a product and a copy.
                part.pointwise("loss", logits, element + 36, 12 + element, 4);
            }
            part.forward.then(new Work.Collective(
                    "loss", Opcode.ALL_REDUCE, Axis.TENSOR, split ? 12.0 * (double) how.tokens() : 0));
        }
        // Unfused, the logits and their gradient are each there in both widths.
        part.needs(logits * (how.has(FUSE_LOSS) ? element : 2 * element + 4));
        // Gathered logits come as pieces, are joined, and are the model's output until the backward pass.
        part.keep(split || degrees.tensor() == 1 ? 0 : 2 * logits * element);
        part.parameters -= table() * (model.extraHeads() + (model.tied() && degrees.pipeline() == 1 ? 1 : 0));
        return part;
    }

    /** The head of a serving step: the logits of one token for each sequence, gathered, and a few passes to sample. */
    public Part sampler() {
        Part part = new Part("head", how);
        double logits = (double) how.tokens() * (double) vocab() * degrees.tensor();
        norm(part);
        how.wideLinears().columns(part, "logits", model.hidden(), Math.max(1, vocab()));
        part.forward
                .then(new Work.Collective("logits", Opcode.ALL_GATHER, Axis.TENSOR, logits * element))
                .then(Work.pointwise("sample", logits * (element + 12)));
        return part;
    }

    /** A rank's share of the embedding's parameters. */
    public double table() {
        return (double) vocab() * model.hidden();
    }

    /** What one stage hands the next. Each tensor rank sends its own share. */
    public double boundaryBytes() {
        return (double) how.tokens() * model.streams() * model.hidden() * element / degrees.tensor();
    }

    private long vocab() {
        long multiple = how.has(PAD_VOCAB) ? VOCAB_MULTIPLE : 1;
        return (model.vocab() + multiple * degrees.tensor() - 1) / (multiple * degrees.tensor()) * multiple;
    }

    /** The elements of the residual stream. */
    private double stream() {
        return (double) how.ownTokens() * model.hidden();
    }

    /** Backward, the input and the gradient are read twice: once for the input's gradient and once for the weight's. */
    private void norm(Part part) {
        if (model.layerNorm() || how.has(Software.Feature.FUSE_NORM)) {
            part.pointwise("norm", stream(), 2 * element, 5 * element, element);
        } else {
            // An RMSNorm that is written out: widen, square, mean, scale, narrow and weigh, and autograd's dozen in
            // return. It keeps its own wide and narrow copies, and needs its input only to run again.
            part.pointwise("norm", stream(), 4 * element + 28, 8 * element + 72, part.isRecomputing() ? element : 0);
            part.keep(stream() * (element + 4));
            part.launches(2, 3);
        }
        part.parameters += model.hidden();
    }

    private void mixStreams(Part part) {
        how.wideLinears().whole(part, "hyper-connection", (long) model.streams() * model.hidden(), model.mixes());
        part.pointwise("mix streams", model.streams() * stream(), 3 * element, 5 * element, 0);
    }

    private void residual(Part part) {
        double mask = how.dropout() ? 1 : 0;
        double dropout = mask * (2 * element + 1);
        double bias = model.biases() ? element : 0;
        double forward = 3 * element + (how.has(FUSE_POINTWISE) ? mask : dropout);
        part.pointwise("residual", stream(), forward, 3 * element + dropout + bias, mask);
    }
}
