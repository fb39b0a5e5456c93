package dev.orrery.simulator.network;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The links that a flow shares with others. A link's weight is how many such flows it carries when this one runs. */
public final class Route {
    final int[] links;
    final double[] weights;
    final @Nullable PacketTail tail;
    private List<Route> byEpoch = List.of();

    /** Keeps the arrays. No link may appear twice. */
    public Route(int[] links, double[] weights) {
        this(links, weights, null);
    }

    /** With a tail, the first link is the sender's port. */
    public Route(int[] links, double[] weights, @Nullable PacketTail tail) {
        this.links = links;
        this.weights = weights;
        this.tail = tail;
    }

    /** A route that differs from one epoch of a machine to the next. In an epoch with no links, its flows wait. */
    public static Route changing(List<Route> byEpoch) {
        Route first = byEpoch.get(0);
        first.byEpoch = byEpoch.size() > 1 ? byEpoch : List.of();
        return first;
    }

    public Route in(int epoch) {
        return byEpoch.isEmpty() ? this : byEpoch.get(epoch);
    }

    public int size() {
        return links.length;
    }

    public int link(int index) {
        return links[index];
    }

    public double weight(int index) {
        return weights[index];
    }

    public @Nullable PacketTail tail() {
        return tail;
    }
}
