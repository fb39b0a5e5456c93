package dev.orrery.cli.predict;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import dev.orrery.cli.Orrery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InferCommandTest {
    @TempDir
    Path folder;

    private static Object[] infer(Object model, Object machine, String settings, Object... more) {
        return Stream.of(
                        Stream.of("infer", model, "--machine", machine),
                        Splitter.on(' ')
                                .omitEmptyStrings()
                                .splitToStream(settings)
                                .flatMap(each -> Stream.of("--set", each)),
                        Stream.of(more))
                .flatMap(words -> words)
                .toArray();
    }

    private static JsonNode result(Object model, Object machine, String settings) {
        return Orrery.json(infer(model, machine, settings)).at("/results/0");
    }

    @Test
    void aLoneRequestIsBoundByTheWeightsBytesAndItsPromptByItsFlops() {
        JsonNode result = result("llama3-8b", "dgx-h100", "load.concurrency=1 load.input=8000 load.output=50");
        double reading = 2 * 7.5e9 / 3.35e12;
        double computing = 2 * 6.98e9 * 8000 / 989e12;
        assertThat(result.get("tpot_mean_seconds").asDouble()).isBetween(reading, 2 * reading);
        assertThat(result.get("ttft_mean_seconds").asDouble()).isBetween(computing, 3 * computing);
        assertThat(result.get("limit").asText()).isEqualTo("weights");
    }

    @Test
    void whatCannotBeServedIsSaidWithItsRemedy() {
        assertThat(Orrery.refusal(infer("llama3-70b", "dgx-h100", "parallel.tensor=1")))
                .contains("no room for KV", "parallel.tensor=2");
        assertThat(Orrery.refusal(infer("llama3-8b", "dgx-h100", "load.input=900000")))
                .contains("of KV on each device", "parallel.tensor");
        Orrery flooded = Orrery.run(infer("llama3-8b", "dgx-h100", "load.rate=500 load.output=64"));
        assertThat(flooded.err()).contains("the queue only grows", "add workers");
        assertThat(flooded.out()).doesNotContain(" ms");
    }

    @Test
    void theSearchsWinnerKeepsItsLimitsWhenItIsPredictedAlone() {
        String load = "load.rate=60 load.input=512 load.output=64 load.requests=2000";
        JsonNode best = Orrery.json(infer("llama3-8b", "dgx-h100", load + " limits.tpot=9ms", "--best"))
                .at("/cheapest/0");
        String layout =
                Streams.stream(best.get("settings")).map(JsonNode::asText).collect(Collectors.joining(" "));
        assertThat(result("llama3-8b", "dgx-h100", load + " " + layout)
                        .get("tpot_mean_seconds")
                        .asDouble())
                .isLessThan(9.3e-3);
        assertThat(best.at("/plan/pools/0/command").asText()).startsWith("vllm serve");
    }

    @Test
    void limitsWithoutASearchAreNotPassedOverInSilence() {
        Orrery run = Orrery.run(infer("llama3-8b", "dgx-h100", "limits.tpot=1ms load.output=10"));
        assertThat(run.err()).contains("Only a search keeps the limits");
    }

    @Test
    void aTimelineOpensInTheTraceViews() {
        Path trace = folder.resolve("run.trace");
        assertThat(Orrery.run(infer("llama3-8b", "dgx-h100", "load.concurrency=2 load.output=20", "--trace", trace))
                        .status())
                .isZero();
        assertThat(Orrery.run("trace", "profile", trace).out())
                .containsIgnoringCase("decode steps")
                .containsIgnoringCase("request decoding");
    }

    @Test
    void calibratingToVllmsBenchmarkPredictsAnotherLoad() throws IOException {
        String planted = "device.speed=70% ";
        JsonNode truth = result(
                "llama3-8b",
                "dgx-h100",
                planted + "load.concurrency=8 load.requests=40 load.input=2000 load.output=100");
        Path json = Files.writeString(
                folder.resolve("bench.json"),
                "{\"completed\": 40, \"request_rate\": \"inf\", \"max_concurrency\": 8, \"total_input_tokens\": 80000, \"total_output_tokens\": 4000, \"mean_ttft_ms\": "
                        + 1e3 * truth.get("ttft_mean_seconds").asDouble() + ", \"mean_tpot_ms\": "
                        + 1e3 * truth.get("tpot_mean_seconds").asDouble() + "}");
        Path file = Files.writeString(folder.resolve("run.yaml"), "model: llama3-8b\nserving: {engine: vllm}\n");
        Path fit = folder.resolve("fit.yaml");
        assertThat(Orrery.run("machine", "calibrate", file, json, "--machine", "dgx-h100", "--out", fit)
                        .status())
                .isZero();
        String other = "load.concurrency=2 load.output=100";
        assertThat(result("llama3-8b", fit, other).get("tpot_mean_seconds").asDouble())
                .isCloseTo(
                        result("llama3-8b", "dgx-h100", planted + other)
                                .get("tpot_mean_seconds")
                                .asDouble(),
                        withinPercentage(5));
    }

    @Test
    void aStudyVariesServingKeysUnderATrace() throws IOException {
        Path trace = Files.writeString(
                folder.resolve("requests.csv"), "arrival_s,input_tokens,output_tokens\n0,500,40\n1,300,60\n");
        Path study = Files.writeString(
                folder.resolve("study.yaml"),
                "workload: llama3-8b\nmachine: dgx-h100\nset: {load.trace: requests.csv}\nparameters: {serving.weights: [bf16, fp8]}\nobjectives: [tpot]\n");
        JsonNode best = Orrery.json("study", "run", study, "--data", folder.resolve("data"))
                .get("best");
        assertThat(best.get("parameters").get("serving.weights").asText()).isEqualTo("fp8");
        assertThat(best.at("/metrics/tpot_seconds").asDouble())
                .isEqualTo(result("llama3-8b", "dgx-h100", "serving.weights=fp8 load.trace=" + trace)
                        .get("tpot_mean_seconds")
                        .asDouble());
    }

    @Test
    void aRequestBeyondTheModelsContextIsNamed() {
        String load = "load.concurrency=1 load.requests=1 load.output=96 load.input=";
        assertThat(Orrery.run(infer("llama2-7b", "dgx-h100", load + 4000)).err())
                .doesNotContain("context");
        assertThat(Orrery.run(infer("llama2-7b", "dgx-h100", load + 4001)).err())
                .contains("4,097 tokens", "context is 4,096");
    }
}
