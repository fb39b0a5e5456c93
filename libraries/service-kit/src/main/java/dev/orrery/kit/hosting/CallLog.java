package dev.orrery.kit.hosting;

import dev.orrery.kit.access.Methods;
import dev.orrery.kit.access.Tokens;
import dev.orrery.kit.call.Client;
import dev.orrery.kit.call.RequestId;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.time.Instant;
import java.util.function.Consumer;

/** Gives each call its request id and client, and logs it as one line of JSON. Nothing else that a caller sent is logged. */
record CallLog(Consumer<String> lines) implements ServerInterceptor {
    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        if (Methods.isHealthCheck(call.getMethodDescriptor())) {
            return next.startCall(call, headers);
        }
        long start = System.nanoTime();
        Context context = RequestId.from(
                Client.from(
                        headers,
                        String.valueOf(call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR)),
                        String.valueOf(headers.get(Tokens.HEADER))),
                headers);
        ServerCall<Q, R> logged = new SimpleForwardingServerCall<>(call) {
            @Override
            public void close(Status status, Metadata trailers) {
                context.run(() -> {
                    trailers.discardAll(RequestId.HEADER);
                    trailers.put(RequestId.HEADER, RequestId.current());
                    lines.accept("{\"time\":\"" + Instant.now() + "\",\"request_id\":\"" + RequestId.current()
                            + "\",\"method\":\"" + getMethodDescriptor().getFullMethodName() + "\",\"code\":\""
                            + status.getCode() + "\",\"micros\":" + (System.nanoTime() - start) / 1000 + "}");
                });
                RetryPolicy.advise(status, trailers);
                super.close(status, trailers);
            }
        };
        return Contexts.interceptCall(context, logged, headers, next);
    }
}
