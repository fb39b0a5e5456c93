package dev.orrery.kit.call;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/**
 * Bounds work that cannot know its size ahead, such as reading a file. The JVM cannot say who holds memory, so a piece
 * of work is blamed when unclaimed memory is over its share of the {@link Heap}, and it has allocated much itself.
 */
final class MemoryWatch {
    private static final int BLAMED_PARTS = 4;

    private final @Nullable Heap heap = Heap.guarded();
    private final Thread thread = Thread.currentThread();
    private long allocatedBefore = heap == null ? 0 : allocated();

    void check() {
        if (heap != null
                && thread.equals(Thread.currentThread())
                && allocated() - allocatedBefore > heap.capacity() / BLAMED_PARTS
                && heap.isOverdrawn(thread)) {
            // The usage after the last collection would not do: it stays high once the work to blame has gone.
            System.gc();
            if (heap.isOverdrawn(thread)) {
                throw Statuses.problemOf(new OutOfMemoryError());
            }
            allocatedBefore = allocated();
        }
    }

    private static long allocated() {
        return ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
    }
}
