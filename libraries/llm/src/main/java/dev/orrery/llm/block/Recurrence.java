package dev.orrery.llm.block;

import dev.orrery.llm.work.Axis;
import dev.orrery.llm.work.Batch;
import dev.orrery.llm.work.Execution;
import dev.orrery.llm.work.Operator;
import dev.orrery.llm.work.Part;
import dev.orrery.llm.work.Work;
import dev.orrery.model.kernel.Kernel;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.kernel.Scan;
import dev.orrery.model.workload.Opcode;
import java.util.Optional;

/**
 * Mamba-2, or linear attention as Gated DeltaNet has it. One projection gives each head's input and gate, and each
 * group's two vectors of {@code stateSize}. A short convolution and a scan follow.
 *
 * @param deltaRule whether it is the latter. The projection also gives each head a step, and then a strength too
 */
public record Recurrence(
        String name, int hidden, int heads, int headSize, int groups, int stateSize, int convolution, boolean deltaRule)
        implements Block {

    @Override
    public double weights() {
        return (double) hidden * (double) (projected() + inner());
    }

    @Override
    public double vectors() {
        return (double) convolved() * (convolution + 1) + 3.0 * heads;
    }

    @Override
    public double mixingFlops(long sequence) {
        return new Scan(1, 1, heads, headSize, stateSize, deltaRule, false).flops();
    }

    @Override
    public double stateValues() {
        return (double) inner() * stateSize + (double) convolved() * (convolution - 1);
    }

    @Override
    public double cacheShare(int tensor) {
        return 1.0 / tensor;
    }

    @Override
    public String describe() {
        return name + " (" + heads + " heads of " + headSize + ", state of " + stateSize + ")";
    }

    @Override
    public Optional<String> refusal(long tensor) {
        return heads % tensor == 0 && groups % tensor == 0
                ? Optional.empty()
                : Optional.of("divide the " + heads + " heads and " + groups + " groups of " + name);
    }

    /** Under context parallelism, ranks trade their tokens for heads before the scan, and back after it. */
    @Override
    public void addTo(Part part, Execution how) {
        int tensor = how.degrees().tensor();
        double element = how.element();
        double tokens = (double) how.tokens() / tensor;

        how.linears().columns(part, name + " in", hidden, projected() / tensor);
        part.exchange(
                "heads", Opcode.ALL_TO_ALL, Opcode.ALL_TO_ALL, Axis.CONTEXT, tokens * (double) projected() * element);
        part.pointwise("convolution", tokens * (double) convolved(), 2 * element, 4 * element, 2 * element);
        part.begin(Operator.ATTENTION);
        (how.served().isPresent() ? part.mixing : part.forward).then(scan(how, false));
        part.undo().then(scan(how, true));
        // Five kernels forward. Backward, three of them run again before seven more.
        part.launches(4, 9);
        part.exchange("heads", Opcode.ALL_TO_ALL, Opcode.ALL_TO_ALL, Axis.CONTEXT, tokens * (double) inner() * element);
        part.pointwise("gated norm", tokens * (double) inner(), 3 * element, 5 * element, 2 * element);
        part.needs(tokens * (double) projected() * element);
        part.begin(Operator.ATTENTION_OUTPUT);
        how.linears().rows(part, name + " out", inner() / tensor, hidden);
    }

    private Work scan(Execution how, boolean backward) {
        Batch batch = how.batch();
        int tensor = how.degrees().tensor();
        Scan shape = new Scan(
                batch.sequences(),
                batch.newTokens() / how.degrees().context(),
                heads / tensor,
                headSize,
                stateSize,
                deltaRule,
                backward);
        // The state is in fp32, and is read and written where a sequence goes on from it.
        double state = batch.contextTokens() == 0 ? 0 : 8.0 * (double) batch.sequences() * stateValues() / tensor;
        NumberType type = how.activationType();
        return new Work.Compute(
                backward ? "scan backward" : "scan", "scan", Kernel.of(shape, type, shape.bytes(type) + state));
    }

    private long inner() {
        return (long) heads * headSize;
    }

    private long convolved() {
        return inner() + 2L * groups * stateSize;
    }

    private long projected() {
        return convolved() + inner() + (deltaRule ? 2L : 1L) * heads;
    }
}
