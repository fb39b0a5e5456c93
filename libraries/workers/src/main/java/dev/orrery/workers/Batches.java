package dev.orrery.workers;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.orrery.proto.worker.v1.Batch;
import dev.orrery.proto.worker.v1.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Gathers short tasks into batches, since a workflow costs tens of milliseconds. No result depends on the batching. */
final class Batches<T extends Message> implements Dispatch<T> {
    private static final double BATCH_SECONDS = 0.5;
    private static final int BATCH_BYTES = 200_000;
    /** So many batches fit a window, at least, so that so many devices can work. */
    private static final int LEAST_IN_WINDOW = 8;

    private static final long SECOND = 1_000_000_000;

    private record Held(long index, ByteString task, CompletableFuture<Outcome> outcome) {}

    private final BatchRuns runs;
    private final String kind;
    private final Job<T, ?> job;
    private final String queue;
    private final List<Held> held = new ArrayList<>();
    private final long startNanos = System.nanoTime();
    private long heardNanos = startNanos;
    private Optional<String> trouble = Optional.empty();
    private boolean looking;
    private int running;
    /** The running means of a task's time and size; negative until one is known. */
    private double seconds = -1;

    private double bytes;

    Batches(BatchRuns runs, String kind, Job<T, ?> job) {
        this.runs = runs;
        this.kind = kind;
        this.job = job;
        queue = Temporal.queueOf(job.evaluator());
    }

    @Override
    public synchronized Future<Outcome> submit(long index, T task) {
        Held fresh = new Held(index, task.toByteString(), new CompletableFuture<>());
        held.add(fresh);
        return fresh.outcome();
    }

    @Override
    public synchronized Optional<String> waiting(boolean starved) {
        long now = System.nanoTime();
        // Until a task's length is known, a few go alone, and more as they turn out to be long.
        long most = seconds < 0 ? LEAST_IN_WINDOW * (1 + (now - startNanos) / SECOND) : Long.MAX_VALUE;
        int size = size();
        while (running < most && !held.isEmpty() && (held.size() >= size || starved || running == 0)) {
            List<Held> first = held.subList(0, Math.min(size, held.size()));
            List<Held> batch = List.copyOf(first);
            first.clear();
            send(batch);
        }
        if (!looking && now - heardNanos > 3 * SECOND) {
            looking = true;
            var unused = runs.trouble(job.evaluator()).thenAccept(this::note);
        }
        return trouble;
    }

    @Override
    public void close() {
        runs.cancel();
    }

    private synchronized void note(Optional<String> found) {
        looking = false;
        heardNanos = System.nanoTime();
        trouble = found;
    }

    private int size() {
        double fitting = seconds < 0 ? 1 : Math.min(BATCH_SECONDS / seconds, BATCH_BYTES / bytes);
        return (int) Math.max(1, Math.min(fitting, (double) job.window() / LEAST_IN_WINDOW));
    }

    private void send(List<Held> tasks) {
        Batch batch = Batch.newBuilder()
                .setKind(kind)
                .setQueue(queue)
                .addAllTasks(tasks.stream().map(Held::task).toList())
                .build();
        running++;
        var unused = runs.start(tasks.get(0).index(), batch).whenComplete((result, failure) -> {
            if (failure == null) {
                receive(tasks, result.getOutcomesList());
            } else {
                fail(tasks, failure);
            }
        });
    }

    private synchronized void fail(List<Held> tasks, Throwable failure) {
        running--;
        tasks.forEach(task -> task.outcome().completeExceptionally(failure));
    }

    private synchronized void receive(List<Held> tasks, List<Outcome> outcomes) {
        running--;
        trouble = Optional.empty();
        heardNanos = System.nanoTime();
        for (int i = 0; i < outcomes.size(); i++) {
            Outcome outcome = outcomes.get(i);
            double weight = seconds < 0 ? 1 : 0.25;
            bytes += weight * (outcome.getSerializedSize() + tasks.get(i).task().size() - bytes);
            seconds += weight * (outcome.getSeconds() - seconds);
            tasks.get(i).outcome().complete(outcome);
        }
        Lists.partition(tasks.subList(outcomes.size(), tasks.size()), size()).forEach(this::send);
    }
}
