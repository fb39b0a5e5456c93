package dev.orrery.simulator.network;

import dev.orrery.model.workload.Instruction;
import dev.orrery.proto.tracing.v1.Cause;
import org.jspecify.annotations.Nullable;

/** Data on its way along a route. Its owner may start it again once it has finished. */
public final class Flow extends Timed {
    /** The communication that a flow now carries, which an outside simulator is told of. */
    public interface Cause {
        Instruction instruction();

        double bufferBytes();

        long startedPicos();
    }

    enum Stage {
        IDLE,
        SHARING,
        /** It has left the links, and its {@link PacketTail} is on the way. */
        DRAINING
    }

    private final @Nullable Cause cause;
    final Route route;
    final Runnable whenFinished;
    Stage stage = Stage.IDLE;

    /** The route of the present epoch, and its links, which lie beside the flow: solving is bound by cache misses. */
    Route taken;

    Link[] links = Link.NONE;
    double[] weights;

    double bytes;
    /** Bytes that were left at {@link #updated}, when the rate last changed. */
    double remaining;

    long updated;
    /** 0 until it has been given one. */
    double rate;

    /** The time for which the network, and not its sender's port, has held it back, and since when it does now. */
    long congestedPicos;

    long congestedSince = -1;

    /** The solve that last opened it, and the rate that that gave it, or 0 while it is open. */
    long openedIn;

    double fairRate;

    public Flow(Route route, Runnable whenFinished) {
        this(route, whenFinished, null);
    }

    public Flow(Route route, Runnable whenFinished, @Nullable Cause cause) {
        this.cause = cause;
        this.route = route;
        this.whenFinished = whenFinished;
        taken = route;
        weights = route.weights;
    }

    public Route route() {
        return route;
    }

    public @Nullable Cause cause() {
        return cause;
    }

    /** Tells its owner. */
    public void finish() {
        whenFinished.run();
    }

    void congested(boolean is, long now) {
        congestedPicos += congestedSince < 0 ? 0 : now - congestedSince;
        congestedSince = is ? now : -1;
    }
}
