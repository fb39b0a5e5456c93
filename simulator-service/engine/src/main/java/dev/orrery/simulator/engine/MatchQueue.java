package dev.orrery.simulator.engine;

import dev.orrery.simulator.plan.Channel;
import org.jspecify.annotations.Nullable;

/** Where the instructions of one channel and one tag meet: each endpoint's n-th joins the n-th communication. */
final class MatchQueue {
    final Channel channel;
    final boolean pair;

    /** What the last transfer from here was taken from, which the next mostly is too. */
    Transfers.@Nullable Pool pool;

    private final LogicalProcess process;
    /** The oldest communication that is not over. They are linked in order. */
    @Nullable
    Communication first;

    private @Nullable Communication last;
    private @Nullable Communication spare;
    /** For each endpoint, the first communication that it has not joined, if that exists yet. */
    private final @Nullable Communication[] next;

    MatchQueue(LogicalProcess process, Channel channel) {
        this.process = process;
        pair = channel.pair;
        this.channel = channel;
        next = new Communication[channel.endpoints()];
    }

    void join(int endpoint, Participant participant) {
        Communication communication = next[endpoint];
        if (communication == null) {
            communication = spare == null ? new Communication(process, this) : spare;
            spare = null;
            communication.earlier = last;
            communication.later = null;
            if (last == null) {
                first = communication;
            } else {
                last.later = communication;
            }
            last = communication;
            for (int other = 0; other < next.length; other++) {
                next[other] = next[other] == null ? communication : next[other];
            }
        }
        next[endpoint] = communication.later;
        communication.join(endpoint, participant);
    }

    /** Drops a communication that every endpoint has joined. */
    void remove(Communication communication) {
        if (communication.earlier == null) {
            first = communication.later;
        } else {
            communication.earlier.later = communication.later;
        }
        if (communication.later == null) {
            last = communication.earlier;
        } else {
            communication.later.earlier = communication.earlier;
        }
        spare = communication;
    }
}
