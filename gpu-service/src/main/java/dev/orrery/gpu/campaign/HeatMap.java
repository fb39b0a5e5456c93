package dev.orrery.gpu.campaign;

import com.google.common.math.IntMath;
import dev.orrery.proto.gpu.v1.HitMap;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.stream.IntStream;

/** How often each element of D changed under one policy. A large D is shown in square cells of several elements. */
final class HeatMap {
    private static final int MOST_CELLS = 128;

    private final String gpu;
    private final String policy;
    private final int rows;
    private final int columns;
    private final int down;
    private final int across;
    private final int side;
    private final long[] hits;
    private long runs;

    HeatMap(String gpu, String policy, int rows, int columns) {
        this.gpu = gpu;
        this.policy = policy;
        this.rows = rows;
        this.columns = columns;
        side = IntMath.divide(Math.max(rows, columns), MOST_CELLS, RoundingMode.CEILING);
        down = IntMath.divide(rows, side, RoundingMode.CEILING);
        across = IntMath.divide(columns, side, RoundingMode.CEILING);
        hits = new long[down * across];
    }

    void hit(int index) {
        hits[index / columns / side * across + index % columns / side]++;
    }

    void countRuns(int count) {
        runs += count;
    }

    /** The share of runs in which an element of a cell changed. */
    private double share(int cell) {
        double elements =
                (double) Math.min(side, rows - cell / across * side) * Math.min(side, columns - cell % across * side);
        return (double) hits[cell] / elements / (double) Math.max(1, runs);
    }

    HitMap toMessage() {
        HitMap.Builder map = HitMap.newBuilder().setTitle(gpu).setPolicy(policy).setColumnCount(across);
        IntStream.range(0, hits.length)
                .forEach(cell -> map.addHitRatios(new BigDecimal(share(cell), new MathContext(3)).floatValue()));
        return map.build();
    }
}
