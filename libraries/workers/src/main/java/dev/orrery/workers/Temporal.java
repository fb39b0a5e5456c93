package dev.orrery.workers;

import com.google.common.base.Throwables;
import dev.orrery.kit.hosting.TemporalAddress;
import dev.orrery.model.problem.Problem;
import io.grpc.StatusRuntimeException;
import io.temporal.api.enums.v1.TaskQueueType;
import io.temporal.api.taskqueue.v1.TaskQueue;
import io.temporal.api.workflowservice.v1.DescribeNamespaceRequest;
import io.temporal.api.workflowservice.v1.DescribeTaskQueueRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import io.temporal.worker.WorkerFactory;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A connection to a Temporal server, with time limits that hold on a starved machine. */
final class Temporal implements AutoCloseable {
    /** The services poll this queue for workflow tasks. Workers poll only for activities. */
    static final String WORKFLOWS = "orrery-batches";

    private static final long FIRST_ANSWER_SECONDS = 25;

    final WorkflowClient client;
    final WorkerFactory factory;
    final TemporalAddress address;
    private final WorkflowServiceStubs stubs;
    private final String namespace = System.getenv().getOrDefault("ORRERY_TEMPORAL_NAMESPACE", "default");

    Temporal(TemporalAddress address) {
        this.address = address;
        stubs = WorkflowServiceStubs.newServiceStubs(WorkflowServiceStubsOptions.newBuilder()
                .setTarget(address.toString())
                .setSslContext(address.tls())
                .setSystemInfoTimeout(Duration.ofSeconds(FIRST_ANSWER_SECONDS))
                .setRpcTimeout(Duration.ofSeconds(60))
                .build());
        try {
            var unused = stubs.blockingStub()
                    .withDeadlineAfter(FIRST_ANSWER_SECONDS, TimeUnit.SECONDS)
                    .describeNamespace(DescribeNamespaceRequest.newBuilder()
                            .setNamespace(namespace)
                            .build());
        } catch (StatusRuntimeException e) {
            stubs.shutdownNow();
            throw Problem.unavailable(
                            "NO_TEMPORAL",
                            "The namespace \"" + namespace + "\" of the Temporal server at " + address
                                    + " cannot be reached ("
                                    + (e.getCause() == null
                                            ? e.getStatus().getCode()
                                            : Throwables.getRootCause(e).getMessage())
                                    + "). Start one with \"temporal server start-dev\", or correct"
                                    + " --temporal, --temporal-ca and ORRERY_TEMPORAL_NAMESPACE.")
                    .causedBy(e);
        }
        client = WorkflowClient.newInstance(
                stubs,
                WorkflowClientOptions.newBuilder().setNamespace(namespace).build());
        factory = WorkerFactory.newInstance(client);
    }

    /** The task queue of an evaluator's devices, or with an empty name that of the cores. */
    static String queueOf(String evaluator) {
        return evaluator.isEmpty() ? "orrery-cores" : "orrery-evaluator-" + evaluator;
    }

    /** Whether any worker has polled a queue in the last few minutes, or nothing if the server does not say. */
    Optional<Boolean> isPolled(String queue) {
        try {
            return Optional.of(stubs.blockingStub()
                            .withDeadlineAfter(10, TimeUnit.SECONDS)
                            .describeTaskQueue(DescribeTaskQueueRequest.newBuilder()
                                    .setNamespace(namespace)
                                    .setTaskQueue(TaskQueue.newBuilder().setName(queue))
                                    .setTaskQueueType(TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY)
                                    .build())
                            .getPollersCount()
                    > 0);
        } catch (StatusRuntimeException e) {
            return Optional.empty();
        }
    }

    @Override
    public void close() {
        factory.shutdownNow();
        stubs.shutdownNow();
    }
}
