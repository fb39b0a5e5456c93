package dev.orrery.simulator.strategy;

/** The objectives of a point, each signed so that less is better. A point that is not feasible has none. */
public final class Score {
    public static final Score NONE = new Score();

    private final double[] costs;

    public Score(double... costs) {
        this.costs = costs.clone();
    }

    public boolean isFeasible() {
        return costs.length > 0;
    }

    public double cost(int objective) {
        return isFeasible() ? costs[objective] : Double.POSITIVE_INFINITY;
    }

    /** Whether this is no worse in any objective, and better in one. */
    public boolean dominates(Score other) {
        boolean better = false;
        for (int i = 0; i < costs.length; i++) {
            if (costs[i] > other.cost(i)) {
                return false;
            }
            better |= costs[i] < other.cost(i);
        }
        return better;
    }
}
