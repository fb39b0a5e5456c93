package dev.orrery.benchmarks;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.ref.Reference;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** The most heap that some work holds alive while it runs, and what its result holds. What was there before is left out. */
record LiveHeap(double peakMegabytes, double resultMegabytes) {
    private static final int SAMPLES = 16;
    /** The serial collector leaves some dead objects in place, except at every fourth full collection. */
    private static final int TO_COMPACT = 4;

    /** Stops the work for a full collection at even intervals of the time that it is known to take. */
    static LiveHeap of(Callable<Object> work, double seconds) throws Exception {
        long before = settled();
        FutureTask<Object> task = new FutureTask<>(work);
        new Thread(task).start();
        long peak = before;
        while (!task.isDone()) {
            LockSupport.parkNanos((long) (1e9 * seconds / SAMPLES));
            peak = Math.max(peak, collected());
        }
        Object result = task.get();
        try {
            long after = Math.max(before, settled());
            return new LiveHeap((double) (Math.max(peak, after) - before) / 1e6, (double) (after - before) / 1e6);
        } finally {
            Reference.reachabilityFence(result);
        }
    }

    private static long settled() {
        return LongStream.generate(LiveHeap::collected).limit(TO_COMPACT).min().orElseThrow();
    }

    private static long collected() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .map(MemoryPoolMXBean::getCollectionUsage)
                .mapToLong(usage -> usage.getUsed())
                .sum();
    }
}
