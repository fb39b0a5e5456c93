package dev.orrery.simulator.strategy;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * What a strategy knows of a study.
 *
 * @param levels for each dimension, the equal cells that it is cut into, or 0 if it is continuous
 * @param unordered the dimensions whose cells are names, so that neighbours have nothing in common
 * @param horizon the evaluations to plan for
 * @param guesses where the user would start
 * @param allows whether a point meets the constraints on parameters
 */
public record SearchSpace(
        List<Integer> levels,
        Set<Integer> unordered,
        int objectives,
        long horizon,
        List<double[]> guesses,
        Predicate<double[]> allows) {
    private static final int MOST_DRAWS = 100;

    public SearchSpace(List<Integer> levels, int objectives, long horizon) {
        this(levels, Set.of(), objectives, horizon, List.of(), point -> true);
    }

    /** The middle of one of so many cells. */
    public static double middle(int level, int count) {
        return (level + 0.5) / count;
    }

    /** The cell that holds a coordinate. */
    public static int level(double coordinate, int count) {
        return Math.min(count - 1, (int) (coordinate * count));
    }

    /** A coordinate's mirror image inside the cube. */
    static double folded(double coordinate) {
        double within = Math.abs(coordinate) % 2;
        return within > 1 ? 2 - within : within;
    }

    int dimensions() {
        return levels.size();
    }

    /** The least step that changes a dimension. */
    double cell(int dimension) {
        return levels.get(dimension) == 0 ? 0 : 1.0 / levels.get(dimension);
    }

    double[] anywhere(Random random) {
        return allowed(() -> random.doubles(dimensions()).toArray());
    }

    /** Where a strategy's walker of this number sets out: from a guess while they last. */
    double[] start(int walker, Random random) {
        return walker < guesses.size() ? guesses.get(walker).clone() : anywhere(random);
    }

    /** Draws until a point is allowed, or gives the last of many. */
    double[] allowed(Supplier<double[]> draw) {
        double[] point = draw.get();
        for (int i = 1; i < MOST_DRAWS && !allows.test(point); i++) {
            point = draw.get();
        }
        return point;
    }

    /** The middle of a point's cell. */
    double[] snapped(double[] point) {
        double[] middle = new double[point.length];
        Arrays.setAll(
                middle, i -> levels.get(i) == 0 ? point[i] : middle(level(point[i], levels.get(i)), levels.get(i)));
        return middle;
    }

    SearchSpace withGuesses(List<double[]> others) {
        return new SearchSpace(levels, unordered, objectives, horizon, others, allows);
    }
}
