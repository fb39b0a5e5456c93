package dev.orrery.simulator.strategy;

import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * What a strategy knows of a study.
 *
 * @param levels for each dimension, the equal cells that it is cut into, or 0 if it is continuous
 * @param horizon the evaluations to plan for
 */
public record Terrain(List<Integer> levels, int objectives, long horizon) {
    /** The middle of one of so many cells. */
    public static double middle(int level, int count) {
        return (level + 0.5) / count;
    }

    /** The cell that holds a coordinate. */
    public static int level(double coordinate, int count) {
        return Math.min(count - 1, (int) (coordinate * count));
    }

    int dimensions() {
        return levels.size();
    }

    /** The least step that changes a dimension. */
    double cell(int dimension) {
        return levels.get(dimension) == 0 ? 0 : 1.0 / levels.get(dimension);
    }

    double[] anywhere(Random random) {
        double[] point = new double[dimensions()];
        Arrays.setAll(point, unused -> random.nextDouble());
        return point;
    }
}
