package dev.orrery.llm.work;

import dev.orrery.model.workload.Opcode;
import java.util.ArrayList;
import java.util.List;

/** One rank's share of a layer, the embedding or the head, for one micro-batch. It is built an operation at a time. */
public final class Part {
    public final String name;
    public final Pass forward;
    /** Parameters that every replica holds. */
    public double parameters;
    /** Parameters of routed experts, which fewer replicas hold. */
    public double expertParameters;
    /** Bytes kept from the forward pass for the backward one. */
    public double savedBytes;
    /** Bytes that the backward pass needs beside those, for a moment. */
    public double workingBytes;

    private final Degrees degrees;
    private final List<Pass> backwards = new ArrayList<>();

    public Part(String name, Degrees degrees) {
        this.name = name;
        this.degrees = degrees;
        forward = new Pass(degrees);
    }

    /** Starts the backward work of the latest operation. It runs before that of all earlier ones. */
    public Pass undo() {
        Pass pass = new Pass(degrees);
        backwards.add(0, pass);
        return pass;
    }

    public List<List<Work>> backward() {
        return backwards.stream().flatMap(pass -> pass.steps.stream()).toList();
    }

    /** Marks the start of what {@link #recomputeSince} will drop. */
    public record Mark(int steps, double savedBytes) {}

    public Mark mark() {
        return new Mark(forward.steps.size(), savedBytes);
    }

    /** Keeps only an input of the operations since a mark, and runs them again before their backward work. */
    public void recomputeSince(Mark mark, double inputBytes) {
        undo().steps.addAll(forward.steps.subList(mark.steps(), forward.steps.size()));
        workingBytes += savedBytes - mark.savedBytes();
        savedBytes = mark.savedBytes() + inputBytes;
    }

    public void needs(double bytes) {
        workingBytes = Math.max(workingBytes, bytes);
    }

    /** An operation that memory bounds. The three figures are bytes for each element. */
    public void pointwise(String operation, double elements, double forwardBytes, double backwardBytes, double saved) {
        forward.then(Work.pointwise(operation, elements * forwardBytes));
        undo().then(Work.pointwise(operation + " backward", elements * backwardBytes));
        savedBytes += elements * saved;
    }

    /** A collective, and the one that undoes it. */
    public void exchange(String what, Opcode forth, Opcode back, Axis axis, double bytes) {
        forward.then(new Work.Collective(what, forth, axis, bytes));
        undo().then(new Work.Collective(what + " backward", back, axis, bytes));
    }
}
