package dev.orrery.simulator.study;

import dev.orrery.model.quantity.Units;
import dev.orrery.proto.simulator.v1.Evaluation;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Says when a study's training steps differ in size, as their ranking then does not follow the figures shown. */
final class StepSizes {
    /** A noisy point's tokens come from a product of means, and so are not exact. */
    private static final double ALIKE = 1.01;

    private final Goals goals;
    private final Set<String> metrics = new LinkedHashSet<>();
    private final DoubleSummaryStatistics tokens = new DoubleSummaryStatistics();

    StepSizes(Goals goals) {
        this.goals = goals;
    }

    /** Takes a feasible point. */
    void add(Evaluation point) {
        goals.objectives()
                .forEach(objective -> goals.stepTokens(objective, point).ifPresent(count -> {
                    tokens.accept(count);
                    metrics.add(objective.getMetric());
                }));
    }

    /** The objectives that must be plotted for each token, for the plots to agree with the ranking. */
    List<String> perTokenMetrics() {
        return differ() ? List.copyOf(metrics) : List.of();
    }

    private boolean differ() {
        return tokens.getMax() > ALIKE * tokens.getMin();
    }

    Optional<String> warning() {
        return differ()
                ? Optional.of("A step has from " + Units.count(Math.round(tokens.getMin())) + " to "
                        + Units.count(Math.round(tokens.getMax()))
                        + " tokens at different points, so they are ranked by a step's time or cost for each token."
                        + " Set training.global_batch to compare equal steps.")
                : Optional.empty();
    }
}
