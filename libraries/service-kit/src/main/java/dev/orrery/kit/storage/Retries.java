package dev.orrery.kit.storage;

import dev.orrery.kit.call.Calls;
import dev.orrery.model.problem.Problem;
import io.grpc.Context;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Carries one request to the database or to S3 over a restart of its server. */
final class Retries {
    /** With one more attempt's timeout, a server that is down or frozen is still reported within a minute. */
    static final Duration PATIENCE = Duration.ofSeconds(25);
    /** For the first request of a process, whose failure is more likely a wrong address. */
    static final Duration AT_START = Duration.ofSeconds(8);

    private static final int LONGEST_PAUSE_TICKS = 10;

    private Retries() {}

    /** Repeats an idempotent request while it fails in a way that may pass, and the current call is wanted. */
    static <T> T of(Duration patience, Predicate<Problem> passing, Supplier<T> request) {
        long end = System.nanoTime() + patience.toNanos();
        for (int ticks = 1; ; ticks = Math.min(2 * ticks, LONGEST_PAUSE_TICKS)) {
            try {
                return request.get();
            } catch (Problem problem) {
                if (!passing.test(problem) || System.nanoTime() - end >= 0) {
                    throw problem;
                }
            }
            for (int tick = 0; tick < ticks; tick++) {
                if (Context.current().isCancelled()) {
                    throw Calls.cancelled();
                }
                Calls.pause();
            }
        }
    }
}
