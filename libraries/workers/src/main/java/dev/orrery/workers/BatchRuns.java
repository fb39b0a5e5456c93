package dev.orrery.workers;

import com.google.common.base.Throwables;
import com.google.common.hash.Hashing;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.Status;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Outage;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.operation.HandOver;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.worker.v1.Batch;
import dev.orrery.proto.worker.v1.BatchResult;
import io.temporal.api.enums.v1.WorkflowIdConflictPolicy;
import io.temporal.api.enums.v1.WorkflowIdReusePolicy;
import io.temporal.client.WorkflowException;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.CanceledFailure;
import io.temporal.failure.TerminatedFailure;
import io.temporal.failure.TimeoutFailure;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * One job's workflows. Each is named by its tasks, so a job that resumes joins those that its last attempt started,
 * and takes the results that came in while it was down.
 */
final class BatchRuns {
    private static final Executor CALLS = Executors.newFixedThreadPool(4, Calls.daemons("orrery-batch"));
    /** Apart from the calls, which a frozen server holds up. */
    private static final Executor LOOKS = Executors.newCachedThreadPool(Calls.daemons("orrery-queue"));

    private final Temporal temporal;
    private final String job;
    private final Set<WorkflowStub> open = ConcurrentHashMap.newKeySet();
    private volatile boolean ended;
    private volatile boolean handedOver;

    BatchRuns(Temporal temporal, String job) {
        this.temporal = temporal;
        this.job = job;
    }

    /** What keeps an evaluator's tasks, or with an empty name the cores', from being run, if anything does. */
    CompletableFuture<Optional<String>> trouble(String evaluator) {
        String worker = "orrery worker" + (evaluator.isEmpty() ? "" : " --evaluator " + evaluator + "=...");
        return CompletableFuture.supplyAsync(
                () -> temporal.isPolled(Temporal.queueOf(evaluator))
                        .map(polled ->
                                polled ? Optional.<String>empty() : Optional.of("waiting for \"" + worker + "\""))
                        .orElse(Optional.of(
                                "waiting: The Temporal server at " + temporal.address + " does not answer.")),
                LOOKS);
    }

    /** The result has no outcomes if someone ended the workflow. A failure is a {@link Problem}. */
    CompletableFuture<BatchResult> start(long firstIndex, Batch batch) {
        return CompletableFuture.supplyAsync(() -> join(firstIndex, batch), CALLS)
                .thenCompose(workflow ->
                        workflow.getResultAsync(byte[].class).whenComplete((bytes, failure) -> open.remove(workflow)))
                .handle((bytes, failure) -> failure == null ? parse(bytes) : explain(failure));
    }

    /** Workers learn of it at their next heartbeat. It waits a moment, as the process may be about to end. */
    void cancel() {
        // The replica that takes the job over joins these workflows.
        handedOver = HandOver.isUnderWay();
        ended = true;
        if (handedOver) {
            return;
        }
        CompletableFuture<?>[] all = open.stream()
                .map(workflow -> CompletableFuture.runAsync(() -> terminate(workflow), CALLS))
                .toArray(CompletableFuture<?>[]::new);
        CompletableFuture.allOf(all)
                .completeOnTimeout(null, 800, TimeUnit.MILLISECONDS)
                .join();
    }

    private WorkflowStub join(long firstIndex, Batch batch) {
        if (ended) {
            throw Calls.cancelled();
        }
        byte[] bytes = batch.toByteArray();
        String id = job + "/" + firstIndex + "-"
                + Hashing.sha256().hashBytes(bytes).toString().substring(0, 24);
        WorkflowStub workflow = temporal.client.newUntypedWorkflowStub(
                BatchWorkflow.TYPE,
                WorkflowOptions.newBuilder()
                        .setWorkflowId(id)
                        .setTaskQueue(Temporal.WORKFLOWS)
                        .setWorkflowIdConflictPolicy(WorkflowIdConflictPolicy.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING)
                        .setWorkflowIdReusePolicy(
                                WorkflowIdReusePolicy.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY)
                        .setWorkflowTaskTimeout(Duration.ofSeconds(15))
                        .build());
        try {
            workflow.start(batch.getQueue(), bytes);
        } catch (WorkflowExecutionAlreadyStarted finished) {
            return temporal.client.newUntypedWorkflowStub(id);
        }
        open.add(workflow);
        if (ended && !handedOver) {
            terminate(workflow);
        }
        return workflow;
    }

    private static void terminate(WorkflowStub workflow) {
        try {
            workflow.terminate("Its job has ended.");
        } catch (WorkflowException gone) {
            // It has just finished, or it will with nobody waiting.
        }
    }

    private static BatchResult parse(byte[] bytes) {
        return Statuses.unchecked(() -> BatchResult.parseFrom(bytes));
    }

    private BatchResult explain(Throwable failure) {
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            if (cause instanceof TerminatedFailure || cause instanceof CanceledFailure) {
                return BatchResult.getDefaultInstance();
            }
            if (cause instanceof ApplicationFailure own && own.getType().equals(BatchActivity.PROBLEM)) {
                try {
                    throw Statuses.problemOf(Status.parseFrom(own.getDetails().get(byte[].class)));
                } catch (InvalidProtocolBufferException e) {
                    throw Statuses.problemOf(e);
                }
            }
        }
        throw Problem.unavailable( // A task that has outlived every attempt would kill the next workers too.
                        Throwables.getRootCause(failure) instanceof TimeoutFailure ? "TASK_LOST" : Outage.TEMPORAL,
                        "The Temporal server at " + temporal.address + " could not have a task of " + job + " run: "
                                + Throwables.getRootCause(failure).getMessage()
                                + ". See that the server and the workers stay up.")
                .causedBy(failure);
    }
}
