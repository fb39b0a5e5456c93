package dev.orrery.formats.kineto;

import dev.orrery.formats.kineto.RankTrace.Activity;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One collective or message, as the traced ranks saw it. The last to arrive waits for nobody, so the shortest kernel
 * is the transfer, and the rest of the others is waiting.
 */
public final class Meeting {
    /**
     * Operations that every member begins in one order.
     *
     * @param library empty for NCCL
     * @param ranks a collective's members, or a message's source and destination
     * @param tentative whether only the order and the times suggest that the kernels belong together
     */
    public record Channel(String library, String group, IntList ranks, boolean pair, boolean tentative) {}

    /**
     * One rank's kernel.
     *
     * @param bytes the whole buffer, or -1
     */
    public record Part(int rank, Activity kernel, @Nullable Opcode opcode, double bytes) {}

    private final @Nullable Channel channel;
    private final List<Part> parts = new ArrayList<>(2);
    private Part latest;
    private double mostBytes;
    /** Whether its kernels did not run together, so that none of them waited. */
    private boolean apart;

    Meeting(@Nullable Channel channel, Part first) {
        this.channel = channel;
        latest = first;
        mostBytes = first.bytes;
        parts.add(first);
    }

    /** Null for a kernel that stands alone, as it is not known whom it meets. */
    public @Nullable Channel channel() {
        return channel;
    }

    public List<Part> parts() {
        return parts;
    }

    public Part latest() {
        return latest;
    }

    /** Whether this is a message that had left before its receive began, so that neither end waited. */
    public boolean isBuffered() {
        return apart && channel != null && channel.pair();
    }

    /** The end of a member's kernel that moves data. */
    public long transferNanos(Activity kernel) {
        return apart ? kernel.nanos() : latest.kernel.nanos();
    }

    /** The size that a part is priced at, or -1. */
    public double bytesOf(Part part) {
        return part.bytes < 0 || part.opcode == Opcode.ALL_TO_ALL ? mostBytes : part.bytes;
    }

    /** The name under which both a profile and a prediction list a part. */
    public String nameOf(Part part) {
        double bytes = bytesOf(part);
        Activity kernel = part.kernel;
        if (part.opcode == null || (bytes < 0 && !kernel.onHost() && !KernelNames.isNccl(kernel.name()))) {
            return kernel.name();
        }
        return part.opcode.label() + (bytes > 0 ? " of " + Units.bytes(bytes) : "");
    }

    void add(Part part) {
        parts.add(part);
        latest = part.kernel.nanos() < latest.kernel.nanos() ? part : latest;
        mostBytes = Math.max(mostBytes, part.bytes);
    }

    /** Whether its kernels can be one operation, by their kinds and sizes. */
    boolean isConsistent() {
        return parts.stream()
                .allMatch(part -> part.opcode == latest.opcode
                        && (part.opcode != Opcode.ALL_REDUCE || bytesOf(part) == mostBytes));
    }

    void markApart() {
        apart = true;
    }
}
