package dev.orrery.simulator.study;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.orrery.model.problem.Problem;
import dev.orrery.proto.simulator.v1.Evaluation;
import dev.orrery.proto.simulator.v1.Objective;
import dev.orrery.proto.simulator.v1.SimulateRequest;
import dev.orrery.proto.simulator.v1.Study;
import dev.orrery.simulator.strategy.SearchSpace;
import dev.orrery.workers.Journal;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StudyFileTest {
    private static final String BASE = "workload: llama3-8b\nmachine: dgx-h100\nparameters:\n  nodes: [1, 2]\n";

    private static List<String> values(String parameter) {
        Parameter read = Searches.read("workload: llama3-8b\nmachine: dgx-h100\nparameters:\n  " + parameter)
                .parameters
                .get(0);
        return IntStream.range(0, read.levels())
                .mapToObj(i -> read.values().apply(SearchSpace.middle(i, read.levels())))
                .toList();
    }

    @Test
    void rangesKeepTheirUnitsAndWholeNumbersStayWhole() {
        assertThat(values("rate: {from: 100 Gb/s, to: 1.6 Tb/s, scale: log, steps: 3}"))
                .containsExactly("100 Gb/s", "400 Gb/s", "1600 Gb/s");
        assertThat(values("rate: {from: 200 Gb/s, to: 50 GB/s, steps: 2}")).containsExactly("200 Gb/s", "400 Gb/s");
        assertThat(values("parallel: {tensor: {from: 2, to: 5}}")).containsExactly("2", "3", "4", "5");
        assertThat(values("nodes: {from: 1, to: 8, scale: log, steps: 4}")).containsExactly("1", "2", "4", "8");
        assertThat(values("x: {from: -0.3, to: 0.6, steps: 4}")).containsExactly("-0.3", "0", "0.3", "0.6");
        assertThat(values("parallel.layers: [[1, 2], [2, 1]]")).containsExactly("[1, 2]", "[2, 1]");
    }

    @Test
    void eachKeyGoesToItsOwner() {
        SimulateRequest request = new Subject(Searches.read(
                        BASE + "set: {training: {dtype: fp8}}", "machine.device.memory=96 GiB", "network=analytic"))
                .requestAt(Map.of("nodes", "2", "parallel.tensor", "4", "network.scale_out.rate", "1 Gb/s"));
        assertThat(request.getTraining().getSettingsList())
                .containsExactlyInAnyOrder("training.dtype=fp8", "parallel.tensor=4");
        assertThat(request.getMachine().getSettingsList())
                .containsExactlyInAnyOrder("device.memory=96 GiB", "network.scale_out.rate=1 Gb/s");
        assertThat(request.getMachine().getNodeCount()).isEqualTo(2);
        assertThat(request.getOptions().getNetwork()).isEqualTo("analytic");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            objective: time                                | study.yaml:5: unknown key "objective". Did you mean "objectives"?
            objectives: [tme]                              | Did you mean "time"?
            objectives: [days]                             | Give its "tokens"
            strategy: genetik                              | Did you mean "genetic"?
            strategy: {name: grid, population: 3}          | unknown key "population"
            stop: {time: 10}                               | study.yaml:5: stop.time: "10" is not a time
            stop: {evaluations: 1e9}                       | ORRERY_MAX_EVALUATIONS
            constraints: {cost: 5}                         | say which bound
            constraints: {devices: {min: 9, max: 8}}       | "min" is more than "max"
            tokens: lots                                   | Write it like 15T
            deadline: 3d                                   | Give tokens
            set: {nodes: 3}                                | both a parameter and a fixed setting
            evaluator: mine                                | study.yaml:1: workload: an evaluator is given
            `  x: 3`                                       | A fixed value goes under "set"
            `  x: {from: 3, to: 1}`                        | must be less than
            `  x: {from: 0, to: 1, scale: log}`            | above zero
            `  x: {from: 1 us, to: 2 GB}`                  | not quantities of one kind
            `  x: {from: 1, to: 9, step: 2}`               | Did you mean "steps"?
            `  x: {a: {from: 1, to: 9999}, b: {from: 1, to: 9999}}` | A grid of
            """)
    void aFaultIsNamedWithItsRemedy(String line, String message) {
        assertThatThrownBy(() -> SearchPlan.of(Searches.read(BASE + line)))
                .isInstanceOf(Problem.class)
                .hasMessageContaining(message);
    }

    @Test
    void aCommandsSettingWinsOverTheFilesSet() {
        String file = "workload: llama3-8b\nset: {nodes: 2, machine: dgx-a100}\nparameters: {parallel.tensor: [1, 2]}";
        var machine = new Subject(Searches.read(file, "nodes=4", "machine=dgx-h100"))
                .requestAt(Map.of())
                .getMachine();
        assertThat(machine.getNodeCount()).isEqualTo(4);
        assertThat(machine.getPreset()).isEqualTo("dgx-h100");
    }

    @Test
    void setKeepsANullAndAnEmptyMapping() {
        SimulateRequest request = new Subject(
                        Searches.read(BASE + "set: {overrides: null, network: {a: {packet: {}, ports: null}}}"))
                .requestAt(Map.of());
        assertThat(request.getMachine().getSettingsList())
                .containsExactlyInAnyOrder("overrides=null", "network.a.packet={}", "network.a.ports=null");
    }

    @Test
    void aStudyOfServingRefusesWhatItWouldIgnore() {
        String file = "workload: llama3-8b\nmachine: dgx-h100\nparameters: {load.concurrency: [1, 2]}\n";
        assertThatThrownBy(() -> new Subject(Searches.read(file + "set: {nodes: 4}")))
                .hasMessageContaining("takes no \"nodes\"");
        assertThatThrownBy(() -> new Subject(Searches.read(file + "repeats: 3")))
                .hasMessageContaining("load.seed");
    }

    @Test
    void anExportOfAJournalThatLacksEvaluationsIsRefused() {
        StudyExports exports =
                new StudyExports(Study.newBuilder().setEvaluationCount(2).build(), Searches.read(BASE), Journal.NONE);
        assertThatThrownBy(() -> exports.writeCsv(OutputStream.nullOutputStream()))
                .hasMessageContaining("Only 0 of the 2 evaluations");
    }

    @Test
    void unequalStepsAreRankedForEachToken() {
        Goals goals =
                Searches.read(BASE + "objectives: time\nstop: {target: 2 s}").goals();
        Evaluation small = step(goals, 2, 1000);
        Evaluation large = step(goals, 3, 4000);
        assertThat(goals.score(small).cost(0) / goals.score(large).cost(0))
                .isCloseTo((2.0 / 1000) / (3.0 / 4000), within(1e-12));
        assertThat(Stream.of(small, large).map(goals::reachesTarget)).containsExactly(true, false);

        StepSizes sizes = new StepSizes(goals);
        sizes.add(small);
        assertThat(sizes.warning()).isEmpty();
        assertThat(sizes.perTokenMetrics()).isEmpty();
        sizes.add(large);
        assertThat(sizes.perTokenMetrics()).containsExactly("seconds");
        assertThat(sizes.warning()).get().asString().contains("from 1,000 to 4,000 tokens");
    }

    @Test
    void aWholeRunsCostIsNotScaled() {
        Goals goals = Searches.read(BASE + "objectives: cost\ntokens: 1B").goals();
        assertThat(goals.score(step(goals, 3, 4000)).cost(0)).isEqualTo(7);
    }

    private static Evaluation step(Goals goals, double seconds, double tokens) {
        return goals.judge(Map.of(
                        "seconds", seconds, "cost", 7.0, "memory_bytes", 1.0, "tokens_per_second", tokens / seconds))
                .build();
    }

    @Test
    void anEvaluatorsUtilisationIsMaximised() {
        assertThat(Searches.read("evaluator: mine\nparameters: {x: [1, 2]}\nobjectives: [utilisation, error]")
                        .goals()
                        .objectives())
                .extracting(Objective::getMaximise)
                .containsExactly(true, false);
    }

    @Test
    void aBudgetBelowTheGridIsSpreadOverAllOfIt() {
        assertThat(SearchPlan.of(Searches.read(BASE + "stop: {evaluations: 1}"))
                        .outline()
                        .getStrategy())
                .isEqualTo("tpe");
        assertThat(SearchPlan.of(Searches.read(BASE + "stop: {evaluations: 2}"))
                        .outline()
                        .getStrategy())
                .isEqualTo("grid");
    }
}
