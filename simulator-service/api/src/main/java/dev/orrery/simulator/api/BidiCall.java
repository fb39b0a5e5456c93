package dev.orrery.simulator.api;

import dev.orrery.kit.call.Calls;
import dev.orrery.model.problem.Limit;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOBiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The server's end of a two-way stream, as plain code on a thread of its own. It reads no faster than that code, and
 * all the call's state lives on that thread's stack, so a call that is cancelled or left idle leaves nothing behind.
 */
final class BidiCall<Q> implements StreamObserver<Q> {

    private final ServerCallStreamObserver<?> call;
    private final Queue<Q> arrived = new ConcurrentLinkedQueue<>();
    private final Semaphore changed = new Semaphore(0);
    private final long idleNanos = TimeUnit.SECONDS.toNanos(Limit.IDLE_SECONDS.value());
    private volatile boolean ended;
    private volatile boolean broken;

    private BidiCall(ServerCallStreamObserver<?> call) {
        this.call = call;
    }

    static <Q, R> StreamObserver<Q> start(StreamObserver<R> responses, IOBiConsumer<BidiCall<Q>, Consumer<R>> party) {
        ServerCallStreamObserver<R> call = (ServerCallStreamObserver<R>) responses;
        call.disableAutoRequest();
        call.request(1);
        BidiCall<Q> requests = new BidiCall<>(call);
        Calls.stream(responses, send -> party.accept(requests, send));
        return requests;
    }

    /** Waits for the next request. Returns null once the client has closed its side. */
    @Nullable
    Q next() {
        long began = System.nanoTime();
        while (arrived.isEmpty() && !ended) {
            if (broken || io.grpc.Context.current().isCancelled()) {
                throw Calls.cancelled();
            }
            if (System.nanoTime() - began > idleNanos) {
                throw Limit.IDLE_SECONDS.exceededBy("The client's silence");
            }
            Calls.pause(changed);
        }
        call.request(1);
        return arrived.poll();
    }

    @Override
    public void onNext(Q request) {
        arrived.add(request);
        changed.release();
    }

    @Override
    public void onError(Throwable failure) {
        broken = true;
        changed.release();
    }

    @Override
    public void onCompleted() {
        ended = true;
        changed.release();
    }
}
