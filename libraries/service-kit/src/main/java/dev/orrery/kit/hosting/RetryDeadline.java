package dev.orrery.kit.hosting;

import io.grpc.ClientStreamTracer;
import io.grpc.ConnectivityState;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Bounds one call's retries by time, where gRPC only counts them. A tracer is the one hook that each attempt passes. */
final class RetryDeadline extends ClientStreamTracer.Factory {
    /** For a replica to take over. With two keepalive timeouts, a frozen one is still reported within a minute. */
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    /** For a peer that was never reached, which is more likely a wrong address. */
    private static final Duration AT_START = Duration.ofSeconds(2);

    /** A channel, and whether any call has got through on it. */
    record Peer(ManagedChannel channel, AtomicBoolean reached) {}

    /** How an attempt ended, and when the first one of its call did. */
    record Failure(Status status, Metadata trailers, long sinceNanos) {}

    private final Peer peer;
    private final Context.CancellableContext call;
    private volatile @Nullable Failure last;
    private volatile boolean givenUp;

    RetryDeadline(Peer peer, Context.CancellableContext call) {
        this.peer = peer;
        this.call = call;
    }

    /** The last failure, if this has cancelled the call. */
    @Nullable
    Failure gaveUpOn() {
        return givenUp ? last : null;
    }

    @Override
    public ClientStreamTracer newClientStreamTracer(ClientStreamTracer.StreamInfo attempt, Metadata headers) {
        Failure before = last;
        if (before != null
                && !attempt.isTransparentRetry()
                && System.nanoTime() - before.sinceNanos() > (peer.reached().get() ? PATIENCE : AT_START).toNanos()) {
            givenUp = true;
            call.cancel(null);
        } else if (peer.channel().getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
            // gRPC would wait up to two minutes to dial a replica that was down, even once the other has gone.
            peer.channel().resetConnectBackoff();
        }
        return new ClientStreamTracer() {
            private volatile Metadata answer = new Metadata();

            @Override
            public void outboundHeaders() {
                peer.reached().set(true);
            }

            @Override
            public void inboundTrailers(Metadata trailers) {
                answer = trailers;
            }

            @Override
            public void streamClosed(Status status) {
                if (!givenUp) {
                    last = new Failure(status, answer, before == null ? System.nanoTime() : before.sinceNanos());
                }
            }
        };
    }
}
