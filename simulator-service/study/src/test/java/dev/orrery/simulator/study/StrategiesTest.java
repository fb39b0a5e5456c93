package dev.orrery.simulator.study;

import static org.assertj.core.api.Assertions.assertThat;

import dev.orrery.proto.simulator.v1.Study;
import dev.orrery.simulator.strategy.Score;
import dev.orrery.simulator.strategy.SearchSpace;
import dev.orrery.simulator.strategy.Shortlist;
import dev.orrery.simulator.strategy.Strategy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The strategies on standard test functions, whose optima are known in closed form. */
class StrategiesTest {
    private static final int SEEDS = Integer.getInteger("orrery.seeds", 5);

    /** No range is centred on its function's optimum. */
    enum Problems {
        SPHERE(0, x -> DoubleStream.of(x).map(v -> v * v).sum(), -4, 6, -4, 6, -4, 6, -4, 6, -4, 6),
        ROSENBROCK(0, x -> 100 * Math.pow(x[1] - x[0] * x[0], 2) + Math.pow(1 - x[0], 2), -2, 2, -2, 2),
        BRANIN(
                5 / (4 * Math.PI),
                x -> Math.pow(x[1] - 5.1 / (4 * Math.PI * Math.PI) * x[0] * x[0] + 5 / Math.PI * x[0] - 6, 2)
                        + 10 * (1 - 1 / (8 * Math.PI)) * Math.cos(x[0])
                        + 10,
                -5,
                10,
                0,
                15),
        RASTRIGIN(
                0,
                x -> DoubleStream.of(x)
                        .map(v -> 10 + v * v - 10 * Math.cos(2 * Math.PI * v))
                        .sum(),
                -4,
                6,
                -4,
                6);

        final double optimum;

        @SuppressWarnings("ImmutableEnumChecker")
        final ToDoubleFunction<double[]> function;

        final String parameters;

        Problems(double optimum, ToDoubleFunction<double[]> function, int... ends) {
            this.optimum = optimum;
            this.function = function;
            parameters = IntStream.range(0, ends.length / 2)
                    .mapToObj(i -> "x" + i + ": {from: " + ends[2 * i] + ", to: " + ends[2 * i + 1] + "}")
                    .collect(Collectors.joining(", ", "{", "}"));
        }

        Study search(int threads, String... settings) throws IOException {
            return Searches.run(
                    Searches.read("{evaluator: f, objectives: [y], parameters: " + parameters + "}", settings),
                    threads,
                    x -> Map.of("y", function.applyAsDouble(x)));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {name: grid, steps: 101} | BRANIN     | 0.01 | 10201
            {name: grid, steps: 101} | ROSENBROCK | 0.01 | 10201
            {name: grid, steps: 101} | RASTRIGIN  | 0.01 | 10201
            monte-carlo              | BRANIN     | 0.1  | 5000
            monte-carlo              | ROSENBROCK | 0.1  | 5000
            annealing                | SPHERE     | 1e-3 | 5000
            annealing                | BRANIN     | 1e-3 | 2000
            annealing                | ROSENBROCK | 1e-2 | 5000
            annealing                | RASTRIGIN  | 1e-3 | 10000
            nelder-mead              | SPHERE     | 1e-6 | 1000
            nelder-mead              | BRANIN     | 1e-6 | 300
            nelder-mead              | ROSENBROCK | 1e-6 | 600
            nelder-mead              | RASTRIGIN  | 1e-6 | 20000
            cma-es                   | SPHERE     | 1e-9 | 100
            cma-es                   | BRANIN     | 1e-6 | 300
            cma-es                   | ROSENBROCK | 1e-6 | 600
            cma-es                   | RASTRIGIN  | 1e-6 | 10000
            tpe                      | BRANIN     | 0.1  | 300
            genetic                  | SPHERE     | 1e-3 | 5000
            genetic                  | BRANIN     | 1e-2 | 3000
            genetic                  | ROSENBROCK | 1e-1 | 10000
            genetic                  | RASTRIGIN  | 1e-3 | 10000
            """)
    void findsTheOptimumWithinItsBudget(String strategy, Problems problem, double tolerance, int budget)
            throws IOException {
        List<Long> used = new ArrayList<>();
        List<Integer> missed = new ArrayList<>();
        for (int seed = 0; seed < (strategy.contains("grid") ? 1 : SEEDS); seed++) {
            Study study = problem.search(
                    1,
                    "strategy=" + strategy,
                    "seed=" + seed,
                    "stop.evaluations=" + budget,
                    "stop.target=" + (problem.optimum + tolerance));
            used.add(study.getEvaluationCount());
            if (Math.abs(study.getBest().getMetricsOrThrow("y") - problem.optimum) > tolerance) {
                missed.add(seed);
            }
        }
        Collections.sort(used);
        System.out.printf(
                "%s on %s: %d of %d seeds, median %d evaluations%n",
                strategy, problem, used.size() - missed.size(), used.size(), used.get(used.size() / 2));
        assertThat(missed).as("seeds that missed").hasSizeLessThanOrEqualTo(used.size() / 10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"grid", "monte-carlo", "annealing", "nelder-mead", "genetic", "cma-es", "tpe"})
    void theSeedDecidesTheResultAndTheWorkersDoNot(String strategy) throws IOException {
        String[] settings = {"strategy=" + strategy, "stop.evaluations=100", "seed=3"};
        Study alone = Problems.RASTRIGIN.search(1, settings);
        assertThat(alone.getEvaluationCount()).isEqualTo(100);
        assertThat(alone.getStopReason()).isEqualTo("budget");
        assertThat(Problems.RASTRIGIN.search(7, settings)).isEqualTo(alone);
        settings[2] = "seed=4";
        assertThat(Problems.RASTRIGIN.search(1, settings).equals(alone)).isEqualTo(strategy.equals("grid"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"grid", "monte-carlo", "annealing", "nelder-mead", "genetic", "cma-es", "tpe"})
    void aSmallSpaceIsEvaluatedOnceAndThenTheSearchEnds(String strategy) throws IOException {
        AtomicInteger calls = new AtomicInteger();
        Study study = Searches.run(
                Searches.read(
                        "{evaluator: f, objectives: {maximise: y}, parameters: {a: [1, 2, 3], b: {from: 1, to: 4, whole: true}, c: [5]}}",
                        "strategy=" + strategy),
                2,
                x -> {
                    calls.incrementAndGet();
                    return Map.of("y", x[0] * x[1]);
                });
        assertThat(study.getBest().getMetricsOrThrow("y")).isEqualTo(12);
        assertThat(study.getEvaluationCount()).isEqualTo(calls.get()).isLessThanOrEqualTo(12);
        assertThat(study.getStopReason()).isEqualTo("exhausted");
    }

    /** The least x + y outside the unit circle is 1, and a fifth of the square cannot be measured at all. */
    @ParameterizedTest
    @ValueSource(strings = {"{name: grid, steps: 41}", "monte-carlo", "annealing", "nelder-mead", "genetic"})
    void rejectedPointsAreRecordedAndTheSearchGoesOn(String strategy) throws IOException {
        Study study = Searches.run(
                Searches.read(
                        "{evaluator: f, objectives: sum, constraints: {radius: {min: 1}}, parameters: {x: {from: 0, to: 2}, y: {from: 0, to: 2}}}",
                        "strategy=" + strategy,
                        "stop.evaluations=3000"),
                2,
                x -> Map.of("sum", x[0] > 1.6 ? Double.NaN : x[0] + x[1], "radius", Math.hypot(x[0], x[1])));
        assertThat(study.getBest().getMetricsOrThrow("sum")).isBetween(1.0, 1.1);
        assertThat(study.getInfeasibleCount()).isPositive();
        assertThat(study.getRejections(0).getExample().getReason()).isEqualTo("The metric sum is NaN.");
        assertThat(study.getRejections(0).getCount()).isEqualTo(study.getFailedCount());
    }

    /** The least x + y outside the unit circle is 1. */
    @ParameterizedTest
    @ValueSource(strings = {"cma-es", "tpe"})
    void aSearchFindsTheEdgeOfWhatIsFeasible(String strategy) throws IOException {
        Study study = Searches.run(
                Searches.read(
                        "{evaluator: f, objectives: sum, constraints: {radius: {min: 1}}, parameters: {x: {from: 0, to: 2}, y: {from: 0, to: 2}}}",
                        "strategy=" + strategy,
                        "stop.evaluations=400"),
                2,
                x -> Map.of("sum", x[0] + x[1], "radius", Math.hypot(x[0], x[1])));
        assertThat(study.getBest().getMetricsOrThrow("sum")).isBetween(1.0, 1.1);
    }

    /** Schaffer's problem: the front of x^2 and (x - 2)^2 is 0 <= x <= 2. */
    @ParameterizedTest
    @ValueSource(strings = {"monte-carlo", "annealing", "nelder-mead", "genetic", "cma-es"})
    void theParetoFrontIsFoundFromEndToEnd(String strategy) throws IOException {
        Study study = Searches.run(
                Searches.read(
                        "{evaluator: f, objectives: [f, g], parameters: {x: {from: -10, to: 10}}}",
                        "strategy=" + strategy,
                        "stop.evaluations=1500"),
                2,
                x -> Map.of("f", x[0] * x[0], "g", (x[0] - 2) * (x[0] - 2)));
        List<Double> front = study.getParetoFrontList().stream()
                .map(point -> Double.parseDouble(point.getParametersOrThrow("x")))
                .toList();
        assertThat(front)
                .hasSizeGreaterThan(50)
                .allMatch(x -> x > -0.1 && x < 2.1)
                .anyMatch(x -> x < 0.2)
                .anyMatch(x -> x > 1.8);
    }

    /** Ten items in each of 30 families. One family's guesses are a tenth too high, which hides the best at rank 109. */
    @Test
    void aShortlistFindsAFamilyThatItsGuessesWrong() {
        List<Shortlist.Item> items = IntStream.range(0, 300)
                .mapToObj(i -> new Shortlist.Item(1 + i / 1000.0, i / 10))
                .toList();
        Shortlist shortlist = new Shortlist(items);
        List<Integer> tried = new ArrayList<>();
        for (Optional<Strategy.Proposal> next = shortlist.propose(); next.isPresent(); next = shortlist.propose()) {
            int i = SearchSpace.level(next.get().point()[0], items.size());
            tried.add(i);
            next.get().then().accept(new Score(items.get(i).guess() * (i == 109 ? 0.86 : i / 10 == 10 ? 0.88 : 1)));
        }
        assertThat(tried).contains(109).doesNotHaveDuplicates().hasSizeLessThan(100);
    }

    @Test
    void aTimeLimitEndsAStudyThatHasNoBudget() throws IOException {
        Study study = Problems.SPHERE.search(1, "strategy=monte-carlo", "stop.time=50 ms");
        assertThat(study.getStopReason()).isEqualTo("time");
    }
}
