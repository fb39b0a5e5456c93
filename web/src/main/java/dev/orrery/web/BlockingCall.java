package dev.orrery.web;

import com.google.protobuf.Message;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.RequestId;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** An RPC of any kind, driven by one thread. Neither side gets ahead of the other by more than a message. */
final class BlockingCall extends ClientCall.Listener<Message> implements AutoCloseable {
    private final ClientCall<Message, Message> call;
    private final Semaphore changed = new Semaphore(0);
    private final Queue<Message> responses = new ConcurrentLinkedQueue<>();
    private volatile @Nullable StatusRuntimeException end;

    BlockingCall(Channel channel, MethodDescriptor<Message, Message> method, CallOptions options, Metadata headers) {
        // Only a call that streams its requests is told when the server asks for one.
        call = channel.newCall(
                method.toBuilder()
                        .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
                        .build(),
                options);
        call.start(this, headers);
        call.request(1);
    }

    /** Returns once the server wants a request, which it first does when the caller has passed its guards. */
    void awaitReady() {
        while (end == null && !call.isReady()) {
            Calls.pause(changed);
        }
        throwIfFailed();
    }

    void send(Message request) {
        awaitReady();
        call.sendMessage(request);
    }

    void endRequests() {
        call.halfClose();
    }

    /** The next response, or null after the last. */
    @Nullable
    Message next() {
        while (end == null && responses.isEmpty()) {
            Calls.pause(changed);
        }
        Message response = responses.poll();
        if (response == null) {
            throwIfFailed();
        } else {
            call.request(1);
        }
        return response;
    }

    /** The id under which the server logged it; empty until it has ended. */
    String requestId() {
        StatusRuntimeException ended = end;
        Metadata trailers = ended == null ? null : ended.getTrailers();
        return trailers == null ? "" : Objects.requireNonNullElse(trailers.get(RequestId.HEADER), "");
    }

    @Override
    public void close() {
        call.cancel("The client gave up.", null);
    }

    @Override
    public void onMessage(Message response) {
        responses.add(response);
        changed.release();
    }

    @Override
    public void onReady() {
        changed.release();
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
        end = status.asRuntimeException(trailers);
        changed.release();
    }

    private void throwIfFailed() {
        StatusRuntimeException ended = end;
        if (ended != null && !ended.getStatus().isOk()) {
            throw ended;
        }
    }
}
