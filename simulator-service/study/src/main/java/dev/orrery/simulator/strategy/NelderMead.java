package dev.orrery.simulator.strategy;

import dev.orrery.simulator.strategy.Strategy.Proposal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Nelder and Mead's downhill simplex, in several independent copies. One that has collapsed starts again elsewhere.
 * A library's version would call the objective and block; this one must wait for scores without a thread.
 */
final class NelderMead implements Strategy {
    private static final double FIRST_EDGE = 0.25;
    private static final double COLLAPSED = 1e-7;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Vertex(double[] point, double cost) {}

    private final SearchSpace space;
    private final Random random;
    private final Deque<Proposal> ready = new ArrayDeque<>();
    private int starts;

    NelderMead(SearchSpace space, int simplices, Random random) {
        this.space = space;
        this.random = random;
        for (int i = 0; i < simplices; i++) {
            new Simplex().start();
        }
    }

    @Override
    public Optional<Proposal> propose() {
        return Optional.ofNullable(ready.poll());
    }

    private static double[] along(double[] from, double[] to, double share) {
        double[] point = new double[from.length];
        Arrays.setAll(point, i -> from[i] + share * (to[i] - from[i]));
        return point;
    }

    private final class Simplex {
        private final Scalarisation blend = new Scalarisation(space.objectives(), random);
        private final List<Vertex> vertices = new ArrayList<>();
        private final int last = space.dimensions();

        void start() {
            double[] first = space.start(starts++, random);
            add(first);
            for (int i = 0; i < last; i++) {
                double[] point = first.clone();
                point[i] += Math.copySign(Math.max(FIRST_EDGE, Math.min(0.5, space.cell(i))), 0.5 - point[i]);
                add(point);
            }
        }

        private void add(double[] point) {
            evaluate(point, vertex -> {
                vertices.add(vertex);
                if (vertices.size() > last) {
                    step();
                }
            });
        }

        /** A vertex may lie outside the cube, and is scored by its mirror image: clamping would flatten the simplex. */
        private void evaluate(double[] point, Consumer<Vertex> then) {
            double[] inside = DoubleStream.of(point).map(SearchSpace::folded).toArray();
            ready.add(new Proposal(inside, score -> then.accept(new Vertex(point, blend.cost(score)))));
        }

        private void step() {
            vertices.sort(Comparator.comparingDouble(Vertex::cost));
            Vertex best = vertices.get(0);
            Vertex worst = vertices.get(last);
            if (Double.isInfinite(best.cost()) || hasCollapsed()) {
                new Simplex().start();
                return;
            }
            double[] centre = new double[last];
            for (Vertex vertex : vertices.subList(0, last)) {
                Arrays.setAll(centre, i -> centre[i] + vertex.point()[i] / last);
            }
            evaluate(along(centre, worst.point(), -1), reflected -> {
                if (reflected.cost() < best.cost()) {
                    evaluate(
                            along(centre, worst.point(), -2),
                            expanded -> replaceWorst(expanded.cost() < reflected.cost() ? expanded : reflected));
                } else if (reflected.cost() < vertices.get(last - 1).cost()) {
                    replaceWorst(reflected);
                } else {
                    contract(centre, reflected.cost() < worst.cost() ? reflected : worst);
                }
            });
        }

        private void contract(double[] centre, Vertex outer) {
            evaluate(along(centre, outer.point(), 0.5), contracted -> {
                if (contracted.cost() < outer.cost()) {
                    replaceWorst(contracted);
                } else {
                    List<Vertex> others = List.copyOf(vertices.subList(1, last + 1));
                    vertices.subList(1, last + 1).clear();
                    others.forEach(other -> add(along(vertices.get(0).point(), other.point(), 0.5)));
                }
            });
        }

        private void replaceWorst(Vertex vertex) {
            vertices.set(last, vertex);
            step();
        }

        private boolean hasCollapsed() {
            double[] best = vertices.get(0).point();
            return vertices.stream()
                    .allMatch(vertex -> IntStream.range(0, last)
                            .allMatch(i ->
                                    Math.abs(vertex.point()[i] - best[i]) < Math.max(COLLAPSED, space.cell(i) / 4)));
        }
    }
}
