package dev.orrery.simulator.study;

import dev.orrery.proto.simulator.v1.Importance;
import dev.orrery.simulator.strategy.SearchSpace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Says which parameters matter. It fits a forest to the feasible points, and takes each parameter's total effect on that
 * forest over the whole space (Sobol's total index, by Jansen's estimator), as a share of all the parameters' effects.
 */
final class Sensitivity {
    private static final int FEWEST_POINTS = 8;
    private static final int MOST_POINTS = 1000;
    private static final int TREES = 40;
    private static final int PROBES = 4000;

    private final ParameterSpace space;
    private final Random random = new Random(0);
    private final List<Map<String, String>> points = new ArrayList<>();
    private final double[] costs = new double[MOST_POINTS];
    private int seen;

    Sensitivity(ParameterSpace space) {
        this.space = space;
    }

    /** Of many points, an even sample is kept. */
    void add(Map<String, String> point, double cost) {
        int place = ++seen <= MOST_POINTS ? seen - 1 : random.nextInt(seen);
        if (place == points.size() && place < MOST_POINTS) {
            points.add(point);
        }
        if (place < MOST_POINTS) {
            points.set(place, point);
            costs[place] = cost;
        }
    }

    /** Empty if there is one parameter, the points are too few, or they all cost the same. */
    Optional<Importance> estimate() {
        int count = points.size();
        int dimensions = space.parameters.size();
        DoubleSummaryStatistics all = Arrays.stream(costs, 0, count).summaryStatistics();
        if (dimensions < 2 || count < Math.max(FEWEST_POINTS, 2 * dimensions) || all.getMin() == all.getMax()) {
            return Optional.empty();
        }
        Random draws = new Random(0);
        List<double[]> places = points.stream().map(space::coordinates).toList();
        double[] values = Arrays.stream(costs, 0, count)
                .map(cost -> (cost - all.getAverage()) / (all.getMax() - all.getMin()))
                .toArray();
        List<RegressionTree> forest = new ArrayList<>();
        double[] guessed = new double[count];
        for (int tree = 0; tree < TREES; tree++) {
            // Each tree leaves a tenth of the points out, and is judged on those.
            int left = tree % 10;
            forest.add(new RegressionTree(
                    places,
                    values,
                    IntStream.range(0, count).filter(i -> i % 10 != left).toArray(),
                    draws));
            for (int i = left; i < count; i += 10) {
                guessed[i] += forest.get(tree).predict(places.get(i)) * 10 / TREES;
            }
        }
        double[] effects = totalEffects(forest, draws);
        double whole = DoubleStream.of(effects).sum();
        if (!(whole > 0)) {
            return Optional.empty();
        }
        double missed = IntStream.range(0, count)
                .mapToDouble(i -> (guessed[i] - values[i]) * (guessed[i] - values[i]))
                .sum();
        Importance.Builder importance = Importance.newBuilder()
                .setExplained(Math.max(
                        0,
                        1
                                - missed
                                        / DoubleStream.of(values)
                                                .map(value -> value * value)
                                                .sum()));
        IntStream.range(0, dimensions)
                .boxed()
                .sorted(Comparator.comparingDouble(i -> -effects[i]))
                .forEach(i -> importance
                        .addParametersBuilder()
                        .setName(space.parameters.get(i).name())
                        .setShare(effects[i] / whole));
        return Optional.of(importance.build());
    }

    private double[] totalEffects(List<RegressionTree> forest, Random draws) {
        ToDoubleFunction<double[]> model = point ->
                forest.stream().mapToDouble(tree -> tree.predict(point)).sum();
        double[] effects = new double[space.parameters.size()];
        for (int probe = 0; probe < Math.max(100, PROBES / effects.length); probe++) {
            double[] point = IntStream.range(0, effects.length)
                    .mapToDouble(i -> draw(i, draws))
                    .toArray();
            double base = model.applyAsDouble(point);
            for (int i = 0; i < effects.length; i++) {
                double[] moved = point.clone();
                moved[i] = draw(i, draws);
                double change = model.applyAsDouble(moved) - base;
                effects[i] += change * change;
            }
        }
        return effects;
    }

    private double draw(int dimension, Random draws) {
        int levels = space.parameters.get(dimension).levels();
        return levels == 0 ? draws.nextDouble() : SearchSpace.middle(draws.nextInt(levels), levels);
    }
}
