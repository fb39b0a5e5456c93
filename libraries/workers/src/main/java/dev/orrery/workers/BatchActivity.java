package dev.orrery.workers;

import io.temporal.activity.ActivityInterface;
import io.temporal.activity.ActivityMethod;

/** What a worker does for Temporal. */
@ActivityInterface
public interface BatchActivity {
    /** The type of a failure whose detail is a {@code google.rpc.Status}. */
    String PROBLEM = "orrery.Problem";

    /** Takes a {@code Batch} and returns a {@code BatchResult}, as bytes, which Temporal would otherwise make JSON of. */
    @ActivityMethod(name = "orrery.RunBatch")
    byte[] run(byte[] batch);
}
