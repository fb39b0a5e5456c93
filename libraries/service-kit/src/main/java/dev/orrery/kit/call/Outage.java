package dev.orrery.kit.call;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Lets one job wait for a peer, a database or a blob store to come back. For one thread. */
public final class Outage {
    public static final String CATALOGUE = "CATALOGUE_FAILURE";
    public static final String BLOB_STORE = "BLOB_STORE_FAILURE";
    public static final String TEMPORAL = "TEMPORAL_FAILURE";
    public static final String EVALUATOR = "EVALUATOR_DOWN";
    public static final String STOPPING = "STOPPING";
    /** A peer that cannot be reached sends no reason, so its status code stands in. */
    public static final String NO_ANSWER = "UNAVAILABLE";

    private static final Set<String> PASSING =
            Set.of(CATALOGUE, BLOB_STORE, TEMPORAL, EVALUATOR, STOPPING, NO_ANSWER, "BUSY");
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    /** Any failure shows sooner than this, so one that comes later belongs to a new outage. */
    private static final Duration CALM = Duration.ofMinutes(3);

    private static final int TICKS_BETWEEN_TRIES = 10;

    private final LongSupplier nanos;
    private @Nullable String cause;
    private long firstNanos;
    private long lastNanos;

    public Outage() {
        this(System::nanoTime);
    }

    Outage(LongSupplier nanos) {
        this.nanos = nanos;
    }

    /** Whether trying again may be all that it takes. */
    public static boolean mayPass(Problem problem) {
        return PASSING.contains(problem.reason());
    }

    /** Pauses before the next try, with the problem as the stage, or gives up if the outage has lasted too long. */
    public void endure(Problem problem, Progress progress) {
        long now = nanos.getAsLong();
        if (cause == null || now - lastNanos > CALM.toNanos()) {
            firstNanos = now;
        }
        lastNanos = now;
        if (now - firstNanos > PATIENCE.toNanos()) {
            throw Problem.unavailable(
                            "LONG_OUTAGE", "Gave up after " + PATIENCE.toMinutes() + " minutes. " + problem.message())
                    .causedBy(problem);
        }
        String stage = "waiting: " + problem.message();
        cause = stage;
        for (int tick = 0; tick < TICKS_BETWEEN_TRIES; tick++) {
            progress.report(stage, 0, 0);
            Calls.pause();
        }
    }

    /** The stage to show, until the outage is over. */
    public Optional<String> stage() {
        return Optional.ofNullable(cause);
    }

    public void end() {
        cause = null;
    }
}
