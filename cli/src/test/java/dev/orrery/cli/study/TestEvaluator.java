package dev.orrery.cli.study;

import dev.orrery.proto.evaluator.v1.EvaluateRequest;
import dev.orrery.proto.evaluator.v1.EvaluateResponse;
import dev.orrery.proto.evaluator.v1.EvaluatorServiceGrpc;
import dev.orrery.testkit.Programs;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** An evaluator on loopback whose metric y is (x - 3)^2. The parameter "mode" makes it misbehave. */
final class TestEvaluator extends EvaluatorServiceGrpc.EvaluatorServiceImplBase implements AutoCloseable {
    final AtomicInteger calls = new AtomicInteger();
    /** Calls beyond this many wait, so that a test can act in mid-study. */
    volatile int allowed = Integer.MAX_VALUE;

    private final int port = Programs.freePort();
    private final long delayMillis;
    private volatile Server server;

    TestEvaluator(long delayMillis) {
        this.delayMillis = delayMillis;
        start();
    }

    String as(String name) {
        return "--evaluator=" + name + "=127.0.0.1:" + port;
    }

    @Override
    public void evaluate(EvaluateRequest request, StreamObserver<EvaluateResponse> responses) {
        int call = calls.incrementAndGet();
        do {
            LockSupport.parkNanos(delayMillis * 1_000_000);
        } while (call > allowed);
        EvaluateResponse.Builder response = EvaluateResponse.newBuilder();
        switch (request.getParametersOrDefault("mode", "")) {
            case "hang" -> {
                return;
            }
            case "crash" -> {
                close();
                start();
                return;
            }
            case "error" -> {
                responses.onError(
                        Status.INTERNAL.withDescription("<b>out of cheese</b>").asException());
                return;
            }
            case "nan" -> response.putMetrics("y", Double.NaN);
            case "mute" -> response.putMetrics("z", 1);
            case "unfit" -> response.setInfeasibleReason("=too hot");
            default -> response.putMetrics("Y", Math.pow(request.getNumbersOrThrow("x") - 3, 2));
        }
        responses.onNext(response.build());
        responses.onCompleted();
    }

    @Override
    public void close() {
        allowed = Integer.MAX_VALUE;
        try {
            server.shutdownNow().awaitTermination(1, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void start() {
        try {
            server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                    .addService(this)
                    .build()
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    synchronized void allow(int more) {
        allowed += more;
    }
}
