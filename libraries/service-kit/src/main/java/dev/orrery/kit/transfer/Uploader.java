package dev.orrery.kit.transfer;

import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Statuses;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.ClientResponseObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The client's end of a stream of requests, which sends no faster than the server reads. */
public final class Uploader<Q, R> implements ClientResponseObserver<Q, R> {
    private final Semaphore changed = new Semaphore(0);
    private volatile @Nullable R response;
    private volatile @Nullable Throwable failure;
    private volatile boolean ended;

    private Uploader() {}

    /** Makes a call such as {@code stub::uploadWorkload}, sends what is produced, and returns the answer. */
    public static <Q, R> R call(Function<StreamObserver<R>, StreamObserver<Q>> method, Calls.Producer<Q> producer) {
        Uploader<Q, R> uploader = new Uploader<>();
        ClientCallStreamObserver<Q> call = (ClientCallStreamObserver<Q>) method.apply(uploader);
        try {
            producer.produce(request -> {
                while (!call.isReady() && !uploader.ended) {
                    Calls.pause(uploader.changed);
                }
                uploader.throwIfFailed();
                call.onNext(request);
            });
            call.onCompleted();
            while (!uploader.ended) {
                Calls.pause(uploader.changed);
            }
        } catch (IOException | RuntimeException e) {
            call.cancel("The client gave up.", e);
            throw Statuses.problemOf(e);
        }
        uploader.throwIfFailed();
        return Objects.requireNonNull(uploader.response);
    }

    @Override
    public void beforeStart(ClientCallStreamObserver<Q> call) {
        call.setOnReadyHandler(changed::release);
    }

    @Override
    public void onNext(R value) {
        response = value;
    }

    @Override
    public void onError(Throwable cause) {
        failure = cause;
        onCompleted();
    }

    @Override
    public void onCompleted() {
        ended = true;
        changed.release();
    }

    private void throwIfFailed() {
        Throwable cause = failure;
        if (cause != null) {
            throw Statuses.problemOf(cause);
        }
    }
}
