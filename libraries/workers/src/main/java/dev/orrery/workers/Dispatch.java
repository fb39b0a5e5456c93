package dev.orrery.workers;

import dev.orrery.proto.worker.v1.Outcome;
import java.util.Optional;
import java.util.concurrent.Future;

/** A back end's part in one run of a job. For one thread. Closing it cancels the tasks in flight. */
interface Dispatch<T> extends AutoCloseable {
    Future<Outcome> submit(long index, T task);

    /**
     * Called again and again while the job waits for a result, to send on what is being held for a batch.
     *
     * @param starved whether the job has no more tasks for now
     * @return what is wrong, if the user should know
     */
    default Optional<String> waiting(boolean starved) {
        return Optional.empty();
    }

    @Override
    void close();
}
