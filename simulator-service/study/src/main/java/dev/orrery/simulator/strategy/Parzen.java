package dev.orrery.simulator.strategy;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;

/** A density over the cube: one kernel at each of some points, and one that is flat. */
final class Parzen {
    private final SearchSpace space;
    private final List<double[]> centres;

    /** By dimension: a Gaussian's width, or for names the chance of drawing any of them. */
    private final double[] widths;

    Parzen(SearchSpace space, List<double[]> centres) {
        this.space = space;
        this.centres = centres;
        widths = new double[space.dimensions()];
        Arrays.setAll(widths, this::width);
    }

    double[] sample(Random random) {
        int kernel = random.nextInt(centres.size() + 1);
        double[] point = random.doubles(widths.length).toArray();
        for (int i = 0; i < point.length; i++) {
            if (kernel < centres.size() && !space.unordered().contains(i)) {
                point[i] = SearchSpace.folded(centres.get(kernel)[i] + widths[i] * random.nextGaussian());
            } else if (kernel < centres.size() && random.nextDouble() > widths[i]) {
                point[i] = centres.get(kernel)[i];
            }
        }
        return space.snapped(point);
    }

    double logDensity(double[] point) {
        double[] logs = new double[centres.size() + 1];
        for (int i = 0; i < point.length; i++) {
            boolean named = space.unordered().contains(i);
            double same = StrictMath.log(
                    named ? widths[i] + (1 - widths[i]) / space.cell(i) : 1 / (widths[i] * Math.sqrt(2 * Math.PI)));
            double other = StrictMath.log(widths[i]);
            for (int k = 0; k < centres.size(); k++) {
                double z = (point[i] - centres.get(k)[i]) / widths[i];
                logs[k] += named && z != 0 ? other : same - z * z / 2;
            }
        }
        double most = DoubleStream.of(logs).max().orElseThrow();
        return most
                + StrictMath.log(DoubleStream.of(logs)
                                .map(log -> StrictMath.exp(log - most))
                                .sum()
                        / logs.length);
    }

    /** Scott's rule, but never so narrow that a few like points end the search. */
    private double width(int dimension) {
        int count = centres.size();
        if (space.unordered().contains(dimension)) {
            return Math.max(0.15, 2.0 / (count + 2));
        }
        double mean = centres.stream()
                .mapToDouble(point -> point[dimension])
                .average()
                .orElse(0);
        double variance = centres.stream()
                .mapToDouble(point -> (point[dimension] - mean) * (point[dimension] - mean))
                .average()
                .orElse(0);
        double scott = Math.sqrt(variance) * StrictMath.pow(Math.max(1, count), -1.0 / (widths.length + 4));
        return Math.max(scott, Math.max(space.cell(dimension) / 2, 1.0 / (count + 2)));
    }
}
