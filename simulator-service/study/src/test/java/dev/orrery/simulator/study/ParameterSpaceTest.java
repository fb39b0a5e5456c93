package dev.orrery.simulator.study;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.orrery.proto.simulator.v1.Importance;
import dev.orrery.proto.simulator.v1.ParameterShare;
import dev.orrery.proto.simulator.v1.Study;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Guesses, constraints on parameters, the choice of strategy, and which parameters matter. */
class ParameterSpaceTest {
    private static final String PLANE =
            "{evaluator: f, objectives: y, parameters: {a: {from: 0, to: 10}, b: {from: 0.1, to: 100, scale: log}}}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {a: {from: 0, to: 1}, b: {from: 1, to: 64, whole: true}} | y      | 100 | cma-es
            {a: {from: 0, to: 1}, b: {from: 0, to: 1}}               | y      | 30  | tpe
            {a: {from: 0, to: 1}, b: [x, y]}                         | y      | 300 | tpe
            {a: {from: 0, to: 1}, b: {from: 0, to: 1}}               | [y, z] | 300 | genetic
            {a: [1, 2, 3], b: [x, y]}                                | y      | 6   | grid
            """)
    void autoChoosesByTheKindOfSpace(String parameters, String objectives, int budget, String expected) {
        StudyFile study = Searches.read(
                "{evaluator: f, strategy: auto}",
                "parameters=" + parameters,
                "objectives=" + objectives,
                "stop.evaluations=" + budget);
        assertThat(SearchPlan.of(study).outline().getStrategy()).isEqualTo(expected);
    }

    /** The well is too narrow to find by chance, and the better guess lies on its side. */
    @ParameterizedTest
    @ValueSource(strings = {"cma-es", "tpe", "nelder-mead", "annealing", "genetic"})
    void guessesComeFirstAndTheSearchGoesOnFromTheBest(String strategy) throws IOException {
        List<List<Double>> seen = new ArrayList<>();
        Study study = Searches.run(
                Searches.read(
                        PLANE, "strategy=" + strategy, "stop.evaluations=400", "start=[{a: 1}, {a: 9.1, b: 0.25}]"),
                1,
                x -> {
                    seen.add(List.of(x[0], x[1]));
                    return Map.of("y", Math.min(1, 2 * Math.hypot(x[0] - 9.3, Math.log(x[1] / 0.2))));
                });
        assertThat(seen)
                .startsWith(List.of(1.0, 3.16227766), List.of(9.1, 0.25))
                .doesNotHaveDuplicates();
        assertThat(study.getBest().getMetricsOrThrow("y")).isLessThan(0.4);
    }

    @ParameterizedTest
    @ValueSource(strings = {"grid", "monte-carlo", "cma-es", "tpe", "genetic"})
    void noPointThatBreaksAConstraintOnParametersIsPaidFor(String strategy) throws IOException {
        Study study = Searches.run(
                Searches.read(
                        PLANE,
                        "strategy=" + strategy,
                        "stop.evaluations=200",
                        "constraints={A: {max: 5}}",
                        "require=a * b <= 20"),
                1,
                x -> {
                    assertThat(x[0]).isLessThanOrEqualTo(5);
                    assertThat(x[0] * x[1]).isLessThanOrEqualTo(20);
                    return Map.of("y", -x[0]);
                });
        assertThat(study.getInfeasibleCount() + study.getFailedCount()).isZero();
        assertThat(study.getBest().getMetricsOrThrow("y")).isLessThan(-4.7);
    }

    @Test
    void conditionsCompareQuantitiesInAnyUnit() {
        ParameterSpace space = Searches.read(
                        "{evaluator: f, objectives: y, parameters: {net.rate: [100 Gb/s, 400 Gb/s], wait: [1 us, 1 ms]}}",
                        "require=[net.rate < 25 GB/s, 2 * wait < 5 us]")
                .space;
        assertThat(space.allows(Map.of("net.rate", "100 Gb/s", "wait", "1 us"))).isTrue();
        assertThat(space.allows(Map.of("net.rate", "400 Gb/s", "wait", "1 us"))).isFalse();
        assertThat(space.allows(Map.of("net.rate", "100 Gb/s", "wait", "1 ms"))).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            start={a: 11}          | does not take the value 11
            start={aa: 1}          | Did you mean
            require=a + c < 1      | unknown variable
            require=a + b          | compares nothing
            require=a > 11         | No point was found
            constraints.c={max: 1} | There is no metric c
            """)
    void mistakesEndTheStudyBeforeItsBudget(String setting, String message) {
        AtomicInteger calls = new AtomicInteger();
        assertThatThrownBy(() -> Searches.run(
                        Searches.read(PLANE, "stop.evaluations=100", setting),
                        1,
                        x -> Map.of("y", (double) calls.incrementAndGet())))
                .hasMessageContaining(message);
        assertThat(calls).hasValueLessThan(20);
    }

    /** The variance of 3a + b is nine tenths a's, and c has none. */
    @ParameterizedTest
    @ValueSource(strings = {"monte-carlo", "tpe"})
    void theSharesOfALinearFunctionAreThoseOfItsVariance(String strategy) throws IOException {
        Importance importance = Searches.run(
                        Searches.read(
                                "{evaluator: f, objectives: y, parameters: {c: {from: 0, to: 1}, b: {from: 0, to: 1}, a: {from: 0, to: 1}}}",
                                "strategy=" + strategy,
                                "stop.evaluations=300"),
                        1,
                        x -> Map.of("y", 3 * x[2] + x[1]))
                .getImportance();
        assertThat(importance.getParametersList())
                .extracting(ParameterShare::getName)
                .containsExactly("a", "b", "c");
        assertThat(importance.getParameters(0).getShare()).isCloseTo(0.9, within(0.06));
        assertThat(importance.getParameters(2).getShare()).isLessThan(0.02);
        assertThat(importance.getExplained()).isGreaterThan(0.9);
    }

    @Test
    void noiseIsNotExplained() throws IOException {
        Random random = new Random(1);
        Study study = Searches.run(
                Searches.read(PLANE, "strategy=monte-carlo", "stop.evaluations=300"),
                1,
                x -> Map.of("y", random.nextDouble()));
        assertThat(study.getImportance().getExplained()).isLessThan(0.1);
    }
}
