package dev.orrery.simulator.strategy;

import dev.orrery.simulator.strategy.Strategy.Proposal;
import java.util.Arrays;
import java.util.Optional;

/** Every combination, the last dimension changing fastest. A continuous one is sampled evenly, ends included. */
final class GridSearch implements Strategy {
    private final SearchSpace space;
    private final int[] counts;
    private final int[] at;
    private boolean done;

    GridSearch(SearchSpace space, int steps) {
        this.space = space;
        counts = space.levels().stream()
                .mapToInt(levels -> levels == 0 ? steps : levels)
                .toArray();
        at = new int[counts.length];
    }

    static double size(SearchSpace space, int steps) {
        return space.levels().stream()
                .mapToDouble(levels -> levels == 0 ? steps : levels)
                .reduce(1, (a, b) -> a * b);
    }

    @Override
    public Optional<Proposal> propose() {
        if (done) {
            return Optional.empty();
        }
        double[] point = new double[at.length];
        Arrays.setAll(
                point,
                i -> space.levels().get(i) == 0 ? at[i] / (counts[i] - 1.0) : SearchSpace.middle(at[i], counts[i]));
        int i = at.length - 1;
        while (i >= 0 && ++at[i] == counts[i]) {
            at[i--] = 0;
        }
        done = i < 0;
        return Optional.of(new Proposal(point, score -> {}));
    }
}
