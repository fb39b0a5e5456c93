package dev.orrery.llm.work;

import dev.orrery.model.workload.Opcode;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One rank's share of a layer, the embedding or the head, for one micro-batch. It is built an operation at a time. */
public final class Part {
    /** The operators of a replay: its inputs are copied in, and it is launched. */
    private static final int REPLAY = 2;

    public final String name;
    public final Pass forward = new Pass(this);

    /** In serving, the work that depends on the sequences' lengths, apart from the rest, which their tokens share. */
    public final Pass mixing = new Pass(this);

    /** In serving, the routed experts' work, which depends on the tokens of all data-parallel ranks. */
    public final Pass routing = new Pass(this);

    /** Parameters that every replica holds. */
    public double parameters;

    /** Parameters of routed experts, which fewer replicas hold. */
    public double expertParameters;

    /** Those of both kinds that are in the layers' own matrices. */
    public double matrixParameters;

    /** LoRA's, which are in no other count. */
    public double adapterParameters;

    /** Bytes kept on the device from the forward pass for the backward one. */
    public double savedBytes;

    /** Bytes kept on the host instead. */
    public double offloadedBytes;

    /** Bytes that the backward pass needs beside those, for a moment. */
    public double workingBytes;

    final Execution how;
    private final List<Pass> backwards = new ArrayList<>();
    private final List<Step> recomputed = new ArrayList<>();
    private final Set<Work> weightGradients = new HashSet<>();
    private final Map<Direction, List<Step>> finished = new EnumMap<>(Direction.class);
    private double droppedBytes;
    private @Nullable Operator earlier;
    private @Nullable Operator operator;
    private int operatorStart;
    private boolean routed;

    public Part(String name, Execution how) {
        this.name = name;
        this.how = how;
    }

    /** Starts the work of another operator, which reads the output of the last one. */
    public void begin(@Nullable Operator next) {
        if (isRecomputed(operator)) {
            recomputed.addAll(forward.steps.subList(operatorStart, forward.steps.size()));
        }
        earlier = operator;
        operator = next;
        operatorStart = forward.steps.size();
    }

    /** Says whether the work that follows is that of routed experts. */
    public void routed(boolean value) {
        routed = value;
    }

    /** Keeps a tensor for the backward pass, unless its maker is recomputed: this operator, or before any work the last. */
    public void keep(double bytes) {
        if (isRecomputed(forward.steps.size() == operatorStart ? earlier : operator)) {
            droppedBytes += bytes;
        } else {
            savedBytes += bytes;
        }
    }

    public boolean isRecomputing() {
        return isRecomputed(operator);
    }

    /** Runs a piece of the forward work again, in place of keeping so many bytes. */
    public void recompute(Work work, double bytes) {
        recomputed.add(new Step(List.of(work), launchShare(), false));
        savedBytes -= bytes;
        droppedBytes += bytes;
    }

    /** Ends a layer. No gradient needs its last output, but only some frameworks stop recomputing short of that. */
    public void end(boolean stopsEarly) {
        operator = stopsEarly ? null : operator;
        begin(null);
        undo().steps.addAll(recomputed);
        workingBytes += droppedBytes;
    }

    /** Keeps the saved tensors on the host. One layer's are on their way while the next one's are in use. */
    public void offload() {
        offloadedBytes = savedBytes;
        workingBytes += 2 * savedBytes;
        savedBytes = 0;
    }

    /** Starts the backward work of the latest operation. It runs before that of all earlier ones. */
    public Pass undo() {
        Pass pass = new Pass(this);
        backwards.add(0, pass);
        return pass;
    }

    /** Marks work that only a weight's gradient needs. */
    Work ofWeights(Work work) {
        weightGradients.add(work);
        return work;
    }

    /** Takes over all of another part but its work, which the caller places. */
    public void absorb(Part other) {
        parameters += other.parameters;
        matrixParameters += other.matrixParameters;
        adapterParameters += other.adapterParameters;
        weightGradients.addAll(other.weightGradients);
        keep(other.savedBytes);
        needs(other.workingBytes);
    }

    /** The work of a pass, once the part is built. */
    public List<Step> steps(Direction direction) {
        return direction == Direction.FORWARD ? forward.steps : finished.computeIfAbsent(direction, this::backward);
    }

    public void needs(double bytes) {
        workingBytes = Math.max(workingBytes, bytes);
    }

    /** An operation that memory bounds. The three figures are bytes for each element. */
    public void pointwise(String operation, double elements, double forwardBytes, double backwardBytes, double saved) {
        keep(elements * saved);
        forward.then(Work.pointwise(operation, elements * forwardBytes));
        undo().then(Work.pointwise(operation + " backward", elements * backwardBytes));
    }

    /** Says that the latest operation takes so many more operators, forward and backward. */
    public void launches(double forth, double back) {
        forward.add(forth * launchShare());
        backwards.get(0).add(back * launchShare());
    }

    /** Ends a block, which under {@code cuda_graphs} is one graph each way. */
    public void replays() {
        if (how.has(Software.Feature.CUDA_GRAPHS) && !how.has(Software.Feature.STEP_GRAPH)) {
            forward.add(REPLAY);
            backwards.get(0).add(REPLAY);
        }
    }

    /** A collective, and the one that undoes it. */
    public void exchange(String what, Opcode forth, Opcode back, Axis axis, double bytes) {
        forward.then(new Work.Collective(what, forth, axis, bytes));
        undo().then(new Work.Collective(what + " backward", back, axis, bytes));
    }

    /** Shapes that change from pass to pass fit no compiler and no ordinary graph. */
    double launchShare() {
        return how.software().launchShare(routed && how.load().isDynamic());
    }

    boolean isRouted() {
        return routed;
    }

    @Nullable
    Operator operator() {
        return operator;
    }

    private boolean isRecomputed(@Nullable Operator maker) {
        return maker != null && how.recompute().has(maker);
    }

    private List<Step> backward(Direction direction) {
        List<Step> steps = new ArrayList<>();
        for (Pass pass : backwards) {
            for (Step step : pass.steps) {
                List<Work> own = direction == Direction.BACKWARD
                        ? step.together()
                        : step.together().stream()
                                .filter(work ->
                                        weightGradients.contains(work) == (direction == Direction.WEIGHT_GRADIENT))
                                .toList();
                if (!own.isEmpty()) {
                    steps.add(new Step(
                            own, step.launches() * own.size() / step.together().size(), step.syncs()));
                }
            }
        }
        return steps;
    }
}
