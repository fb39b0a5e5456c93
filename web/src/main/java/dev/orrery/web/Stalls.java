package dev.orrery.web;

import dev.orrery.kit.call.Calls;
import dev.orrery.model.problem.Limit;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.function.IOSupplier;

/** Gives each request a thread, and drops a client that keeps it waiting. An interrupt closes that thread's socket. */
final class Stalls implements Executor, AutoCloseable {
    /** For the handshake and the headers, which come before anyone has shown a token. */
    private static final long HEAD_SECONDS = 20;

    private final ExecutorService threads = Executors.newCachedThreadPool(Calls.daemons("orrery-web"));
    private final ScheduledExecutorService clock =
            Executors.newSingleThreadScheduledExecutor(Calls.daemons("orrery-web-stalls"));
    private final Map<Thread, Long> deadlines = new ConcurrentHashMap<>();

    Stalls() {
        var unused = clock.scheduleWithFixedDelay(this::dropLate, 1, 1, TimeUnit.SECONDS);
    }

    @Override
    public void execute(Runnable request) {
        threads.execute(() -> {
            watch(HEAD_SECONDS);
            try {
                request.run();
            } finally {
                stopWatching();
            }
        });
    }

    /** Does one read or write, for which a welcome client has as long as a gRPC stream's has. */
    <T> T await(boolean welcome, IOSupplier<T> transfer) throws IOException {
        watch(welcome ? Limit.IDLE_SECONDS.value() : HEAD_SECONDS);
        try {
            return transfer.get();
        } finally {
            stopWatching();
        }
    }

    void stopWatching() {
        deadlines.remove(Thread.currentThread());
    }

    @Override
    public void close() {
        clock.shutdownNow();
        threads.shutdownNow();
    }

    private void watch(long seconds) {
        deadlines.put(Thread.currentThread(), System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds));
    }

    private void dropLate() {
        for (Thread watched : deadlines.keySet()) {
            deadlines.computeIfPresent(watched, (thread, deadline) -> {
                if (System.nanoTime() - deadline > 0) {
                    thread.interrupt();
                }
                return deadline;
            });
        }
    }
}
