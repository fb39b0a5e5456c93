package dev.orrery.kit.operation;

import com.google.longrunning.Operation;
import com.google.protobuf.Any;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Gate;
import dev.orrery.kit.call.Heap;
import dev.orrery.kit.call.RequestId;
import dev.orrery.kit.call.Statuses;
import dev.orrery.model.problem.Progress;
import io.grpc.Context;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** One operation: its progress, and then its outcome. */
final class Running implements Progress {
    private record Position(String stage, long done, long total) {}

    private final String name;
    private final String title;
    private final CountDownLatch finished = new CountDownLatch(1);
    // Cancelling a context also cancels the calls that the work has made to other services.
    private final Context.CancellableContext context =
            RequestId.detached().withValue(Heap.KIND, Operations.KIND).withCancellation();
    private volatile Progress wanted = Progress.NONE;
    private volatile Position position = new Position("starting", 0, 0);
    private volatile Operation outcome = Operation.getDefaultInstance();

    Running(String name, String title) {
        this.name = name;
        this.title = title;
    }

    /** The outcome is shown only once {@code keep} has had the chance to store it. */
    void run(Gate.Place place, Operations.Work work, Runnable keep) {
        Operation.Builder result = Operation.newBuilder().setDone(true);
        Context previous = context.attach();
        try (place) {
            position = new Position("queued", 0, 0);
            place.awaitTurn();
            position = new Position("starting", 0, 0);
            wanted = Calls.whileWanted();
            result.setResponse(Any.pack(work.run(this)));
        } catch (IOException | RuntimeException | VirtualMachineError | LinkageError failure) {
            result.setError(Statuses.of(failure));
        } finally {
            context.detachAndCancel(previous, null);
            outcome = result.build();
            keep.run();
            finished.countDown();
        }
    }

    @Override
    public void report(String stage, long done, long total) {
        wanted.report(stage, done, total);
        position = new Position(stage, done, total);
    }

    String name() {
        return name;
    }

    boolean isDone() {
        return finished.getCount() == 0;
    }

    void cancel() {
        context.cancel(null);
    }

    void await(long millis) {
        try {
            finished.await(millis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Calls.cancelled().causedBy(e);
        }
    }

    Operation describe() {
        return isDone()
                ? state()
                : state().toBuilder().setDone(false).clearResult().build();
    }

    Operation state() {
        Position now = position;
        var progress = dev.orrery.proto.type.v1.Progress.newBuilder()
                .setTitle(title)
                .setStage(now.stage())
                .setDoneCount(now.done())
                .setTotalCount(now.total());
        return outcome.toBuilder()
                .setName(name)
                .setMetadata(Any.pack(progress.build()))
                .build();
    }
}
