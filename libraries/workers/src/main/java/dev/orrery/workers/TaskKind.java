package dev.orrery.workers;

import com.google.protobuf.Message;
import com.google.protobuf.Parser;
import dev.orrery.model.problem.Progress;
import java.io.IOException;

/**
 * A kind of independent task. A task is a small message that names its data, and so is its result. A back end may run
 * a task more than once and on any worker, so the same task must always give the same result and change nothing else.
 */
public interface TaskKind<T extends Message, R extends Message> {
    /** A constant such as {@code gpu.faults.v1}, by which a worker in another process finds the code. */
    String name();

    Parser<T> taskParser();

    Parser<R> resultParser();

    /** Runs one task, on any thread. Reporting progress throws once the result is no longer wanted. */
    R run(T task, WorkerDevice device, Progress progress) throws IOException;
}
