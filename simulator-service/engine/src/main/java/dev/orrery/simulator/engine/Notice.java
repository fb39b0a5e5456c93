package dev.orrery.simulator.engine;

import java.util.Objects;

/** News of a communication that a cell has posted outside itself. Which of several tied chains led to it is no news. */
final class Notice {
    enum Kind {
        /** The amount is the bytes that it takes through the rank's memory. */
        BEGAN,
        /** The amount is its duration. */
        ENDED,
        /** The message had arrived already. */
        COLLECTED
    }

    final long time;
    final long post;
    final Kind kind;
    final long amount;
    final WorkChain chain;

    Notice(long time, long post, Kind kind, long amount, WorkChain chain) {
        this.time = time;
        this.post = post;
        this.kind = kind;
        this.amount = amount;
        this.chain = chain;
    }

    /** Whether it only changes the account of a rank's time, so that it can wait until the process next wakes. */
    boolean canWait() {
        return kind == Kind.BEGAN && amount == 0;
    }

    boolean isAfter(Notice other) {
        return time != other.time ? time > other.time : post > other.post;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Notice that
                && time == that.time
                && post == that.post
                && kind == that.kind
                && amount == that.amount;
    }

    @Override
    public int hashCode() {
        return Objects.hash(time, post, kind.name(), amount);
    }
}
