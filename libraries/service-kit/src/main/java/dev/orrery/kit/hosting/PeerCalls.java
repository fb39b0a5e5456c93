package dev.orrery.kit.hosting;

import dev.orrery.kit.access.Tokens;
import dev.orrery.kit.call.Client;
import dev.orrery.kit.call.RequestId;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.Context;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Adds our headers, and says which service could not be reached, where gRPC would say only "io exception". */
record PeerCalls(String service, Address address, @Nullable String token, RetryDeadline.Peer peer)
        implements ClientInterceptor {
    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        Context.CancellableContext context = Context.current().withCancellation();
        RetryDeadline attempts = new RetryDeadline(peer, context);
        ClientCall<Q, R> call;
        Context previous = context.attach();
        try {
            call = next.newCall(method, options.withStreamTracerFactory(attempts));
        } finally {
            context.detach(previous);
        }
        return new SimpleForwardingClientCall<>(call) {
            private volatile boolean cancelled;

            @Override
            public void start(Listener<R> listener, Metadata headers) {
                if (token != null) {
                    headers.put(Tokens.HEADER, token);
                }
                if (!RequestId.current().isEmpty()) {
                    headers.put(RequestId.HEADER, RequestId.current());
                    headers.put(Client.HEADER, Client.current());
                }

                super.start(
                        new SimpleForwardingClientCallListener<>(listener) {
                            @Override
                            public void onClose(Status status, Metadata trailers) {
                                RetryDeadline.Failure last = attempts.gaveUpOn();
                                try (context) {
                                    if (last != null) {
                                        super.onClose(explain(last.status(), last.trailers()), last.trailers());
                                    } else {
                                        super.onClose(
                                                cancelled || context.isCancelled() ? status : explain(status, trailers),
                                                trailers);
                                    }
                                }
                            }
                        },
                        headers);
            }

            @Override
            public void sendMessage(Q request) {
                super.sendMessage(method.getType().clientSendsOneMessage() ? RetryPolicy.idempotent(request) : request);
            }

            @Override
            public void cancel(@Nullable String message, @Nullable Throwable cause) {
                cancelled = true;
                super.cancel(message, cause);
            }
        };
    }

    private Status explain(Status status, Metadata trailers) {
        String who = "The " + service + " service at " + address;
        String remedy = " Start it with \"orrery serve " + service + "\", or correct --server, --ca and --cert.";
        if (status.getCode() == Status.Code.UNIMPLEMENTED) {
            return Status.UNAVAILABLE.withDescription(
                    "The server at " + address + " does not host the " + service + " service." + remedy);
        }
        // Whatever a server of ours answers carries the request's id.
        if (trailers.containsKey(RequestId.HEADER)) {
            return status;
        }
        String said = String.valueOf(status.getDescription());
        return switch (status.getCode()) {
            case UNAVAILABLE ->
                status.withDescription(
                        status.getCause() instanceof SSLException failure
                                ? who + " failed the TLS handshake: " + failure.getMessage()
                                        + ". Check --ca and --cert."
                                : said.startsWith("Keepalive failed")
                                        ? who + " does not answer. It is frozen, or the network to it is down;"
                                                + " restart it, or mend that."
                                        : who + " cannot be reached." + remedy);
            // How gRPC tells of a server that stopped in the middle of its answer.
            case CANCELLED, INTERNAL, UNKNOWN ->
                Status.UNAVAILABLE.withDescription(who + " broke off the call (" + said + "). Try again.");
            default -> status;
        };
    }
}
