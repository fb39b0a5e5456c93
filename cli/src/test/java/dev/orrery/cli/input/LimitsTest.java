package dev.orrery.cli.input;

import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.cli.Main;
import dev.orrery.cli.Orrery;
import dev.orrery.kit.hosting.Host;
import dev.orrery.kit.hosting.Peers;
import dev.orrery.model.problem.Limit;
import dev.orrery.proto.simulator.v1.DriveSchedulerRequest;
import dev.orrery.proto.simulator.v1.Initialisation;
import dev.orrery.proto.simulator.v1.SchedulerServiceGrpc;
import dev.orrery.proto.simulator.v1.SchedulerSetup;
import dev.orrery.testkit.ServiceProcess;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Small files that ask for the world are refused by a limit, by one server with a small heap. The limits on a server's
 * load are in {@code OverloadTest}, and those on waiting in {@code BackendsTest}.
 */
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LimitsTest {
    private static final int MEBIBYTE = 1 << 20;
    private static final int BOMB_MEBIBYTES = 400;
    private static final int DEPTH = 5000;
    private static List<Sample> samples;
    private static ServiceProcess server;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException, InterruptedException {
        samples = Sample.make(Files.createDirectory(folder.resolve("samples")));
        // The limits on amounts are lowered with the heap. Those on nesting, ranks, flows and evaluations are as
        // shipped.
        Map<String, String> tight = Map.of(
                "JDK_JAVA_OPTIONS", "-Xmx192m -Xss8m",
                "ORRERY_MAX_UPLOAD_BYTES", "1000000",
                "ORRERY_MAX_CONFIG_BYTES", "500000",
                "ORRERY_MAX_INSTRUCTIONS", "50000",
                "ORRERY_MAX_TRACED_OPERATIONS", "1000",
                "ORRERY_MAX_LOG_BYTES", "10");
        server = new ServiceProcess(
                tight, Main.class, folder.resolve("log"), "serve", "--listen", ":0", "--data", folder.resolve("data"));
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    static Stream<Sample> withCommands() {
        return samples.stream().filter(sample -> !sample.command().isEmpty());
    }

    static Stream<Sample> yaml() {
        return withCommands().filter(sample -> sample.name().matches(".*\\.ya?ml"));
    }

    static Stream<Sample> json() {
        return withCommands().filter(sample -> sample.name().endsWith(".json"));
    }

    @ParameterizedTest
    @EnumSource(Limit.class)
    void theManualListsIt(Limit limit) {
        assertThat(project("docs/operations/limits.md")).content().contains("| `" + limit.variable() + "` |");
    }

    /** Text goes on with blank lines, or with one endless line, and any other file with zeros. */
    @ParameterizedTest
    @MethodSource("withCommands")
    void aGzipBomb(Sample sample) throws IOException {
        for (String filler : sample.isText() ? List.of("\n", " ") : List.of("\0")) {
            ByteArrayOutputStream bomb = new ByteArrayOutputStream();
            bomb.write(Sample.gzip(sample.content()));
            byte[] member = Sample.gzip(filler.repeat(MEBIBYTE).getBytes(StandardCharsets.UTF_8));
            for (int i = 0; i < BOMB_MEBIBYTES; i++) {
                bomb.write(member);
            }
            Orrery run = sample.with(bomb.toByteArray(), "--server", server.address);
            // A reader may stop at the end of its data, or at the first byte that cannot be its format's.
            if (run.status() != 0) {
                refused(
                        run,
                        sample.isText()
                                ? "_BYTES where"
                                : Path.of(sample.name()).getFileName().toString());
            }
        }
    }

    @ParameterizedTest
    @MethodSource("yaml")
    void deepYaml(Sample sample) throws IOException {
        refused(with(sample, textOf(sample) + "deep: " + "[".repeat(DEPTH)), Limit.NESTING.variable());
    }

    @ParameterizedTest
    @MethodSource("json")
    void deepJson(Sample sample) throws IOException {
        String deep = "{\"0\": " + "[".repeat(DEPTH) + "]".repeat(DEPTH) + ", ";
        refused(
                with(sample, textOf(sample).replaceFirst("\\{", deep)),
                sample.reader() == Reader.SCHEDULE ? "not valid JSON" : "nest");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            small.hlo      | state = | ( | ORRERY_MAX_NESTING
            script.yaml    | compute: | ( | expression
            ring.textproto | execution_count: 1 | 'instructions { inner_subroutines { ' | nest
            """)
    void deepSyntaxOfAFormatsOwn(String name, String after, String opening, String named) throws IOException {
        Sample sample = named(name);
        refused(with(sample, textOf(sample).replaceFirst(after, "$0 " + opening.repeat(DEPTH))), named);
    }

    @ParameterizedTest
    @MethodSource("yaml")
    void aliasesThatDouble(Sample sample) throws IOException {
        String aliases = IntStream.range(1, 40)
                .mapToObj(i -> "k%d: &k%d [*k%d, *k%d]\n".formatted(i, i, i - 1, i - 1))
                .collect(Collectors.joining("", "k0: &k0 [x, x]\n", ""));
        refused(with(sample, textOf(sample) + aliases), "with its aliases written out");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            small.hlo            | partitions=4        | partitions=2000000000        | ORRERY_MAX_RANKS
            small.hlo            | .2,2.<=.4.          | [2,1000000000]<=[2000000000] | ORRERY_MAX_RANKS
            ring.textproto       | group_ids: 3        | group_ids: 2000000000        | ORRERY_MAX_RANKS
            training.yaml        | data: 2             | data: 2000000                | ORRERY_MAX_RANKS
            training.yaml        | layers: 4           | layers: 2000000000           | layers
            config.json          | layers": 2          | layers": 2000000000          | layers
            script.yaml          | nodes: 3            | nodes: 2000000000            | 1048576
            mpi.txt              | 1 finalize          | 200000000 finalize           | no trace of rank 2
            kineto.json          | world_size": 2      | world_size": 2000000000      | ORRERY_MAX_RANKS
            chakra/.*json        | 3                   | 2000000000                   | 104857
            logs/logs.sts        | PROCESSORS 4        | PROCESSORS 2000000000        | ORRERY_MAX_RANKS
            machine.yaml         | nodes: 4            | nodes: 2000000000            | ORRERY_MAX_RANKS
            machine.yaml         | size: 2, rate       | size: 10000, topology: full-mesh, rate | ORRERY_MAX_FLOWS
            levels.yaml          | .2, 3.              | [2000000, 2000000]           | ORRERY_MAX_RANKS
            astra.yml            | .4, 2.              | [4, 2000000000]              | ORRERY_MAX_RANKS
            gpu.yaml             | sm: 3               | sm: 2000000000               | SM
            matrix.npy           | .3, 3., } {14}      | (30000000, 30000000), }      | 30000000
            """)
    void aHugeCountInATinyFile(String name, String pattern, String huge, String named) throws IOException {
        Sample sample = named(name);
        refused(with(sample, textOf(sample).replaceFirst(pattern, huge)), named);
    }

    /** A header's count that the rest of the file does not bear out is no reason to take memory. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            logs/logs.sts     | TOTAL_EPS 6
            logs/.*0.log.*    | RECORD \\d+
            sums/.*0.sum      | count:1
            sums/.*0.sum      | ep:6
            sums/.*0.sumd     | numIntervals:1
            sums/.*0.sumd     | \\+6
            tau/profile.0.0.0 | ^\\d+
            """)
    void aHugeCountThatNothingFollows(String name, String pattern) throws IOException {
        Sample sample = named(name);
        String text = Pattern.compile(pattern)
                .matcher(textOf(sample))
                .replaceFirst(count -> count.group().replaceFirst("\\d+", "999999999"));
        assertThat(text).isNotEqualTo(textOf(sample));
        Orrery run = with(sample, text);
        if (run.status() != 0) {
            refused(run, sample.name());
        }
    }

    @Test
    void workThatAFileOnlyImplies(@TempDir Path folder) throws IOException {
        refused(at("collective", "all-to-all", "--bytes", 1, "--machine", "dgx-h100", "--nodes", 10_000), "_FLOWS");
        Path loop = Files.writeString(
                folder.resolve("loop.yaml"), "nodes: 2\nscript:\n  - {loop: 1000000000, do: [{compute: 1 us}]}\n");
        refused(at("graph", "convert", loop, folder.resolve("loop.et")), Limit.INSTRUCTIONS.variable());
        refused(
                at("predict", loop, "--machine", "dgx-h100", "--trace", folder.resolve("loop.trace")),
                Limit.TRACED_OPERATIONS.variable());
        String grid = IntStream.range(0, 3)
                .mapToObj(i -> "  overrides.devices." + i + ".speed: {from: 0.5, to: 1, steps: 1000}\n")
                .collect(Collectors.joining("", "workload: llama3-8b\nmachine: dgx-h100\nparameters:\n", ""));
        refused(at("study", "run", Files.writeString(folder.resolve("grid.yaml"), grid)), Limit.EVALUATIONS.variable());
        assertThat(folder).isDirectoryNotContaining("glob:**.{et,trace}");
    }

    @Test
    void aLogThatNobodyFetches() throws Exception {
        assertThat(at("graph", "put", named("small.hlo").file(), "--name", "small")
                        .status())
                .isZero();
        try (Host client = new Host(List.of(), null, new Peers(List.of(server.address)))) {
            var call = SchedulerServiceGrpc.newBlockingV2Stub(client.channel("simulator"))
                    .driveScheduler();
            call.write(DriveSchedulerRequest.newBuilder()
                    .setSetup(SchedulerSetup.newBuilder()
                            .setWorkload("small")
                            .addRanks(0)
                            .setLog(true))
                    .addInitialise(Initialisation.getDefaultInstance())
                    .build());
            assertThatThrownBy(call::read).hasMessageContaining(Limit.LOG_BYTES.variable());
        }
    }

    private static void refused(Orrery run, String named) {
        assertThat(run.status()).as(run.err()).isEqualTo(2);
        assertThat(run.err()).containsIgnoringCase(named).doesNotContain("MiB of memory");
    }

    private static Sample named(String pattern) {
        return withCommands()
                .filter(each -> each.name().matches(pattern))
                .findFirst()
                .orElseThrow();
    }

    private static String textOf(Sample sample) throws IOException {
        return new String(sample.content(), StandardCharsets.ISO_8859_1);
    }

    private static Orrery with(Sample sample, String text) throws IOException {
        return sample.with(text.getBytes(StandardCharsets.ISO_8859_1), "--server", server.address);
    }

    private static Orrery at(Object... words) {
        return run(Stream.concat(Stream.of(words), Stream.of("--server", server.address))
                .toArray());
    }
}
