package dev.orrery.kit.call;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import io.grpc.Context;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Answers calls with plain Java: whatever the work throws reaches the client through {@link Statuses}. */
public final class Calls {
    private static final Executor STREAMS = Executors.newCachedThreadPool(daemons("orrery-stream"));

    private Calls() {}

    @FunctionalInterface
    public interface Answer<R> {
        R get() throws IOException;
    }

    @FunctionalInterface
    public interface Producer<R> {
        void produce(Consumer<R> send) throws IOException;
    }

    public static <R> void unary(StreamObserver<R> responses, Answer<R> answer) {
        try {
            responses.onNext(Claim.during(answer::get));
        } catch (IOException | RuntimeException | Error failure) {
            responses.onError(Statuses.exceptionOf(failure));
            return;
        }
        responses.onCompleted();
    }

    /** Streams an answer. {@code send} blocks while the client is behind, and throws once it has gone. */
    public static <R> void stream(StreamObserver<R> responses, Producer<R> producer) {
        ServerCallStreamObserver<R> call = (ServerCallStreamObserver<R>) responses;
        Semaphore changed = new Semaphore(0);
        call.setOnReadyHandler(changed::release);
        call.setOnCancelHandler(changed::release);
        // gRPC delivers those signals on the calling thread, so the producer needs another.
        STREAMS.execute(Context.current().wrap(() -> produce(call, changed, producer)));
    }

    /** Stops the work of the current call once its client has cancelled it or its deadline has passed. */
    public static Progress whileWanted() {
        Context context = Context.current();
        MemoryWatch memory = new MemoryWatch();
        return (stage, done, total) -> {
            if (context.isCancelled()) {
                throw cancelled();
            }
            memory.check();
        };
    }

    /** Makes threads that do not keep the process alive. */
    public static ThreadFactory daemons(String name) {
        return task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** Waits for a signal, but briefly, so that the caller can look for cancellation. */
    public static void pause(Semaphore signal) {
        try {
            if (signal.tryAcquire(100, TimeUnit.MILLISECONDS)) {
                signal.drainPermits();
            }
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    /** Waits as briefly for nothing, between two tries. */
    public static void pause() {
        pause(new Semaphore(0));
    }

    /** What to throw when a wait is interrupted. The thread stays marked. */
    public static Problem interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return cancelled().causedBy(cause);
    }

    public static Problem cancelled() {
        return new Problem(Problem.Kind.CANCELLED, "CANCELLED", "The work was cancelled, or its deadline passed.");
    }

    private static <R> void produce(ServerCallStreamObserver<R> call, Semaphore changed, Producer<R> producer) {
        Progress wanted = whileWanted();
        Consumer<R> send = response -> {
            wanted.report("", 0, 0);
            while (!call.isReady()) {
                pause(changed);
                wanted.report("", 0, 0);
            }
            call.onNext(response);
        };
        try {
            Claim.during(() -> {
                producer.produce(send);
                return Boolean.TRUE;
            });
        } catch (IOException | RuntimeException | Error failure) {
            call.onError(Statuses.exceptionOf(failure));
            return;
        }
        call.onCompleted();
    }
}
