package dev.orrery.cli.predict;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.refusal;
import static dev.orrery.cli.Orrery.run;
import static dev.orrery.cli.Orrery.shared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.cli.Orrery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PredictCommandTest {
    private static final Path EXAMPLE = project("examples/transformer.hlo");

    @TempDir
    Path folder;

    @Test
    void theExampleAddsUpAndStaysAboveItsArithmetic() {
        JsonNode prediction = json("predict", EXAMPLE, "--machine", "dgx-h100");
        JsonNode parts = prediction.get("breakdown");
        double seconds = prediction.get("seconds").asDouble();
        assertThat(prediction.get("rank_count").asInt()).isEqualTo(16);
        assertThat(Stream.of("compute", "communication", "waiting")
                        .mapToDouble(part -> parts.get(part + "_seconds").asDouble())
                        .sum())
                .isCloseTo(seconds, within(1e-12));
        assertThat(parts.get("compute_seconds").asDouble())
                .isGreaterThan(json("graph", "stats", EXAMPLE).get("flops").asDouble() / 989e12);
        assertThat(json("predict", EXAMPLE, "--machine", "dgx-h100", "--no-fold")
                        .get("seconds")
                        .asDouble())
                .isEqualTo(seconds);
    }

    @Test
    void setsMachinesSideBySide() {
        Orrery run = run("predict", EXAMPLE, "--machine", "dgx-h100", "--machine", project("examples/cluster.yaml"));
        assertThat(run.out()).contains("dgx-h100", "cluster.yaml", "all-gather").containsIgnoringCase("bisection");
        JsonNode both = json("predict", EXAMPLE, "--machine", "dgx-h100", "--machine", project("examples/cluster.yaml"))
                .get("predictions");
        assertThat(both.get(1).get("seconds").asDouble())
                .isGreaterThan(both.get(0).get("seconds").asDouble());
    }

    @Test
    void everyDumpFromAfterPartitioningRunsToItsEnd() throws IOException {
        try (Stream<Path> files = Files.walk(shared("workloads/hlo"))) {
            assertThat(files.filter(file -> file.toString().endsWith(".after.hlo.gz")))
                    .hasSizeGreaterThan(20)
                    .allSatisfy(dump -> {
                        JsonNode prediction = json("predict", dump, "--machine", "dgx-h100");
                        assertThat(prediction.get("seconds").asDouble()).isPositive();
                        assertThat(prediction.get("warnings").toString()).doesNotContain("never received");
                        assertThat(prediction.get("warnings").toString().contains("compiled for CPUs"))
                                .isEqualTo(dump.toString().contains("cpu"));
                    });
        }
    }

    @Test
    void aDumpThatCannotRunSaysWhichToBring() {
        for (String dump : List.of("mlp_dp8.before.hlo.gz", "mlp_dp8.stablehlo.mlir.gz")) {
            assertThat(refusal("predict", shared("workloads/hlo/jax-cpu/" + dump), "--machine", "dgx-h100"))
                    .contains("after_optimizations");
        }
    }

    @Test
    void paraGraphsPipelineWaitsAndItsLoneReceiveDeadlocks() {
        assertThat(json("predict", shared("paragraph/cases/graphs/pipeline.pb"), "--machine", "dgx-a100")
                        .get("seconds")
                        .asDouble())
                .isBetween(4e-3, 4.2e-3);
        Orrery stuck = run("predict", shared("paragraph/cases/graphs/unmatched.pb"), "--machine", "dgx-a100");
        assertThat(stuck.status()).isEqualTo(3);
        assertThat(stuck.err()).containsPattern("rank \\d waits in recv.* \".+\".* for rank \\d");
    }

    @Test
    void badInputIsRefusedByName() throws IOException {
        String text = Files.readString(EXAMPLE);
        for (var bad : Map.of(
                        "empty.hlo",
                        "",
                        "cut.hlo",
                        text.substring(0, text.length() / 2),
                        "poem.txt",
                        "Not a workload.\n")
                .entrySet()) {
            Path file = Files.writeString(folder.resolve(bad.getKey()), bad.getValue());
            assertThat(refusal("predict", file, "--machine", "dgx-h100")).contains(bad.getKey());
        }
        assertThat(refusal("predict", EXAMPLE, "--machine", "dgx-h10")).contains("dgx-h100");
        assertThat(refusal("predict", EXAMPLE, "--machine", "dgx-h100", "--nodes", 1))
                .contains("Raise --nodes");
        assertThat(refusal("predict", EXAMPLE)).contains("--machine");
    }

    @Test
    void aRangeOfSizesGivesBusBandwidths() {
        JsonNode results = json(
                        "collective",
                        "all-reduce",
                        "--bytes",
                        "1GB..4GB",
                        "--machine",
                        "dgx-a100",
                        "--algorithm",
                        "ring",
                        "--set",
                        "network.scale_up.latency=0s")
                .get("results");
        assertThat(results)
                .hasSize(3)
                .allSatisfy(
                        result -> assertThat(result.get("bus_bytes_per_second").asDouble())
                                .isCloseTo(300e9, withinPercentage(1e-6)));
    }

    @Test
    void aCalibratedMachinePredictsASizeThatItsLogLacks() {
        Path machine = folder.resolve("ours.yaml");
        JsonNode fit = json(
                "machine",
                "calibrate",
                project("examples/nccl-tests.log"),
                "--machine",
                "dgx-h100",
                "--nodes",
                2,
                "--ranks-per-node",
                8,
                "--out",
                machine);
        // The log has no run on one node, so a node's own latencies stay the preset's, and its smallest sizes stay off.
        assertThat(fit.get("error_after").asDouble())
                .isLessThan(0.1)
                .isLessThan(fit.get("error_before").asDouble());
        JsonNode timed = json("collective", "all-reduce", "--bytes", "3GB", "--machine", machine, "--nodes", 2)
                .get("results")
                .get(0);
        assertThat(timed.get("seconds").asDouble()).isCloseTo(45e-6 + 3e9 * 30 / 16 / 300e9, withinPercentage(3));
    }
}
