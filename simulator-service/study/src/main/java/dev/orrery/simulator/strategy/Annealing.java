package dev.orrery.simulator.strategy;

import dev.orrery.simulator.strategy.Strategy.Proposal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.Random;

/**
 * Simulated annealing in independent chains, each with one move in flight. A chain starts at the temperature of its
 * first moves' mean change, and cools geometrically over its share of the horizon; if it outlasts that, it starts again.
 */
final class Annealing implements Strategy {
    private static final int WARM_UP_MOVES = 10;
    private static final double LAST_TEMPERATURE = 1e-7;
    private static final double LAST_STEP = 1e-4;

    private final SearchSpace space;
    private final Random random;
    private final long moves;
    private int starts;
    private final Deque<Proposal> ready = new ArrayDeque<>();

    Annealing(SearchSpace space, int chains, Random random) {
        this.space = space;
        this.random = random;
        moves = Math.max(2 * WARM_UP_MOVES, space.horizon() / chains);
        for (int i = 0; i < chains; i++) {
            new Chain().move();
        }
    }

    @Override
    public Optional<Proposal> propose() {
        return Optional.ofNullable(ready.poll());
    }

    private final class Chain {
        private final Scalarisation blend = new Scalarisation(space.objectives(), random);
        private double[] point = {};
        private double cost = Double.POSITIVE_INFINITY;
        private double heat;
        private int changes;
        private long made;

        void move() {
            double cooled = (double) made++ / (double) moves;
            double[] next = Double.isInfinite(cost) ? space.start(starts++, random) : neighbour(cooled);
            ready.add(new Proposal(next, score -> {
                consider(next, blend.cost(score), cooled);
                (made < moves ? this : new Chain()).move();
            }));
        }

        private void consider(double[] next, double nextCost, double cooled) {
            double rise = nextCost - cost;
            if (changes < WARM_UP_MOVES && Double.isFinite(rise) && rise != 0) {
                heat += (Math.abs(rise) - heat) / ++changes;
            }
            double temperature = heat * StrictMath.pow(LAST_TEMPERATURE, cooled);
            if (rise <= 0 || random.nextDouble() < StrictMath.exp(-rise / temperature)) {
                point = next;
                cost = nextCost;
            }
        }

        /** Steps are of every scale down to a floor that sinks as the chain cools, so it can still leave a basin. */
        private double[] neighbour(double cooled) {
            double[] next = point.clone();
            double scale = 0.3 * StrictMath.pow(LAST_STEP, cooled * random.nextDouble());
            int surely = random.nextInt(next.length);
            boolean alone = random.nextBoolean();
            for (int i = 0; i < next.length; i++) {
                if (i == surely || !alone) {
                    next[i] = SearchSpace.folded(next[i] + random.nextGaussian() * Math.max(scale, space.cell(i)));
                }
            }
            return next;
        }
    }
}
