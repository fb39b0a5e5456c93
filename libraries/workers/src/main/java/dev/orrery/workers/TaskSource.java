package dev.orrery.workers;

import dev.orrery.kit.hosting.ServiceContext;
import java.util.List;

/** A service that has tasks for workers in other processes. */
public interface TaskSource {
    /** Its kinds of task. They fetch what a task names through the context's channels, and use no store. */
    List<TaskKind<?, ?>> taskKinds(ServiceContext context);
}
