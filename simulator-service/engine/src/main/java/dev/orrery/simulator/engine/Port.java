package dev.orrery.simulator.engine;

import dev.orrery.simulator.plan.Channel;
import org.jspecify.annotations.Nullable;

/** Where the instructions of one channel and one tag meet: each seat's n-th joins the n-th exchange. */
final class Port {
    final Channel channel;
    /** The oldest exchange that is not over. They are linked in order. */
    @Nullable
    Exchange first;

    private @Nullable Exchange last;
    private @Nullable Exchange spare;
    /** For each seat, the first exchange that it has not joined, if that exists yet. */
    private final @Nullable Exchange[] next;

    Port(Channel channel) {
        this.channel = channel;
        next = new Exchange[channel.seats()];
    }

    Exchange exchangeFor(int seat, Engine engine) {
        Exchange exchange = next[seat];
        if (exchange == null) {
            exchange = spare == null ? new Exchange(engine, this) : spare;
            spare = null;
            exchange.earlier = last;
            exchange.later = null;
            if (last == null) {
                first = exchange;
            } else {
                last.later = exchange;
            }
            last = exchange;
            for (int other = 0; other < next.length; other++) {
                next[other] = next[other] == null ? exchange : next[other];
            }
        }
        next[seat] = exchange.later;
        return exchange;
    }

    /** Drops an exchange that every seat has joined. */
    void remove(Exchange exchange) {
        if (exchange.earlier == null) {
            first = exchange.later;
        } else {
            exchange.earlier.later = exchange.later;
        }
        if (exchange.later == null) {
            last = exchange.earlier;
        } else {
            exchange.later.earlier = exchange.earlier;
        }
        spare = exchange;
    }
}
