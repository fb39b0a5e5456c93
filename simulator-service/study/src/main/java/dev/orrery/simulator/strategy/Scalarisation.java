package dev.orrery.simulator.strategy;

import java.util.Arrays;
import java.util.Random;

/** Makes one cost of several objectives, with weights drawn at random, so that each walker heads for its own part of the front. */
final class Scalarisation {
    private final double[] weights;
    private boolean scaled;

    Scalarisation(int objectives, Random random) {
        weights = new double[objectives];
        Arrays.setAll(weights, unused -> objectives == 1 ? 1 : -StrictMath.log(1 - random.nextDouble()));
    }

    /** The first feasible score sets each objective's unit. */
    double cost(Score score) {
        if (!score.isFeasible()) {
            return Double.POSITIVE_INFINITY;
        }
        double sum = 0;
        for (int i = 0; i < weights.length; i++) {
            if (!scaled && score.cost(i) != 0) {
                weights[i] /= Math.abs(score.cost(i));
            }
            sum += weights[i] * score.cost(i);
        }
        scaled = true;
        return sum;
    }
}
