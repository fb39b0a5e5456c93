package dev.orrery.gpu.fault;

import java.util.Arrays;

/** Percentiles of any number of positive values, of any range, to within 1%. Each is rounded to 7 significant bits. */
final class Percentiles {
    private static final int KEPT_BITS = 6;
    private static final int DROPPED_BITS = 52 - KEPT_BITS;

    /** By exponent, and then by the bits that are kept. */
    private final long[][] counts = new long[1 << 11][];

    private long total;
    private double most;

    Percentiles() {
        Arrays.fill(counts, new long[0]);
    }

    void add(double value, long times) {
        int rounded = (int) ((Double.doubleToRawLongBits(value) + (1L << (DROPPED_BITS - 1))) >>> DROPPED_BITS);
        int exponent = rounded >>> KEPT_BITS;
        if (counts[exponent].length == 0) {
            counts[exponent] = new long[1 << KEPT_BITS];
        }
        counts[exponent][rounded & ((1 << KEPT_BITS) - 1)] += times;
        total += times;
        most = Math.max(most, value);
    }

    /** The least value that so many percent of all do not exceed; 0 if there are none. */
    double at(int percent) {
        long left = (total * percent + 99) / 100;
        for (int exponent = 0; exponent < counts.length; exponent++) {
            for (int bits = 0; bits < counts[exponent].length; bits++) {
                left -= counts[exponent][bits];
                if (left <= 0) {
                    long rounded = ((long) exponent << KEPT_BITS) + bits;
                    return Math.min(most, Double.longBitsToDouble(rounded << DROPPED_BITS));
                }
            }
        }
        return 0;
    }
}
