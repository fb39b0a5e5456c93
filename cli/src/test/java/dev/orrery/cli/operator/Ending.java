package dev.orrery.cli.operator;

import io.grpc.stub.StreamObserver;
import java.util.concurrent.CompletableFuture;

/** Ignores a stream's responses, and keeps its failure. */
final class Ending<R> implements StreamObserver<R> {
    final CompletableFuture<Throwable> failure = new CompletableFuture<>();

    @Override
    public void onNext(R response) {}

    @Override
    public void onError(Throwable cause) {
        failure.complete(cause);
    }

    @Override
    public void onCompleted() {}
}
