package dev.orrery.kit.call;

import dev.orrery.model.problem.Progress;
import org.jspecify.annotations.Nullable;

/** Progress that also counts what one piece of work claims against its kind's share of the {@link Heap}, until it is closed. */
public final class Claim implements Progress, AutoCloseable {
    private final Progress progress;
    private final @Nullable Heap heap;
    private final String kind = Heap.KIND.get();
    private final Thread owner = Thread.currentThread();
    private long bytes;

    public Claim(Progress progress) {
        this(progress, Heap.guarded());
    }

    Claim(Progress progress, @Nullable Heap heap) {
        this.progress = progress;
        this.heap = heap;
    }

    @Override
    public void report(String stage, long done, long total) {
        progress.report(stage, done, total);
    }

    @Override
    public synchronized void claim(long more) {
        if (heap != null && more > 0) {
            heap.take(kind, owner, bytes, more);
            bytes += more;
        }
    }

    @Override
    public synchronized void close() {
        if (heap != null) {
            heap.change(kind, owner, -bytes);
            bytes = 0;
        }
    }
}
