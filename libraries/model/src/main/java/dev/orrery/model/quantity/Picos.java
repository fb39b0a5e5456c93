package dev.orrery.model.quantity;

import dev.orrery.model.problem.Problem;

/** Simulated time, in whole picoseconds. */
public final class Picos {
    public static final double PER_SECOND = 1e12;
    /** The time of an event that will not happen. */
    public static final long NEVER = Long.MAX_VALUE;
    /** About 53 days: half the range, so that the sum of two times cannot wrap. */
    public static final long MOST = Long.MAX_VALUE / 2;

    private Picos() {}

    /** The nearest time, for durations that were recorded or configured. */
    public static long of(double seconds) {
        return roundUp(Math.rint(seconds * PER_SECOND));
    }

    /** The time that some work takes at a rate, rounded up so that no result beats the rate. */
    public static long toDo(double amount, double perSecond) {
        return amount == 0 ? 0 : roundUp(amount * PER_SECOND / perSecond);
    }

    public static long roundUp(double picos) {
        if (!(picos <= (double) MOST)) {
            throw tooLong();
        }
        return (long) Math.ceil(picos);
    }

    public static long add(long a, long b) {
        if (b > MOST - a) {
            throw tooLong();
        }
        return a + b;
    }

    public static double toSeconds(long picos) {
        return (double) picos / PER_SECOND;
    }

    private static Problem tooLong() {
        return Problem.overLimit(
                "TIME_OVERFLOW",
                "The simulated time passes 53 days, the most that the clock holds. Check the units of sizes and"
                        + " rates, or simulate fewer iterations.");
    }
}
