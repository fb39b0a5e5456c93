package dev.orrery.model.problem;

import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;

/** Where work says how much memory it is about to hold. A server keeps an account for each piece of work it starts. */
public final class Reservation {
    private static final ThreadLocal<LongConsumer> ACCOUNT = ThreadLocal.withInitial(() -> bytes -> {});

    @FunctionalInterface
    public interface Work<T, E extends Exception> {
        T run() throws E;
    }

    private Reservation() {}

    /** Holds so much more until the work ends, or throws a {@link Problem} of kind {@code OVER_LIMIT}. */
    public static void reserve(long bytes) {
        account().accept(Math.max(0, bytes));
    }

    /** This thread's account, for work that it hands to other threads. */
    public static LongConsumer account() {
        return ACCOUNT.get();
    }

    public static <T, E extends Exception> T within(LongConsumer account, Work<T, E> work) throws E {
        LongConsumer outer = account();
        ACCOUNT.set(account);
        try {
            return work.run();
        } finally {
            ACCOUNT.set(outer);
        }
    }

    /** Runs one of a series of jobs, and gives back what it reserved before the next begins. */
    public static <T, E extends Exception> T releasedAfter(Work<T, E> work) throws E {
        LongAdder held = new LongAdder();
        try {
            return within(account().andThen(held::add), work);
        } finally {
            account().accept(-held.sum());
        }
    }
}
