package dev.orrery.kit.access;

import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Gate;
import dev.orrery.kit.call.Heap;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.type.v1.Turn;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.Status;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A call that has a turn. It gives that up when it ends, and is dropped if its client stalls. */
final class AdmittedCall<Q, R> extends SimpleForwardingServerCall<Q, R> {
    /** How long a stalled stream keeps its turn while others wait for one. */
    private static final long CROWDED_SECONDS = 10;

    private static final ScheduledThreadPoolExecutor CLOCK =
            new ScheduledThreadPoolExecutor(1, Calls.daemons("orrery-stalls"));

    private final Gate gate;
    private final Gate.Place place;
    private final Context.CancellableContext context;
    private @Nullable Future<?> ticking;
    /** Requests that the service has asked for, and not been given. */
    private long demand;

    private boolean serviceBusy;
    private boolean answering;
    private boolean closed;
    private boolean dropped;
    private long stalledSeconds;

    AdmittedCall(ServerCall<Q, R> call, Gate gate, Gate.Place place) {
        super(call);
        this.gate = gate;
        this.place = place;
        context = Context.current().withValue(Heap.KIND, gate.kind()).withCancellation();
    }

    Listener<Q> start(Metadata headers, ServerCallHandler<Q, R> next) {
        Listener<Q> listener = new Requests(Contexts.interceptCall(context, this, headers, next));
        synchronized (this) {
            if (!closed && getMethodDescriptor().getType() != MethodDescriptor.MethodType.UNARY) {
                ticking = CLOCK.scheduleWithFixedDelay(this::tick, 1, 1, TimeUnit.SECONDS);
            }
        }
        return listener;
    }

    @Override
    public void request(int count) {
        synchronized (this) {
            demand += count;
        }
        super.request(count);
    }

    @Override
    public synchronized void sendHeaders(Metadata headers) {
        if (!dropped) {
            super.sendHeaders(headers);
        }
    }

    @Override
    public synchronized void sendMessage(R response) {
        if (!dropped) {
            answering = true;
            stalledSeconds = 0;
            super.sendMessage(response);
        }
    }

    /** The turn goes now, since a client that does not read the last responses keeps the call from completing. */
    @Override
    public synchronized void close(Status status, Metadata trailers) {
        if (!dropped) {
            end();
            super.close(status, trailers);
        }
    }

    private synchronized void end() {
        closed = true;
        place.close();
        if (ticking != null) {
            ticking.cancel(false);
        }
    }

    private void tick() {
        if (dropIfStalled()) {
            context.cancel(null);
        }
    }

    private synchronized boolean dropIfStalled() {
        MethodDescriptor<Q, R> method = getMethodDescriptor();
        // In a two-way stream only the service knows whose move it is.
        boolean silent = method.getType() == MethodDescriptor.MethodType.CLIENT_STREAMING && demand > 0 && !serviceBusy;
        stalledSeconds = !closed && (silent || (answering && !isReady())) ? stalledSeconds + 1 : 0;
        boolean idle = stalledSeconds > Limit.IDLE_SECONDS.value();
        boolean crowded = stalledSeconds > CROWDED_SECONDS && gate.waiting() > 0;
        // A program that is being recorded may compute for hours between events, and cannot be asked again.
        if (Methods.turnOf(method) == Turn.TURN_RECORDING ? !(idle && crowded) : !(idle || crowded)) {
            return false;
        }
        Refusals.refuse(
                this,
                idle
                        ? Limit.IDLE_SECONDS.exceededBy("The client's silence")
                        : Problem.overLimit(
                                "STALLED",
                                "The stream was dropped, as its client neither sent nor read for " + CROWDED_SECONDS
                                        + " s while other calls waited. Call again, and keep it moving."));
        dropped = true;
        return true;
    }

    /** Returns whether the service should still hear of the client's move. */
    private synchronized boolean heard() {
        demand--;
        stalledSeconds = 0;
        serviceBusy = true;
        return !dropped;
    }

    private final class Requests extends SimpleForwardingServerCallListener<Q> {
        Requests(Listener<Q> service) {
            super(service);
        }

        @Override
        public void onMessage(Q request) {
            if (heard()) {
                super.onMessage(request);
            }
            synchronized (AdmittedCall.this) {
                serviceBusy = false;
            }
        }

        @Override
        public void onHalfClose() {
            if (heard()) {
                super.onHalfClose();
            }
        }

        @Override
        public void onCancel() {
            try {
                super.onCancel();
            } finally {
                end();
            }
        }

        /** To the service, a dropped call is one that its client gave up. */
        @Override
        public void onComplete() {
            if (wasDropped()) {
                super.onCancel();
            } else {
                super.onComplete();
            }
        }
    }

    private synchronized boolean wasDropped() {
        return dropped;
    }
}
