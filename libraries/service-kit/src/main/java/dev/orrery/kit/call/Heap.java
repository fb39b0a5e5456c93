package dev.orrery.kit.call;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.quantity.Units;
import io.grpc.Context;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares out a server's memory. Each kind of work may hold three quarters of what the other kinds leave, so no kind can
 * starve another (Choudhury and Hahne's dynamic thresholds). What nobody has claimed counts as one more kind.
 */
public final class Heap {
    /** The kind of the current work. Workers' tasks, and calls between the services of one process, pass no gate. */
    public static final Context.Key<String> KIND = Context.keyWithDefault("kind-of-work", "task");

    private static final double SHARE = 0.75;
    /** Work that claims is blamed for unclaimed memory only this late, so that any other is stopped first. */
    private static final double LAST_SHARE = 0.9;

    private static volatile @Nullable Heap guarded;

    private final long capacity;
    private final LongSupplier used;
    private final Map<String, Long> held = new HashMap<>();
    private final Map<Thread, Long> claimants = new HashMap<>();
    private long total;

    Heap(long capacity, LongSupplier used) {
        this.capacity = capacity;
        this.used = used;
    }

    /** Turns the bounds on. A command has only one piece of work, and may use all its memory. */
    public static void guard() {
        // What work holds for long ends up in the collector's old generation.
        ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
                .findFirst()
                .ifPresent(old -> guarded =
                        new Heap(old.getUsage().getMax(), () -> old.getUsage().getUsed()));
    }

    /** The bytes that one kind of work has claimed in this process. */
    public static long claimedBy(String kind) {
        Heap heap = guarded;
        return heap == null ? 0 : heap.heldBy(kind);
    }

    /** Gives other work a minute to let go of what it holds unclaimed, before a second try at something large. */
    public static void awaitRoom(Progress progress) {
        Heap heap = guarded;
        for (int tick = 0; heap != null && tick < 600 && heap.unclaimed() > heap.capacity / 4; tick++) {
            progress.report("waiting for memory", 0, 0);
            if (tick % 50 == 0) {
                System.gc();
            }
            Calls.pause();
        }
    }

    static @Nullable Heap guarded() {
        return guarded;
    }

    long capacity() {
        return capacity;
    }

    /** Gives more to a piece of work that already has some, or refuses. */
    synchronized void take(String kind, Thread owner, long own, long more) {
        if ((double) own + (double) more > SHARE * (double) capacity) {
            throw Problem.overLimit(
                    "OUT_OF_MEMORY",
                    "The job does not fit in the " + Units.bytes(SHARE * (double) capacity)
                            + " of memory that one may hold: it needs " + Units.bytes((double) own + (double) more)
                            + " or more. Raise the heap where the service runs, as in ORRERY_JAVA_OPTS=-Xmx16g.");
        }
        if ((double) (heldBy(kind) + more) > SHARE * (double) (capacity - total + heldBy(kind))) {
            throw Problem.overLimit(
                            "BUSY",
                            "The service is busy, and this kind of work (" + kind
                                    + ") has used up its share of memory. Try again soon, or add replicas.")
                    .with("kind", kind);
        }
        change(kind, owner, more);
    }

    synchronized void change(String kind, Thread owner, long bytes) {
        held.merge(kind, bytes, Long::sum);
        total += bytes;
        if (claimants.merge(owner, bytes, Long::sum) == 0) {
            claimants.remove(owner);
        }
    }

    /** Whether unclaimed memory, garbage included, is so far over its share that this thread may be blamed. */
    synchronized boolean isOverdrawn(Thread suspect) {
        double share = claimants.containsKey(suspect) ? LAST_SHARE : SHARE;
        return (double) unclaimed() > share * (double) (capacity - total);
    }

    private synchronized long unclaimed() {
        return used.getAsLong() - total;
    }

    private synchronized long heldBy(String kind) {
        return held.getOrDefault(kind, 0L);
    }
}
