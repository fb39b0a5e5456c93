package dev.orrery.cli.graph;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the time of a PyTorch run went, by its profile and by its replay. Times are microseconds. */
class PyTorchProfileTest {
    @TempDir
    Path folder;

    @TempDir
    Path scratch;

    private static void assertMicros(JsonNode node, String pointer, double expected) {
        assertThat(node.at(pointer).asDouble() * 1e6).as(pointer).isCloseTo(expected, within(1e-3));
    }

    private static JsonNode named(JsonNode list, String name) {
        return list.valueStream()
                .filter(each -> each.get("name").asText().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** The means over ranks. */
    private void assertBothFind(double compute, double communication) {
        JsonNode replay = json("predict", folder, "--replay");
        assertMicros(replay, "/breakdown/compute_seconds", compute);
        assertMicros(replay, "/breakdown/communication_seconds", communication);
        JsonNode profile = json("trace", "profile", folder);
        int ranks = profile.get("pe_count").asInt();
        assertMicros(profile, "/total/busy_seconds", ranks * (compute + communication));
        assertMicros(profile, "/total/communication_seconds", ranks * communication);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void aProfileAndAReplayAgreeWithTheRunThatWasTraced(int seed) throws IOException {
        RandomRun run = new RandomRun(new Random(seed));
        KinetoTrace.write(folder, run.traces());
        assertBothFind(run.meanCompute(), run.meanExposedTransfer());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ncclDevKernel_Generic(ncclDevKernelArgsStorage<4096ul>)|aten::empty|true",
                "ncclKernel_AllGather_RING_LL_Sum_int8_t|aten::empty|true",
                "void (anonymous namespace)::two_shot_all_reduce_kernel<float, 16>(float**)|aten::empty|true",
                "void vllm::cross_device_reduce_1stage<half, 2>(vllm::RankData*)|aten::empty|true",
                "void deep_ep::intranode::dispatch<8, 768>(int4*)|aten::empty|true",
                "exchange|symm_mem::one_shot_all_reduce|true",
                "exchange|aten::empty|false",
                "triton_poi_fused_all_reduce_mul_3|aten::empty|false",
                "void at::native::vectorized_elementwise_kernel<4>(int)|record_param_comms|false",
                "small_reduce_kernel|aten::sum|false"
            })
    void communicationIsKnownByItsNameOrItsOperator(String kernel, String operator, boolean communicates)
            throws IOException {
        KinetoTrace rank = new KinetoTrace(0)
                .compute(0, 0, 150)
                .event("cpu_op", operator, 8, 6, "")
                .kernel(kernel, 7, 10, 150, 550, "");
        KinetoTrace.write(folder, rank, rank);
        assertBothFind(communicates ? 150 : 550, communicates ? 400 : 0);
    }

    @Test
    void aUserMayNameMoreCommunication() throws IOException {
        KinetoTrace.write(folder, new KinetoTrace(0).compute(0, 0, 150).kernel("swap_halos", 7, 10, 150, 550, ""));
        assertMicros(
                json("predict", folder, "--replay", "--set", "trace.communication=[halos]"),
                "/breakdown/communication_seconds",
                400);
        assertMicros(json("trace", "profile", folder, "--communication", "halos"), "/total/communication_seconds", 400);
    }

    /** Rank 1's host launches its second GEMM 5 ms late, and rank 0 waits that long inside the all-reduce. */
    private void writeRunWithASlowHost() throws IOException {
        KinetoTrace.write(
                folder,
                new KinetoTrace(0)
                        .compute(0, 0, 200)
                        .compute(5, 200, 500)
                        .allReduce(10, 500, 5600)
                        .waitForCollective(20)
                        .compute(30, 5600, 6000),
                new KinetoTrace(0)
                        .compute(0, 0, 200)
                        .compute(5200, 5200, 5500)
                        .allReduce(5210, 5500, 5600)
                        .waitForCollective(5220)
                        .compute(5230, 5600, 5900));
    }

    @Test
    void aSlowHostIsBlamedAndTheCriticalPathFindsItsRank() throws IOException {
        writeRunWithASlowHost();
        JsonNode profile = json("trace", "profile", folder);
        assertThat(profile.at("/causes/0/kind").asText()).isEqualTo("CAUSE_KIND_HOST");
        assertThat(profile.at("/causes/0/advice").asText()).contains("rank 1");
        assertMicros(profile, "/causes/0/seconds", 5000);
        assertMicros(profile, "/total/communication_seconds", 2 * 100);
        assertMicros(profile, "/critical_path/host_seconds", 5000);
        assertThat(profile.at("/critical_path/steps"))
                .extracting(step -> step.get("pe").asInt())
                .containsExactly(1, 0);

        JsonNode replay = json("predict", folder, "--replay");
        assertMicros(replay, "/critical_path/host_seconds", 5200);
        assertMicros(replay, "/critical_path/compute_seconds", 300 + 400);
        assertMicros(replay, "/critical_path/communication_seconds", 100);
    }

    /** Rank 1's trace lacks the all-gather, so the first kernels of the two ranks are not one operation. */
    @Test
    void kernelsThatDoNotMatchAreGivenNoWait() throws IOException {
        KinetoTrace.write(
                folder,
                new KinetoTrace(0)
                        .kernel("ncclKernel_AllGather", 20, 0, 0, 900, "")
                        .allReduce(10, 2000, 2100),
                new KinetoTrace(0).allReduce(0, 2000, 2100));
        JsonNode profile = json("trace", "profile", folder);
        assertMicros(profile, "/total/communication_seconds", 900 + 2 * 100);
        assertMicros(profile, "/seconds", 2100);
        assertThat(profile.get("warnings").toString()).contains("different collectives");
    }

    @Test
    void oneGpuWaitsForItsHostAndNotForOthers() throws IOException {
        KinetoTrace.write(folder, new KinetoTrace(0).compute(0, 0, 10).compute(900, 905, 1000));
        JsonNode causes = json("trace", "profile", folder).get("causes");
        assertThat(causes).extracting(cause -> cause.get("kind").asText()).containsExactly("CAUSE_KIND_HOST");
        assertMicros(causes, "/0/seconds", 895);
    }

    @Test
    void aCollectiveThatWorkCutsInPiecesIsOneCallOfItsWholeLength() throws IOException {
        KinetoTrace rank =
                new KinetoTrace(0).allReduce(0, 0, 600).compute(5, 100, 200).compute(10, 300, 450);
        KinetoTrace.write(folder, rank, rank);
        JsonNode timer = named(json("trace", "profile", folder).get("timers"), "all-reduce of 976.6 KiB");
        assertThat(List.of("calls", "inclusive", "exclusive"))
                .map(key -> timer.get(key).get("mean").asDouble())
                .containsExactly(1.0, 600.0, 350.0);
    }

    /** On links of 1 GB/s the all-reduce of 1 MB takes 1 ms, where 0.1 ms was measured. */
    @Test
    void aPredictionLinesUpWithItsMeasuredRun() throws IOException {
        writeRunWithASlowHost();
        Path machine = Files.writeString(
                scratch.resolve("m.yaml"), "network: {all: {topology: switch, rate: 1 GB/s, latency: 0}}");
        Path predicted = scratch.resolve("p.trace");
        json("predict", folder, "--machine", machine, "--trace", predicted);
        JsonNode comparison = json("trace", "compare", folder, predicted);
        assertThat(comparison.at("/runs/1/error_ratio").asDouble()).isCloseTo(900.0 / 6000, within(1e-9));
        assertThat(comparison.get("runs"))
                .extracting(run -> run.at("/causes/0/kind").asText())
                .containsOnly("CAUSE_KIND_HOST");
        JsonNode row = named(comparison.get("timers"), "all-reduce of 976.6 KiB");
        assertMicros(row, "/exclusive_seconds/0", 100);
        assertMicros(row, "/exclusive_seconds/1", 1000);
        assertMicros(row, "/wait_seconds/0", 5000 / 2.0);
        assertMicros(row, "/wait_seconds/1", 5000 / 2.0);
        assertThat(run("trace", "compare", folder, predicted).out()).contains("+15.0%", "+900.0%");
    }
}
