package dev.orrery.workers;

import dev.orrery.kit.call.Calls;
import dev.orrery.model.problem.Progress;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Tasks that share something, such as a heap or an evaluator, and so may fail through each other's fault. */
public final class FailureDomain {
    private int running;
    private long started;
    /** Tasks that run alone, or wait to. */
    private int loners;

    /** Runs a task. If its result is suspect and another task ran beside it, it runs once more, alone. */
    public <T> T run(Supplier<T> task, Predicate<T> suspect, Progress progress) {
        long startedBefore;
        boolean crowded;
        synchronized (this) {
            await(() -> loners == 0, progress);
            crowded = running++ > 0;
            startedBefore = ++started;
        }
        T result;
        try {
            result = task.get();
        } finally {
            synchronized (this) {
                crowded |= started > startedBefore;
                running--;
                notifyAll();
            }
        }
        return crowded && suspect.test(result) ? runAlone(task, progress) : result;
    }

    /** Runs a task once those under way have ended, and lets none start beside it. */
    public <T> T runAlone(Supplier<T> task, Progress progress) {
        boolean entered = false;
        try {
            synchronized (this) {
                loners++;
                await(() -> running == 0, progress);
                running++;
                entered = true;
            }
            return task.get();
        } finally {
            synchronized (this) {
                loners--;
                running -= entered ? 1 : 0;
                notifyAll();
            }
        }
    }

    private synchronized void await(BooleanSupplier ready, Progress progress) {
        try {
            while (!ready.getAsBoolean()) {
                progress.report("", 0, 0);
                wait(100);
            }
        } catch (InterruptedException e) {
            throw Calls.interrupted(e);
        }
    }
}
