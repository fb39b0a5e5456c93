package dev.orrery.workers;

import io.temporal.activity.ActivityOptions;
import io.temporal.common.RetryOptions;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.time.Duration;

/**
 * Has one batch run by whichever worker pulls it, and again if that worker falls silent. With a workflow for each
 * batch, a history has a dozen events however long the job is.
 */
@WorkflowInterface
public interface BatchWorkflow {
    String TYPE = "orrery.Batch";

    @WorkflowMethod(name = TYPE)
    byte[] run(String queue, byte[] batch);

    /** The one implementation. */
    final class Retrying implements BatchWorkflow {
        @Override
        public byte[] run(String queue, byte[] batch) {
            ActivityOptions options = ActivityOptions.newBuilder()
                    .setTaskQueue(queue)
                    .setStartToCloseTimeout(Duration.ofDays(30))
                    .setHeartbeatTimeout(Duration.ofSeconds(10))
                    // A task that kills every worker that takes it must not go round for ever.
                    .setRetryOptions(RetryOptions.newBuilder()
                            .setMaximumInterval(Duration.ofSeconds(10))
                            .setMaximumAttempts(20)
                            .build())
                    .build();
            return Workflow.newActivityStub(BatchActivity.class, options).run(batch);
        }
    }
}
