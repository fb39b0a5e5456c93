package dev.orrery.cli.graph;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.run;
import static dev.orrery.cli.Orrery.shared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.graph.chakra.ChakraExporter;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An ASTRA-sim user's three files, run as they are. */
class AstraSimTest {
    @TempDir
    Path folder;

    private JsonNode predict(Map<String, String> row) throws IOException {
        Path network = Files.writeString(
                folder.resolve("network.yml"),
                Stream.of("topology", "npus_count", "bandwidth", "latency")
                        .map(key -> key + ": [" + row.get(key).replace(" ", ", ") + "]\n")
                        .collect(Collectors.joining()));
        int[] sizes = Stream.of(row.get("npus_count").split(" ", -1))
                .mapToInt(Integer::parseInt)
                .toArray();
        Opcode opcode = Opcode.named(row.get("collective"));
        Path system = Files.writeString(
                folder.resolve("system.json"),
                "{\"boost-mode\": 0, \"preferred-dataset-splits\": " + row.getOrDefault("splits", "1")
                        + ", \"endpoint-delay\": " + row.get("endpoint_delay")
                        + ", \"local-mem-bw\": " + row.get("local_mem_bw") + ", \"collective-optimization\": \""
                        + row.get("optimization") + "\", \"" + opcode.label() + "-implementation\": "
                        + Collections.nCopies(sizes.length, "\"ring\"") + "}");
        int ranks = IntStream.of(sizes).reduce(1, (a, b) -> a * b);
        double bytes = Double.parseDouble(row.get("comm_size")) * (opcode == Opcode.ALL_GATHER ? ranks : 1);
        Workload workload = Workload.of(
                "w",
                ranks,
                Subroutine.named("w")
                        .then(Instruction.of(opcode, "c").bytesOut(bytes).groups(Groups.everyone(ranks)))
                        .build());
        Path traces = Files.createTempDirectory(folder, "et");
        new ChakraExporter()
                .write(
                        workload,
                        "w",
                        name -> Files.newOutputStream(traces.resolve(name)),
                        new Warnings(),
                        Progress.NONE);
        return json("predict", traces.resolve("w"), "--machine", network, "--system", system, "--network", "analytic");
    }

    @Test
    void aRingAllReduceFollowsItsClosedForm() throws IOException {
        JsonNode result = predict(Map.of(
                "topology",
                "Switch",
                "npus_count",
                "4",
                "bandwidth",
                "1",
                "latency",
                "500",
                "collective",
                "all_reduce",
                "endpoint_delay",
                "70",
                "local_mem_bw",
                "2",
                "optimization",
                "baseline",
                "comm_size",
                "4096"));
        double message = 2 * 500e-9 + 1024.0 / (1 << 30);
        assertThat(result.get("seconds").asDouble())
                .isCloseTo(70e-9 + 6 * (message + 70e-9) + 3 * 3 * 1024 / 2e9, within(1e-10));
        assertThat(result.get("warnings").toString()).contains("boost_mode has no meaning here");
    }

    /** Of 4 chunks of 8 GiB on 2 x 2 ranks, each sends 4 GiB in one dimension and then 2 GiB in the other. */
    @ParameterizedTest
    @CsvSource({"reduce_scatter,1 1,18", "reduce_scatter,4 1,9", "all_reduce,1 1,32", "all_reduce,4 1,18"})
    void chunksPipelineThroughTheDimensions(String collective, String rates, double seconds) throws IOException {
        Map<String, String> row = new HashMap<>(Map.of("collective", collective, "bandwidth", rates, "splits", "4"));
        row.putAll(Map.of("topology", "Ring Ring", "npus_count", "2 2", "latency", "0 0", "endpoint_delay", "0"));
        row.putAll(Map.of("local_mem_bw", "0", "optimization", "localBWAware", "comm_size", Long.toString(32L << 30)));
        assertThat(predict(row).get("seconds").asDouble()).isCloseTo(seconds, within(1e-6));
    }

    @Test
    void ringsAgreeWithAstraSimsAnswers() throws IOException {
        int compared = 0;
        for (Map<String, String> row : ReferenceTable.rows("peers/astra-sim/answers.csv")) {
            if (row.get("backend").equals("unaware")
                    && row.get("active_chunks").equals("1")
                    && row.get("implementation").equals("ring")) {
                assertThat(predict(row).get("seconds").asDouble() * 1e9)
                        .as(row.toString())
                        .isCloseTo(Double.parseDouble(row.get("finish_ns")), withinPercentage(0.1));
                compared++;
            }
        }
        assertThat(compared).isEqualTo(45);
    }

    @Test
    void loopsAndMessagesSurviveWriting() {
        Path script = project("examples/scripts/master-worker.yaml");
        Path machine = project("examples/cpu-cluster.yaml");
        assertThat(run("graph", "convert", script, folder.resolve("w.et")).status())
                .isZero();
        assertThat(json("predict", folder.resolve("w"), "--machine", machine)
                        .get("seconds")
                        .asDouble())
                .isCloseTo(
                        json("predict", script, "--machine", machine)
                                .get("seconds")
                                .asDouble(),
                        within(1e-9));
    }

    @Test
    void realTracesMatchAndSurviveWritingAgain() {
        for (String name :
                List.of("stage/llama_dp2_tp2_pp2", "stage/gpt_fsdp8", "astra/custom_ring_8", "astra/all_gather_4")) {
            Path original = shared("workloads/chakra/" + name);
            Path copy = folder.resolve(original.getFileName());
            assertThat(run("graph", "check", original).status()).isZero();
            assertThat(run("graph", "convert", original, copy + ".et").status()).isZero();
            assertThat(json("predict", copy, "--machine", "dgx-h100")
                            .get("seconds")
                            .asDouble())
                    .as(name)
                    .isCloseTo(
                            json("predict", original, "--machine", "dgx-h100")
                                    .get("seconds")
                                    .asDouble(),
                            withinPercentage(1));
        }
        assertThat(run("predict", shared("workloads/chakra/pytorch/ddp_2023.0.et.gz"), "--replay")
                        .err())
                .contains("1,277 edges", "cycle", "wrappers");
    }
}
