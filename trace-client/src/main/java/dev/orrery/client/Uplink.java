package dev.orrery.client;

import dev.orrery.proto.tracing.v1.RecordTraceResponse;
import dev.orrery.proto.tracing.v1.Trace;
import dev.orrery.proto.tracing.v1.TracingServiceGrpc;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The client's end of one {@code RecordTrace}. It queues nothing: a sender waits until the server has room. */
final class Uplink {
    /** Requests are sent as they were encoded, with no message object for each event. */
    private static final class Encoded implements MethodDescriptor.Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] request) {
            return new ByteArrayInputStream(request);
        }

        @Override
        public byte[] parse(InputStream stream) {
            throw new UnsupportedOperationException("A client does not read requests.");
        }
    }

    private final ClientCall<byte[], RecordTraceResponse> call;
    private final Duration patience;
    private final Semaphore changed = new Semaphore(0);
    private volatile @Nullable Trace stored;
    private volatile @Nullable String failure;
    private volatile boolean ended;

    Uplink(Channel channel, Duration patience) {
        this.patience = patience;
        var method = TracingServiceGrpc.getRecordTraceMethod();
        call = channel.newCall(
                method.toBuilder(new Encoded(), method.getResponseMarshaller()).build(), CallOptions.DEFAULT);
        call.start(new Answers(), new Metadata());
        call.request(1);
    }

    /** Once the recording has ended or failed, this drops the request. */
    synchronized void send(byte[] request) {
        if (await(call::isReady)) {
            call.sendMessage(request);
        }
    }

    synchronized Trace finish() throws IOException {
        if (!ended) {
            call.halfClose();
            var unused = await(() -> false);
        }
        Trace trace = stored;
        if (trace == null) {
            throw new IOException("The recording failed: " + failure);
        }
        return trace;
    }

    /** Returns whether the call is still going. */
    private boolean await(BooleanSupplier condition) {
        long deadline = System.nanoTime() + TimeUnit.NANOSECONDS.convert(patience);
        boolean interrupted = false;
        while (!ended && !condition.getAsBoolean()) {
            try {
                if (!changed.tryAcquire(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                    end("the server took nothing for " + patience.toMillis() + " ms.");
                    call.cancel(failure, null);
                }
            } catch (InterruptedException e) {
                // The interrupt is the program's own business.
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return !ended;
    }

    private void end(String why) {
        if (!ended) {
            failure = why;
            ended = true;
        }
        changed.release();
    }

    private final class Answers extends ClientCall.Listener<RecordTraceResponse> {
        @Override
        public void onReady() {
            changed.release();
        }

        @Override
        public void onMessage(RecordTraceResponse response) {
            stored = response.getTrace();
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            end(status.getCode() + ": " + status.getDescription());
        }
    }
}
