package dev.orrery.kit.operation;

import com.google.protobuf.Message;
import dev.orrery.model.problem.Progress;
import java.io.IOException;

/** What an operation does. Its result fits in one message; a larger one is stored, and this one names it. */
@FunctionalInterface
public interface Work {
    Message run(Progress progress) throws IOException;

    /** Removes what was stored for it alone. It is called once the outcome is kept, so never after a hand-over. */
    default void finish(boolean succeeded) throws IOException {}

    /** Frees what it holds in this process, whether or not it ever ran. */
    default void release() throws IOException {}
}
