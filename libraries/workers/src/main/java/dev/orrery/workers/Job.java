package dev.orrery.workers;

import com.google.protobuf.Message;
import dev.orrery.proto.worker.v1.JournalEntry;
import java.io.IOException;
import java.util.Optional;

/**
 * Issues tasks and takes their results, all on the thread that called {@link Workers#run}. A job must be
 * deterministic: given the same results it issues the same tasks. It can then be resumed by running it again and
 * answering from its journal.
 */
public interface Job<T extends Message, R extends Message> {
    /** Names this run and no other, such as {@code campaigns/ID}. */
    String name();

    /** What its progress is shown as. */
    default String stage() {
        return name();
    }

    /** The evaluator that its tasks need, or empty for a core. */
    default String evaluator() {
        return "";
    }

    /** Whether to end now and drop the tasks in flight. The time counts earlier attempts. */
    default boolean isOver(double elapsedSeconds) {
        return false;
    }

    /** The most tasks that may be issued but not yet delivered. It must not depend on the number of workers. */
    int window();

    /** The number of tasks, for showing progress, or 0 if that is not known. */
    long total();

    /** The next task, or none until another result is delivered. With none in flight either, the job ends. */
    Optional<T> next();

    /** Takes a result. Each task's is delivered once, in the order of issue. The entry says who ran it and when. */
    void accept(T task, R result, JournalEntry entry) throws IOException;
}
