package dev.orrery.workers;

import com.google.protobuf.Message;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.model.problem.Progress;
import java.io.IOException;

/**
 * Spreads independent tasks. Every back end fills the job's window, delivers the oldest result, and fills the window
 * again, so a job sees the same sequence of calls on any number of workers. Safe for several jobs at once.
 */
public interface Workers extends AutoCloseable {
    /** The back end that the operator chose. It connects to nothing until a job runs. */
    static Workers of(ServiceContext context) {
        return context.temporal().isPresent()
                ? new TemporalWorkers(context.temporal().get())
                : LocalWorkers.of(0, context.evaluators());
    }

    /** Whether tasks run in other processes, which must be able to fetch what the tasks name. */
    boolean isRemote();

    /** Refuses an evaluator that no worker can ever have. */
    default void require(String evaluator) {}
    /**
     * Runs a job to its end. A task that meets an outage is run again. Any other failed task ends the job when that
     * task's turn comes, with the task's own failure; a job that should outlive failures puts them in its results. A
     * cancellation thrown by {@code progress} ends it promptly. Either way the tasks in flight are cancelled. What the
     * journal holds is delivered from it and not run again.
     */
    <T extends Message, R extends Message> void run(
            TaskKind<T, R> kind, Job<T, R> job, Journal journal, Progress progress) throws IOException;

    @Override
    void close();
}
