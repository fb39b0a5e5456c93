package dev.orrery.cli.gpu;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.refusal;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.testkit.Programs;
import java.io.IOException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NetworkCampaignTest {
    private static final Path CLASSIFIER = project("examples/classifier/network.yaml");

    @TempDir
    Path folder;

    private Path npy(String name, String shape, double... values) throws IOException {
        byte[] header = ("{'descr': '<f8', 'fortran_order': False, 'shape': (" + shape + "), }\n")
                .getBytes(StandardCharsets.US_ASCII);
        ByteBuffer file =
                ByteBuffer.allocate(10 + header.length + 8 * values.length).order(ByteOrder.LITTLE_ENDIAN);
        file.put((byte) 0x93)
                .put("NUMPY".getBytes(StandardCharsets.US_ASCII))
                .putShort((short) 1)
                .putShort((short) header.length)
                .put(header);
        DoubleStream.of(values).forEach(file::putDouble);
        return Files.write(folder.resolve(name), file.array());
    }

    private List<CSVRecord> runs(Object... options) throws IOException {
        json(Programs.words(List.of("gpu", "campaign", "--runs", folder.resolve("runs.csv")), List.of(options))
                .toArray());
        return CSVFormat.DEFAULT
                .builder()
                .setHeader()
                .get()
                .parse(new StringReader(Files.readString(folder.resolve("runs.csv"))))
                .getRecords();
    }

    /**
     * The first layer gives (1 + 2, 2) and the second (3 - 2, 2 + 8), so the sample is of class 1 and a typical output is 5.5.
     * Each fault is on the output of the DPU that computes element (0, 0).
     */
    @Test
    void anErrorIsCarriedThroughTheLaterLayers() throws IOException {
        npy("x.npy", "1, 2", 1, 2);
        npy("w1.npy", "2, 2", 1, 1, 0, 1);
        npy("w2.npy", "2, 2", 1, -1, 0, 1);
        npy("b2.npy", "2,", 0, 8);
        Path network = Files.writeString(
                folder.resolve("net.yaml"),
                "{inputs: x.npy, layers: [{linear: w1.npy, activation: relu}, {linear: w2.npy, bias: b2.npy}]}");
        // In fp32, 3 is 0x40400000. The faults leave it, move it by its last bit, make it 48, and make it -3.
        Path faults = Files.writeString(
                folder.resolve("faults.csv"),
                "1,0,0-0,0x400000,sa1\n1,0,0-0,0x1,sa1\n1,0,0-0,0x2000000,sa1\n1,0,0-0,0x80000000,sa1\n");
        List<CSVRecord> runs = runs(
                "--network",
                network,
                "--faults",
                faults,
                "--layers=w1",
                "--gpu=1x1x1",
                "--dpu=h100",
                "--policy=Greedy");
        assertThat(runs)
                .extracting(run -> run.get("outcome") + " " + run.get("changed_predictions"))
                .containsExactly("masked 0", "tolerable 0", "critical 1", "critical 0");
        assertThat(Double.parseDouble(runs.get(2).get("error"))).isCloseTo(45 / 5.5, within(1e-9));
        assertThat(Double.parseDouble(runs.get(3).get("error")))
                .as("the ReLU stops it at 0")
                .isCloseTo(3 / 5.5, within(1e-9));
        assertThat(runs(
                                "--network",
                                network,
                                "--faults",
                                faults,
                                "--layers=w1",
                                "--gpu=1x1x1",
                                "--dpu=h100",
                                "--policy=Greedy",
                                "--tolerance=60%")
                        .get(3)
                        .get("outcome"))
                .isEqualTo("tolerable");
    }

    /**
     * Unscaled, these weights would round to 0 and the input would overflow. Scaled, the first layer gives (2, 1), which the
     * second swaps. The fault makes the 2 vast, and it saturates at 2 again.
     */
    @ParameterizedTest
    @ValueSource(strings = {"e4m3", "e5m2"})
    void anFp8NetworkIsScaledAndSaturates(String format) throws IOException {
        npy("x.npy", "1, 2", 2e6, 1e6);
        npy("w1.npy", "2, 2", 1e-6, 0, 0, 1e-6);
        npy("w2.npy", "2, 2", 0, 1, 1, 0);
        npy("y.npy", "1,", 1);
        Path network = Files.writeString(
                folder.resolve("net.yaml"),
                "{inputs: x.npy, labels: y.npy, layers: [{linear: w1.npy}, {linear: w2.npy}]}");
        Path faults = Files.writeString(folder.resolve("faults.csv"), "1,0,0-0,0x20000000,sa1\n");
        JsonNode result = json(
                "gpu",
                "campaign",
                "--network",
                network,
                "--faults",
                faults,
                "--layers=w1",
                "--gpu=1x1x1",
                "--dpu=h100",
                "--format",
                format,
                "--policy=Greedy");
        assertThat(result.get("accuracy").asDouble()).isEqualTo(1);
        assertThat(result.at("/policies/0/outcomes/tolerable/value").asDouble()).isEqualTo(1);
    }

    /** The script that trained it gets 254 of the 256 right, with its own convolution and pooling. */
    @ParameterizedTest
    @ValueSource(strings = {"tf32", "int8"})
    void theClassifierPredictsAsItsTrainerDoes(String format) {
        JsonNode result = json(
                "gpu",
                "campaign",
                "--network",
                CLASSIFIER,
                "--gpu=a2",
                "--format",
                format,
                "--sample=12",
                "--report",
                folder.resolve("page.html"));
        assertThat(result.get("accuracy").asDouble() * 256).isCloseTo(254, within(format.equals("int8") ? 1.0 : 0.0));
        assertThat(result.get("policies")).hasSize(3 * 5).allMatch(row -> row.has("predictions"));
        assertThat(result.at("/layers/0/m").asInt()).isEqualTo(256 * 8 * 8);
        assertThat(folder.resolve("page.html")).content().contains("\"predictions\":{\"runs\"");
    }

    @Test
    void theRunsAddUpToTheRates() throws IOException {
        List<String> options = List.of("--shape=48x48x32", "--sample=60", "--seeds=3", "--policy=Greedy");
        JsonNode outcomes = json(Programs.words(List.of("gpu", "campaign"), options)
                        .toArray())
                .at("/policies/0/outcomes");
        List<CSVRecord> runs = runs(options.toArray());
        assertThat(runs).hasSize(180);
        for (String outcome : List.of("masked", "tolerable", "critical")) {
            assertThat((double) runs.stream()
                            .filter(run -> run.get("outcome").equals(outcome))
                            .count())
                    .isPositive()
                    .isCloseTo(180 * outcomes.at("/" + outcome + "/value").asDouble(), within(1e-9));
        }
    }

    /** With --out all of D is computed, and without it only what the faults reach. */
    @Test
    void aLargeProductThatIsComputedInPartsGivesTheSameResults() {
        List<String> options = List.of(
                "gpu",
                "campaign",
                "--shape=256x256x272",
                "--gpu=a2",
                "--format=bf16",
                "--tile=32x64x16",
                "--sample=10");
        assertThat(json(options.toArray()).get("policies"))
                .isEqualTo(json(Programs.words(options, "--out", folder.resolve("out"))
                                .toArray())
                        .get("policies"));
    }

    @Test
    void int8IsExactAndARowOfCIsABias() throws IOException {
        json(
                "gpu",
                "gemm",
                "--gpu=h100",
                "--format=int8",
                "--a",
                npy("a.npy", "2, 2", 127, -128, 1, 2),
                "--b",
                npy("b.npy", "2, 1", 127, 100),
                "--c",
                npy("c.npy", "1,", 20_000_001),
                "--out",
                folder.resolve("d.csv"));
        assertThat(Files.readAllLines(folder.resolve("d.csv")))
                .map(Double::parseDouble)
                .containsExactly(20_000_001.0 + 127 * 127 - 12_800, 20_000_001.0 + 327);
    }

    @Test
    void aWorkloadsGemmsAreItsLayers() throws IOException {
        Path hlo = Files.writeString(folder.resolve("two.hlo"), """
                HloModule two
                ENTRY main {
                  x = bf16[2,8,8,3] parameter(0)
                  w = bf16[3,3,3,16] parameter(1)
                  v = bf16[1024,10] parameter(2)
                  image = bf16[2,8,8,16] convolution(x, w), window={size=3x3 pad=1_1x1_1}, dim_labels=b01f_01io->b01f
                  flat = bf16[2,1024] reshape(image)
                  ROOT scores = bf16[2,10] dot(flat, v), lhs_contracting_dims={1}, rhs_contracting_dims={0}
                }""");
        assertThat(json("gpu", "campaign", hlo, "--gpu=h100", "--format=bf16", "--sample=5")
                        .get("layers"))
                .map(layer ->
                        layer.get("name").asText() + " " + layer.get("m") + "x" + layer.get("n") + "x" + layer.get("k"))
                .containsExactly("image 128x16x27", "scores 2x10x1024");
        assertThat(refusal("gpu", "campaign", hlo, "--layers=scorse")).contains("scores");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            conv: conv.weight   | conv: conv.wieght   | Did you mean "conv.weight"
            max_pool: 2         | max_pool: 4         | [outputs, 64]
            max_pool: 2         | max_pool: 9         | too small
            bias: conv.bias     | bias: scores.bias   | each of the 16 outputs
            labels: labels      | labels: conv.bias   | each of the 256 samples
            activation: relu}   | add: conv}          | does not have the shape
            """)
    void aMistakeInANetworkNamesItsLine(String right, String wrong, String message) throws IOException {
        Files.copy(CLASSIFIER.resolveSibling("classifier.safetensors"), folder.resolve("classifier.safetensors"));
        Path network = Files.writeString(
                folder.resolve("net.yaml"), Files.readString(CLASSIFIER).replace(right, wrong));
        assertThat(refusal("gpu", "campaign", "--network", network)).contains("net.yaml:", message);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5, 100, 1000, 40_000})
    void weightsThatAreCutShortAreRefused(int length) throws IOException {
        Files.write(
                folder.resolve("classifier.safetensors"),
                Arrays.copyOf(Files.readAllBytes(CLASSIFIER.resolveSibling("classifier.safetensors")), length));
        assertThat(refusal("gpu", "campaign", "--network", Files.copy(CLASSIFIER, folder.resolve("net.yaml"))))
                .contains("classifier.safetensors");
    }
}
