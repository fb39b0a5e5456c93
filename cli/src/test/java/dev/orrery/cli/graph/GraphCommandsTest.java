package dev.orrery.cli.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.cli.Orrery;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GraphCommandsTest {
    private static final Path EXAMPLE = Orrery.project("examples/transformer.hlo");
    private static final String SMALL =
            "HloModule m, is_scheduled=true\nENTRY e {\n x = f32[8] parameter(0)\n y = f32[8] abs(x)\n}\n";

    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    @Test
    void aFolderOfTwoWorkloadsSaysWhichWasRead() throws IOException {
        for (String sample : List.of("config.json", "kineto.json")) {
            Files.copy(
                    Orrery.project("cli/src/test/resources/samples/" + sample),
                    folder.resolve(sample.replace("kineto", "rank0")));
        }
        JsonNode prediction = Orrery.json("predict", folder, "--machine", "dgx-h100");
        assertThat(prediction.has("training")).isFalse();
        assertThat(prediction.get("warnings").toString()).contains("config.json (training file) plays no part");
    }

    @Test
    void chainingLeavesARingOfPermutesAbleToRun() throws IOException {
        Path ring = file("ring.hlo", """
                HloModule m, num_partitions=3
                ENTRY e {
                  x = f32[1024] parameter(0)
                  ROOT y = f32[1024] collective-permute(x), source_target_pairs={{0,1},{1,2},{2,0}}
                }
                """);
        Path chained = folder.resolve("chained.orrery");
        Orrery.json("graph", "convert", ring, chained, "--enforce-postorder");
        assertThat(Orrery.json("predict", chained, "--machine", "dgx-h100")
                        .get("message_count")
                        .asInt())
                .isEqualTo(3);
    }

    @Test
    void theExampleHasATransformersArithmetic() {
        JsonNode stats = Orrery.json("graph", "stats", EXAMPLE);
        assertThat(stats.get("rank_count").asInt()).isEqualTo(16);
        assertThat(stats.get("warnings")).isEmpty();
        assertThat(stats.at("/attributes/platform").asText()).isEqualTo("gpu");
        // For a token: forward, backward at twice that, and each layer again without its last product.
        double h = 4096;
        double layer = 24 * h * h + 4 * 2048 * h;
        double token = 32 * (4 * layer - 8 * h * h) + 3 * 2 * h * 32768;
        assertThat(stats.get("flops").asDouble()).isCloseTo(token * 2048, withinPercentage(1));
        assertThat(Orrery.run("graph", "check", EXAMPLE).out()).contains("is sound");
    }

    @ParameterizedTest
    @ValueSource(strings = {"orrery", "pb", "textproto"})
    void aConversionKeepsTheWork(String extension) {
        Path copy = folder.resolve("copy." + extension);
        assertThat(Orrery.run("graph", "convert", EXAMPLE, copy).status()).isZero();
        JsonNode original = Orrery.json("graph", "stats", EXAMPLE);
        JsonNode converted = Orrery.json("graph", "stats", copy);
        for (String key : List.of("rank_count", "flops", "memory_bytes")) {
            assertThat(converted.get(key)).as(key).isEqualTo(original.get(key));
        }
    }

    @Test
    void aWorkloadIsStoredListedFetchedAndDeleted() throws IOException {
        String data = "--data=" + folder.resolve("data");
        Orrery.json("graph", "put", file("step.hlo", SMALL), data);
        assertThat(Orrery.refusal("graph", "put", EXAMPLE, "--name=step", data)).contains("Something else is stored");
        assertThat(Orrery.json("graph", "list", data).at("/workloads/0/name").asText())
                .isEqualTo("workloads/step");
        Orrery.json("graph", "get", "step", folder.resolve("back.pb"), data);
        assertThat(Orrery.json("graph", "stats", folder.resolve("back.pb"))
                        .get("flops")
                        .asInt())
                .isEqualTo(8);
        Orrery.json("graph", "delete", "step", data);
        assertThat(Orrery.refusal("graph", "stats", "step", data)).contains("Nothing is stored");
    }

    @Test
    void checkFailsOnAMessageWithOneEnd() throws IOException {
        Orrery run = Orrery.run("graph", "check", file("lone.textproto", """
                processor_id: -1
                entry_subroutine { execution_probability: 1 execution_count: 1
                  instructions { name: "lone" opcode: "recv" communication_groups { group_ids: [0, 1] } } }
                """));
        assertThat(run.status()).isEqualTo(2);
        assertThat(run.out()).contains("Rank 1 has recv \"lone\", but rank 0 has no send");
    }

    @Test
    void badInputIsRefusedAndNothingIsWritten() throws IOException {
        Path out = folder.resolve("out.pb");
        assertThat(Orrery.refusal("graph", "convert", file("a", ""), out)).contains("empty");
        assertThat(Orrery.refusal("graph", "convert", file("b", "a,b\n1,2\n"), out))
                .contains("XLA HLO, ParaGraph");
        assertThat(Orrery.refusal("graph", "convert", file("c", SMALL.substring(0, 50)), out))
                .contains("c:3", "cut short");
        assertThat(Orrery.refusal("graph", "convert", file("d", "module @jit_f {\n}\n"), out))
                .contains("StableHLO", ".compile().as_text()");
        assertThat(Orrery.refusal("graph", "convert", file("e", SMALL), out, "--set=trps.w=3"))
                .contains("Did you mean \"trips\"");
        assertThat(Orrery.refusal("graph", "convert", file("f", SMALL), folder.resolve("out.txt")))
                .contains("textproto");
        assertThat(folder).isDirectoryNotContaining("glob:**{out,.orrery}*");
    }

    @Test
    void aDumpFolderGivesItsCompiledModuleOrAChoice() throws IOException {
        file("module_0001.jit_f.before_optimizations.txt", SMALL.replace("8", "64"));
        file("module_0001.jit_f.cpu_after_optimizations.txt", SMALL);
        file("module_0001.jit_f.cpu_after_optimizations-buffer-assignment.txt", "BufferAssignment:");
        assertThat(Orrery.json("graph", "stats", folder).get("flops").asInt()).isEqualTo(8);
        file("module_0002.jit_step.cpu_after_optimizations.txt", SMALL + "\n");
        assertThat(Orrery.refusal("graph", "stats", folder))
                .containsSubsequence("2 compiled modules", "jit_step", "jit_f");
    }

    @Test
    void statsOfEveryReferenceDump() throws IOException {
        List<String> rows = Files.readAllLines(Orrery.shared("workloads/hlo/expected.tsv"));
        List<String> columns = List.of(rows.get(0).split("\t", -1));
        for (String row : rows.subList(1, rows.size())) {
            String[] cells = row.split("\t", -1);
            ToDoubleFunction<String> expected = column -> Double.parseDouble(cells[columns.indexOf(column)]);
            JsonNode stats = Orrery.json("graph", "stats", Orrery.shared("workloads/hlo/" + cells[0]));
            assertThat(stats.get("flops").asDouble())
                    .as(cells[0])
                    .isEqualTo(expected.applyAsDouble("looped_flops") + expected.applyAsDouble("looped_cublas_flops"));
            assertThat(stats.get("collective_count").asDouble())
                    .as(cells[0])
                    .isEqualTo(expected.applyAsDouble("looped_collectives"));
            assertThat(stats.get("rank_count").asInt()).as(cells[0]).isEqualTo(devicesInTheName(cells[0]));
        }
    }

    private static int devicesInTheName(String file) {
        if (file.contains("dlrm")) {
            return 64; // 32 chips of two cores.
        }
        return Pattern.compile("(\\d+)(?=_[cg]pus|x\\d|_tp|\\.[ab])")
                .matcher(file)
                .results()
                .mapToInt(found -> Integer.parseInt(found.group()))
                .reduce(1, (a, b) -> a * b);
    }

    @Test
    void upstreamsTranslatedFolderIsSoundAndItsFaultyCasesAreNot() {
        assertThat(Orrery.run("graph", "check", Orrery.shared("paragraph/cases/example"))
                        .out())
                .contains("is sound");
        for (String sound : List.of("pipeline", "shift", "async", "async_loop", "tags")) {
            assertThat(Orrery.run("graph", "check", Orrery.shared("paragraph/cases/graphs/" + sound + ".pb"))
                            .out())
                    .contains("is sound");
        }
        assertThat(Orrery.run("graph", "check", Orrery.shared("paragraph/cases/graphs/unmatched.pb"))
                        .out())
                .contains("has no send");
        assertThat(Orrery.run("graph", "check", Orrery.shared("paragraph/cases/graphs/tags_crossed.pb"))
                        .out())
                .contains("differ in size");
    }

    @Test
    void aToolsOtherOutputsAreNamedWithWhatToBring() throws IOException {
        for (var each : Map.of(
                        "{\"schema\": \"1.0.1\", \"pid\": 7, \"nodes\": []}",
                        "profiler's trace",
                        "#This file was generated\n%EventDef PajeDefineContainerType 0\n",
                        "-trace-ti",
                        "compiling...\nHloModule m\n",
                        "starting at HloModule",
                        "DATA\n2\nconv1 -1 10 NONE 0 10 NONE 0 10 ALLREDUCE 64 10\n",
                        "text converter")
                .entrySet()) {
            Path file = Files.writeString(folder.resolve("other.txt"), each.getKey());
            assertThat(Orrery.refusal("graph", "stats", file)).contains(each.getValue());
        }
    }

    @Test
    void anExtendedTrainingStepLosesItsPlan() {
        Path wide = folder.resolve("wide.orrery");
        Orrery.json(
                "graph",
                "extend",
                "llama3-8b",
                wide,
                "--replicas=16",
                "--set",
                "parallel.data=8",
                "--set",
                "parallel.tensor=1",
                "--set",
                "parallel.pipeline=1");
        assertThat(Orrery.run("graph", "stats", wide).out()).contains("16").doesNotContain("parallel.data=8");
    }
}
