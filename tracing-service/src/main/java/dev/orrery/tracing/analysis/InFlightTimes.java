package dev.orrery.tracing.analysis;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;

/** The times at which the critical path is a message in flight. Any thread may read it once it is full. */
final class InFlightTimes {
    private static final int NEAR = 4;

    // Latest first, as the path is found. Begins are negated, so that they rise.
    private final LongArrayList begins = new LongArrayList();
    /** The time of so many flights. */
    private final LongArrayList totals = LongArrayList.of(0);

    /** Adds a flight that ends no later than the last one added began. */
    void add(long begin, long end) {
        if (end > begin) {
            begins.add(-begin);
            totals.add(totals.getLong(totals.size() - 1) + end - begin);
        }
    }

    /** Measures the flights for one thread, fastest when it asks of times that rise. */
    final class Cursor {
        /** The flights that begin at or after the time last asked of. */
        private int later = begins.size();

        long between(long from, long to) {
            return after(from) - after(to);
        }

        private long after(long time) {
            long[] at = begins.elements();
            int count = begins.size();
            for (int steps = 0; steps < NEAR && later > 0 && at[later - 1] > -time; steps++) {
                later--;
            }
            later += later < count && at[later] <= -time ? 1 : 0;
            if ((later > 0 && at[later - 1] > -time) || (later < count && at[later] <= -time)) {
                int found = Arrays.binarySearch(at, 0, count, -time);
                later = found >= 0 ? found + 1 : -found - 1;
            }
            long whole = totals.getLong(later);
            return later == count ? whole : Math.max(whole, totals.getLong(later + 1) - (time + at[later]));
        }
    }
}
