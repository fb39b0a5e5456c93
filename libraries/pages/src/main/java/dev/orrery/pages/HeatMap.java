package dev.orrery.pages;

import com.google.common.math.IntMath;
import java.math.RoundingMode;
import java.util.stream.IntStream;

/** How often each element of D changed under one policy. A large D is shown in square cells of several elements. */
public final class HeatMap {
    private static final int MOST_CELLS = 128;

    final String gpu;
    final String policy;
    final int rows;
    final int columns;
    final int down;
    final int across;
    private final int side;
    private final long[] hits;
    private long runs;

    public HeatMap(String gpu, String policy, int rows, int columns) {
        this.gpu = gpu;
        this.policy = policy;
        this.rows = rows;
        this.columns = columns;
        side = IntMath.divide(Math.max(rows, columns), MOST_CELLS, RoundingMode.CEILING);
        down = IntMath.divide(rows, side, RoundingMode.CEILING);
        across = IntMath.divide(columns, side, RoundingMode.CEILING);
        hits = new long[down * across];
    }

    public void hit(int index) {
        hits[index / columns / side * across + index % columns / side]++;
    }

    public void countRuns(int count) {
        runs += count;
    }

    /** The share of runs in which an element of a cell changed. */
    double share(int cell) {
        double elements =
                (double) Math.min(side, rows - cell / across * side) * Math.min(side, columns - cell % across * side);
        return (double) hits[cell] / elements / (double) runs;
    }

    double greatest() {
        return IntStream.range(0, hits.length).mapToDouble(this::share).max().orElse(0);
    }
}
