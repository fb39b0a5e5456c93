package dev.orrery.kit.call;

import dev.orrery.model.problem.Reservation;
import java.io.IOException;

/** What one call, operation or task has reserved of its kind's share of the {@link Heap}, until it is closed. */
public final class Claim implements AutoCloseable {
    private final Heap heap;
    private final String kind = Heap.KIND.get();
    private final Thread owner = Thread.currentThread();
    private long bytes;

    Claim(Heap heap) {
        this.heap = heap;
    }

    /** Runs a piece of work, and counts every {@link Reservation} that it makes. */
    public static <T> T during(Reservation.Work<T, IOException> work) throws IOException {
        Heap heap = Heap.guarded();
        if (heap == null) {
            return work.run();
        }
        try (Claim claim = new Claim(heap)) {
            return Reservation.within(claim::add, work);
        }
    }

    synchronized void add(long more) {
        if (more > 0) {
            heap.take(kind, owner, bytes, more);
        } else {
            heap.change(kind, owner, more);
        }
        bytes += more;
    }

    @Override
    public synchronized void close() {
        add(-bytes);
    }
}
