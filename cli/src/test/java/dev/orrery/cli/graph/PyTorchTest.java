package dev.orrery.cli.graph;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.refusal;
import static dev.orrery.cli.Orrery.run;
import static dev.orrery.cli.Orrery.shared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.cli.Orrery;
import dev.orrery.formats.kineto.GpuTime;
import dev.orrery.formats.kineto.KinetoReader;
import dev.orrery.formats.kineto.RankTrace;
import dev.orrery.formats.kineto.RankTrace.Activity;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PyTorchTest {
    @TempDir
    Path folder;

    private void write(KinetoTrace... ranks) throws IOException {
        KinetoTrace.write(folder, ranks);
    }

    private static double micros(Object... args) {
        return json(Stream.concat(Stream.of("predict"), Stream.of(args)).toArray())
                        .get("seconds")
                        .asDouble()
                * 1e6;
    }

    /** On links of 1 GB/s with no latency, a ring all-reduce of 1 MB takes 2(n - 1)/n ms. */
    private double onSlowNetwork(String... more) throws IOException {
        Path machine = Files.writeString(
                folder.resolve(".machine.yaml"), "network: {all: {topology: switch, rate: 1 GB/s, latency: 0}}");
        return micros(Stream.concat(Stream.of(folder, "--machine", machine), Stream.of(more))
                .toArray());
    }

    @Test
    void waitingIsSeparatedFromTransferWhateverTheClocks() throws IOException {
        for (long skew : new long[] {0, 5_000_000}) {
            write(
                    new KinetoTrace(0)
                            .compute(0, 0, 1000)
                            .allReduce(10, 1000, 3100)
                            .waitForCollective(20)
                            .compute(30, 3100, 3600),
                    new KinetoTrace(skew)
                            .compute(0, 0, 3000)
                            .allReduce(10, 3000, 3100)
                            .waitForCollective(20)
                            .compute(30, 3100, 3600));
            assertThat(micros(folder, "--replay")).isCloseTo(3600, within(1e-3));
            assertThat(onSlowNetwork()).isCloseTo(3000 + 1000 + 500, within(1e-3));
        }
        assertThat(json("graph", "stats", folder)
                        .at("/attributes/recorded_wait")
                        .asText())
                .isEqualTo("2 ms");
        assertThat(onSlowNetwork("--set", "ranks=4")).isCloseTo(3000 + 1500 + 500, within(1e-3));
        assertThat(onSlowNetwork("--set", "trace.gpu=h100")).isCloseTo(3500 * 312.0 / 989 + 1000, within(1e-3));
        JsonNode early = json("trace", "profile", folder).at("/pes/0");
        assertThat(early.get("busy_seconds").asDouble()).isCloseTo(1600e-6, within(1e-12));
        assertThat(early.get("wait_seconds").asDouble()).isCloseTo(2000e-6, within(1e-12));
    }

    @Test
    void aHiddenCollectiveShowsOnceItOutlastsTheWorkBeforeItsWait() throws IOException {
        Supplier<KinetoTrace> start = () ->
                new KinetoTrace(0).compute(0, 0, 1000).allReduce(10, 1000, 1100).compute(20, 1000, 1600);
        for (KinetoTrace waits : List.of(
                start.get().waitForCollective(30),
                start.get().call("cudaStreamWaitEvent", 30, 1),
                start.get().event("user_annotation", "ProfilerStep#2", 30, 99, ""))) {
            waits.compute(40, 1600, 1800);
            write(waits, waits);
            assertThat(micros(folder, "--replay")).isCloseTo(1800, within(1e-3));
            assertThat(onSlowNetwork()).isCloseTo(1000 + 1000 + 200, within(1e-3));
        }
        KinetoTrace never = start.get().compute(40, 1600, 1800);
        write(never, never);
        assertThat(onSlowNetwork()).isCloseTo(2000, within(1e-3));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"cudaDeviceSynchronize", "cudaStreamSynchronize", "cudaEventSynchronize", "hipDeviceSynchronize"
            })
    void aSynchronisingHostWaitsOnlyAsLongAsTheDeviceNeeds(String call) throws IOException {
        write(new KinetoTrace(0).compute(0, 0, 1000).call(call, 10, 990).compute(1300, 1300, 1500));
        assertThat(micros(folder, "--replay")).isCloseTo(1500, within(1e-3));
        assertThat(micros(folder, "--replay", "--set", "trace.matrix_speed=2"))
                .isCloseTo(500 + 300 + 100, within(1e-3));
    }

    @Test
    void recordedEventsJoinStreams() throws IOException {
        write(new KinetoTrace(0)
                .compute(0, 0, 1000)
                .call("cudaEventRecord", 10, 1)
                .kernel("add", 8, 20, 20, 2000, "")
                .call("cudaStreamWaitEvent", 30, 1)
                .event(
                        "cuda_sync",
                        "Stream Wait Event",
                        30,
                        1,
                        "\"correlation\": 4, \"stream\": 8, \"wait_on_stream\": 7, \"wait_on_cuda_event_record_corr_id\": 2")
                .kernel("add", 8, 40, 2000, 2100, ""));
        assertThat(micros(folder, "--replay", "--set", "trace.matrix_speed=0.25"))
                .isCloseTo(4000 + 100, within(1e-3));
    }

    @Test
    void aCollectiveWithNoSizeKeepsItsTransferTime() throws IOException {
        KinetoTrace trace =
                new KinetoTrace(0).compute(0, 0, 1000).kernel("ncclKernel_AllReduce", 20, 10, 1000, 1100, "");
        write(trace, trace);
        assertThat(onSlowNetwork()).isCloseTo(1100, within(0.01));
        assertThat(run("graph", "stats", folder).err()).contains("record_shapes=True", "no process groups");
    }

    @Test
    void checkFindsARankThatSkipsACollective() throws IOException {
        write(new KinetoTrace(0).allReduce(0, 0, 100).allReduce(10, 100, 200), new KinetoTrace(0).allReduce(0, 0, 100));
        Orrery check = run("graph", "check", folder);
        assertThat(check.status()).isEqualTo(2);
        assertThat(check.out() + check.err()).contains("rank 1 never joins it", "Profile the same steps");
    }

    @ParameterizedTest
    @CsvSource({
        "1700000000000000.125,1700000000000000125",
        "4458676522690.655,4458676522690655",
        "12.5,12500",
        "1.5e3,1500000",
        "0.0006,1"
    })
    void timesAreExactNanoseconds(String spelt, long nanos) throws IOException {
        Path file = Files.writeString(
                folder.resolve("t.json"),
                new KinetoTrace(0).compute(0, 0, 1).json(0, 1).replace("1700000000000000", spelt));
        assertThat(read(file).activities().get(0).start()).isEqualTo(nanos);
    }

    @Test
    void invalidJsonIsReadAndACutIsPlaced() throws IOException {
        String text = new KinetoTrace(0)
                .kernel("say \"hi\" \u0001 C:\\x\\", 7, 0, 0, 250, "")
                .json(0, 1);
        Path file = Files.writeString(folder.resolve("t.json"), text, StandardCharsets.UTF_16);
        assertThat(micros(file, "--replay")).isCloseTo(250, within(1e-3));
        assertThat(read(file).activities().get(0).name()).isEqualTo("say \"hi\" \u0001 C:\\x\\");
        Files.writeString(file, text.substring(0, text.length() - 20));
        assertThat(refusal("predict", file, "--replay")).contains("t.json:4", "cut short", "offset");
    }

    @Test
    void aTraceThatWasSavedAgainKeepsItsNumbersAndItsFaultsAreNamed() throws IOException {
        String clean = new KinetoTrace(0).compute(0, 100, 300).json(0, 1);
        Path file = folder.resolve("t.json");
        Files.writeString(file, clean.replace("\"correlation\": 1", "\"correlation\": 1.0"));
        assertThat(micros(file, "--replay")).isCloseTo(300, within(1e-3));
        Files.writeString(
                file,
                new KinetoTrace(0)
                        .allReduce(0, 10, 20)
                        .json(0, 2)
                        .replace("\"allreduce\"", "null")
                        .replace("ncclDevKernel", "ncclDevKernel_AllReduce"));
        assertThat(json("graph", "stats", file).get("collective_bytes").asDouble())
                .isEqualTo(1e6);
        Files.writeString(file, clean + "\n" + clean);
        assertThat(run("graph", "stats", file).err()).contains("more text follows");
        Files.writeString(file, clean.replace(", \"dur\": 200", ""));
        assertThat(refusal("graph", "stats", file)).contains("\"gemm\" lacks ts or dur");
        Files.writeString(file, clean.replace("A100-SXM4-80GB", "RTX A1000"));
        assertThat(refusal("graph", "stats", file, "--set", "trace.gpu=h100")).contains("trace.recorded_gpu");
    }

    @Test
    void namesAndTimesSurviveEveryPlaceInTheBuffer() {
        KinetoTrace trace = new KinetoTrace(0);
        List<String> names = new ArrayList<>();
        for (int i = 0; i < 3000; i++) {
            names.add("k".repeat(i % 311) + (i % 3 == 0 ? "\"" : "") + i);
            trace.event("cpu_op", "aten::" + i, 10L * i, 1, "\"Input Dims\": [[1], []]");
            trace.kernel(names.get(i).replace("\"", "\\\""), 7, 10L * i, 10L * i + 1, 10L * i + 8, "");
        }
        List<Activity> read = KinetoReader.read(
                        InputFile.of("t.json", trace.json(0, 1)), List.of(), new Warnings(), Progress.NONE)
                .activities();
        assertThat(read).extracting(Activity::name).isEqualTo(names);
        assertThat(read).allMatch(each -> each.nanos() == 7000 && each.start() - each.launched() == 1000);
    }

    @Test
    void realRunsReplayAndRespondToTheNetwork() {
        Path megatron = shared("workloads/pytorch/megatron_tp8_a100");
        assertThat(micros(megatron, "--replay")).isCloseTo(630_762, withinPercentage(2));
        assertThat(micros(shared("workloads/pytorch/dlrm_8_v100"), "--replay")).isCloseTo(19_403, withinPercentage(2));
        JsonNode a100 = json("predict", megatron, "--machine", "dgx-a100");
        JsonNode allReduce = a100.findParents("name").stream()
                .filter(each -> each.get("name").asText().equals("all-reduce of 64 MiB") && each.has("run_count"))
                .findFirst()
                .orElseThrow();
        assertThat(allReduce.get("seconds").asDouble()
                        / allReduce.get("run_count").asDouble())
                .isCloseTo(603e-6, withinPercentage(10));
        // The hosts hide an all-reduce of up to 5.5 ms. At 26 GB/s it takes ten times its measured 603 us.
        assertThat(micros(megatron, "--machine", "dgx-a100", "--set", "network.scale_up.rate=26 GB/s"))
                .isGreaterThan(1.05e6 * a100.get("seconds").asDouble());
    }

    @Test
    void missingRanksAreCopiedInGroupsOfTheSameShape() throws IOException {
        Files.writeString(
                folder.resolve("0.json"),
                new KinetoTrace(0).allReduce(0, 0, 100).json(0, 8));
        assertThat(onSlowNetwork()).as("four pairs").isCloseTo(1000, within(1e-3));
        Files.writeString(
                folder.resolve("1.json"),
                new KinetoTrace(0).allReduce(0, 0, 100).allReduce(10, 100, 200).json(1, 8));
        assertThat(run("predict", folder, "--replay").err()).contains("only rank 0's is used", "of 8 ranks");
    }

    @Test
    void aPipelinesSendMeetsItsReceive() throws IOException {
        String labels =
                ", \"In msg nelems\": 1000000, \"dtype\": \"BFloat16\", \"Process Group Ranks\": \"[0, 1]\", \"Collective name\": ";
        write(
                new KinetoTrace(0)
                        .compute(0, 0, 1000)
                        .kernel("ncclDevKernel_SendRecv", 20, 10, 1000, 1100, labels + "\"send\""),
                new KinetoTrace(0)
                        .kernel("ncclDevKernel_SendRecv", 20, 0, 0, 1100, labels + "\"recv\"")
                        .waitForCollective(10)
                        .compute(20, 1100, 1400));
        assertThat(micros(folder, "--replay")).isCloseTo(1400, within(1e-3));
        assertThat(onSlowNetwork()).isCloseTo(1000 + 2000 + 300, within(1e-3));
    }

    /** PyTorch gives the peer's global rank in the arguments, and its place in the group in the range's name. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void sendsInSubgroupsFindTheirPeers(boolean global) throws IOException {
        KinetoTrace[] ranks = new KinetoTrace[6];
        for (int first = 0; first < 2; first++) {
            int last = first + 4;
            String labels = ", \"In msg nelems\": 500000, \"dtype\": \"Float\", \"Process Group Ranks\": \""
                    + List.of(first, first + 2, last) + "\", \"Collective name\": ";
            ranks[first] = new KinetoTrace(0)
                    .compute(0, 0, 700)
                    .event("user_annotation", "nccl:send 0->2", 9, 5, "")
                    .kernel(
                            "ncclDevKernel_SendRecv",
                            20,
                            10,
                            700,
                            900,
                            labels + "\"send\"" + (global ? ", \"Dst Rank\": " + last : ""));
            ranks[first + 2] = new KinetoTrace(0).compute(0, 0, 100);
            ranks[last] = new KinetoTrace(0)
                    .event("user_annotation", "nccl:recv 2<-0", 0, 5, "")
                    .kernel(
                            "ncclDevKernel_SendRecv",
                            20,
                            0,
                            0,
                            900,
                            labels + "\"recv\"" + (global ? ", \"Src Rank\": " + first : ""))
                    .waitForCollective(10)
                    .compute(20, 900, 1000);
        }
        write(ranks);
        assertThat(micros(folder, "--replay")).isCloseTo(1000, within(1e-3));
        assertThat(onSlowNetwork()).isCloseTo(700 + 2000 + 100, within(1e-3));
    }

    /** The makers' peaks: 312 TFLOP/s and 2,039 GB/s for the A100, and 989 and 3,350 for the H100. */
    @Test
    void kernelsAreRepricedForTheMachinesGpu() throws IOException {
        write(new KinetoTrace(0)
                .compute(0, 0, 9000)
                .kernel("add", 7, 1, 9000, 13_000, "")
                .event("gpu_memcpy", "Memcpy DtoH (Device -> Pinned)", 13_000, 500, "\"stream\": 7, \"correlation\": 3")
                .call("cudaMemcpyAsync", 2, 1));
        double onH100 = 9000 * 312.0 / 989 + 4000 * 2039.0 / 3350 + 500;
        assertThat(micros(folder, "--machine", "dgx-h100")).isCloseTo(onH100, within(1e-3));
        assertThat(micros(folder, "--machine", "dgx-b200", "--set", "trace.gpu=h100"))
                .isCloseTo(onH100, within(1e-3));
        assertThat(micros(folder, "--machine", "dgx-a100")).isCloseTo(13_500, within(1e-3));
        assertThat(micros(folder, "--machine", "dgx-h100", "--compute", "recorded"))
                .isCloseTo(13_500, within(1e-3));
        assertThat(onSlowNetwork()).as("a machine that describes no device").isCloseTo(13_500, within(1e-3));
        assertThat(run("graph", "convert", folder, folder.resolve(".run.et")).err())
                .contains("does not name the traced GPU");
        Path stored = folder.resolve(".run.orrery");
        json("graph", "convert", folder, stored);
        assertThat(micros(stored, "--machine", "dgx-h100")).isCloseTo(onH100, within(1e-3));
    }

    /** The importer and the presets each hold the makers' peaks, and must not drift apart. */
    @ParameterizedTest
    @CsvSource({
        "Tesla V100-SXM2-32GB,dgx-v100",
        "NVIDIA A100-SXM4-80GB,dgx-a100",
        "NVIDIA H100 80GB HBM3,dgx-h100",
        "NVIDIA H200,dgx-h200",
        "NVIDIA B200,dgx-b200",
        "NVIDIA GB200,gb200-nvl72"
    })
    void aTraceKeepsItsTimesOnItsOwnGpu(String gpu, String machine) throws IOException {
        String text = new KinetoTrace(0)
                .compute(0, 0, 1000)
                .kernel("add", 7, 1, 1000, 2000, "")
                .kernel("volta_sgemm_128x64_nn", 7, 2, 2000, 3000, "")
                .kernel("volta_dgemm_64x64_nn", 7, 3, 3000, 4000, "")
                .json(0, 1);
        Path file = Files.writeString(folder.resolve("t.json"), text.replace("NVIDIA A100-SXM4-80GB", gpu));
        assertThat(micros(file, "--machine", machine)).isCloseTo(4000, within(1e-3));
    }

    @Test
    void anyAmountOfMetadataMayComeFirst() throws IOException {
        String text = new KinetoTrace(0).compute(0, 0, 250).json(0, 1);
        Path file = Files.writeString(
                folder.resolve("t.json"),
                "{\"config\": {\"sizes\": [" + "4096, ".repeat(40_000) + "1]}, " + text.substring(1));
        assertThat(micros(file, "--replay")).isCloseTo(250, within(1e-3));
        assertThat(json("trace", "profile", file).get("seconds").asDouble()).isCloseTo(250e-6, within(1e-12));
    }

    @Test
    void aRunOnCpusIsItsOutermostOperatorsAndGloosCollectives() throws IOException {
        Function<Long, KinetoTrace> rank = work -> new KinetoTrace(0)
                .event("cpu_op", "aten::linear", 0, work, "")
                .event("cpu_op", "aten::addmm", 5, work - 10, "")
                .event("cpu_op", "c10d::allreduce_", work, 30, "")
                .event(
                        "user_annotation",
                        "gloo:all_reduce",
                        work + 30,
                        3400 - work - 30,
                        "\"Input type\": [\"float\"], \"Input Dims\": [[500, 500]]")
                .event("cpu_op", "aten::add_", 3400, 200, "");
        write(rank.apply(2000L), rank.apply(3000L));
        assertThat(micros(folder, "--replay")).isCloseTo(3600, within(1e-3));
        assertThat(onSlowNetwork()).isCloseTo(3000 + 30 + 1000 + 200, within(1e-3));
        JsonNode early = json("trace", "profile", folder).at("/pes/0");
        assertThat(early.get("busy_seconds").asDouble()).isCloseTo((2000 + 370 + 200) * 1e-6, within(1e-12));
        assertThat(early.get("wait_seconds").asDouble()).isCloseTo(1000e-6, within(1e-12));
    }

    @Test
    void everyRowOfTheReferenceTablesHolds() throws IOException {
        Map<String, RankTrace> traces = new HashMap<>();
        for (Map<String, String> row : ReferenceTable.rows("workloads/pytorch/expected.tsv")) {
            RankTrace trace = read(shared("workloads/pytorch/" + row.get("file")));
            traces.put(row.get("file"), trace);
            GpuTime time = GpuTime.of(trace);
            List<Activity> all = trace.activities();
            long talking =
                    all.stream().filter(each -> each.communication() != null).count();
            long kernels = all.stream().filter(Activity::kernel).count();
            List<Object> found = List.of(
                    row.get("file"),
                    trace.rank() < 0 ? "-" : trace.rank(),
                    trace.worldSize() == 0 ? "-" : trace.worldSize(),
                    trace.eventCount(),
                    kernels - talking,
                    talking,
                    all.size() - kernels,
                    all.stream().map(Activity::stream).distinct().count(),
                    all.stream().filter(each -> each.call() == null).count(),
                    trace.steps().isEmpty()
                            ? "-"
                            : trace.steps().stream()
                                    .map(step -> spell(step.end() - step.start()))
                                    .collect(Collectors.joining(",")),
                    spell(time.span()),
                    spell(time.idle()),
                    spell(time.compute()),
                    spell(time.communication()),
                    spell(time.overlap()),
                    spell(time.communication() - time.overlap()),
                    talking == 0 ? "-" : overlap(time));
            assertThat(found.stream().map(Object::toString)).containsExactlyElementsOf(row.values());
        }
        for (Map<String, String> row : ReferenceTable.rows("workloads/pytorch/expected-hta.tsv")) {
            GpuTime time = GpuTime.of(traces.get(row.get("file")));
            List<String> found = List.of(
                    row.get("file"),
                    spell(time.span()),
                    spell(time.idle()),
                    spell(time.compute()),
                    spell(time.span() - time.idle() - time.compute()),
                    overlap(time));
            if (row.get("file").startsWith("ddp")) {
                // That tool rounds each of this file's fractional times to a whole microsecond.
                assertThat((double) time.compute() / 1e3)
                        .isCloseTo(Double.parseDouble(row.get("compute_us")), withinPercentage(2.4));
            } else {
                assertThat(found).containsExactlyElementsOf(row.values());
            }
        }
        for (Map<String, String> row : ReferenceTable.rows("workloads/pytorch/collectives.tsv")) {
            Activity kernel = traces.get(row.get("file")).activities().stream()
                    .filter(each -> each.communication() != null)
                    .toList()
                    .get(Integer.parseInt(row.get("seq")));
            var known = kernel.communication();
            List<Object> found = List.of(
                    row.get("file"),
                    row.get("seq"),
                    known.operation().replace("allreduce", "all_reduce"),
                    known.type(),
                    known.elements(),
                    known.elements() * known.elementBytes(),
                    (int) kernel.stream(),
                    known.members().size() == 0 ? "-" : known.members(),
                    spell(kernel.nanos()));
            assertThat(found.stream().map(Object::toString)).containsExactlyElementsOf(row.values());
        }
    }

    private static RankTrace read(Path file) {
        return KinetoReader.read(InputFile.of(file), List.of(), new Warnings(), Progress.NONE);
    }

    private static String overlap(GpuTime time) {
        return String.format(Locale.ROOT, "%.2f", 100.0 * (double) time.overlap() / (double) time.communication());
    }

    private static String spell(long nanos) {
        return BigDecimal.valueOf(nanos, 3).stripTrailingZeros().toPlainString();
    }
}
