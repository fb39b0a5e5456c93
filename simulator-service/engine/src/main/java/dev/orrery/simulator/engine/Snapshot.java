package dev.orrery.simulator.engine;

import it.unimi.dsi.fastutil.ints.Int2LongMap;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.List;

/** The state at the end of an instant. If it is an earlier one moved on in time, the period between will repeat. */
final class Snapshot implements Walk {
    private static final int FIXED = 0;
    private static final int SINCE = 1;
    private static final int UNTIL = 2;
    private static final int PASS = 3;
    private static final int TOTAL = 4;

    final long time;
    private final IntArrayList kinds = new IntArrayList();
    private final LongArrayList values = new LongArrayList();
    private final List<WorkChain> chains = new ArrayList<>();

    Snapshot(long time) {
        this.time = time;
    }

    int size() {
        return values.size();
    }

    /** How many more times the period since an earlier snapshot is sure to repeat; 0 if this does not repeat that. */
    long repeatsAfter(Snapshot earlier) {
        if (!kinds.equals(earlier.kinds) || chains.size() != earlier.chains.size()) {
            return 0;
        }
        long period = time - earlier.time;
        long repeats = Long.MAX_VALUE;
        for (int i = 0; i < size() && repeats > 0; i++) {
            long value = values.getLong(i);
            long change = value - earlier.values.getLong(i);
            int kind = kinds.getInt(i);
            if (kind == UNTIL && change == 0) {
                repeats = Math.min(repeats, (value - time - 1) / period);
            } else if (kind == PASS && change > 0 && values.getLong(i - 2) == earlier.values.getLong(i - 2)) {
                repeats = Math.min(repeats, (values.getLong(i - 1) - 1 - value) / change);
            } else if (kind != TOTAL && change != 0 && !(change == period && (kind == SINCE || kind == UNTIL))) {
                repeats = 0;
            }
        }
        return repeats;
    }

    /** What each chain has gained, by instruction, since a snapshot that this repeats. */
    List<Int2LongMap> gainsSince(Snapshot earlier) {
        List<Int2LongMap> gains = new ArrayList<>();
        for (int i = 0; i < chains.size(); i++) {
            Int2LongOpenHashMap gain = new Int2LongOpenHashMap();
            if (chains.get(i) != earlier.chains.get(i)) {
                Int2LongOpenHashMap later = chains.get(i).totals();
                earlier.chains.get(i).totals().forEach((instruction, picos) -> later.addTo(instruction, -picos));
                later.values().removeIf((long picos) -> picos == 0);
                gain = later;
            }
            gains.add(gain);
        }
        return gains;
    }

    /** A walk that moves the state on, from this snapshot, by so many more of the periods since an earlier one. */
    Walk jump(Snapshot earlier, List<Int2LongMap> gains, long periods) {
        return new Walk() {
            private int slot;
            private int chain;

            @Override
            public void fixed(long value) {
                slot++;
            }

            @Override
            public long since(long time) {
                return total(time);
            }

            @Override
            public long until(long time) {
                return total(time);
            }

            @Override
            public long pass(long pass, long count) {
                fixed(count);
                return total(pass);
            }

            @Override
            public long total(long sum) {
                return sum + periods * (sum - earlier.values.getLong(slot++));
            }

            @Override
            public double total(double sum) {
                return sum + (double) periods * (sum - Double.longBitsToDouble(earlier.values.getLong(slot++)));
            }

            @Override
            public WorkChain chain(WorkChain last) {
                Int2LongMap gain = gains.get(chain++);
                if (gain.isEmpty()) {
                    return last;
                }
                Int2LongOpenHashMap totals = last.totals();
                gain.forEach((instruction, picos) -> totals.addTo(instruction, periods * picos));
                return new WorkChain(totals);
            }
        };
    }

    @Override
    public void fixed(long value) {
        record(FIXED, value);
    }

    @Override
    public long since(long past) {
        return record(SINCE, past);
    }

    @Override
    public long until(long future) {
        return record(UNTIL, future);
    }

    @Override
    public long pass(long pass, long count) {
        fixed(count);
        return record(PASS, pass);
    }

    @Override
    public long total(long sum) {
        return record(TOTAL, sum);
    }

    @Override
    public double total(double sum) {
        record(TOTAL, Double.doubleToRawLongBits(sum));
        return sum;
    }

    @Override
    public WorkChain chain(WorkChain chain) {
        chains.add(chain);
        return chain;
    }

    private long record(int kind, long value) {
        kinds.add(kind);
        values.add(value);
        return value;
    }
}
