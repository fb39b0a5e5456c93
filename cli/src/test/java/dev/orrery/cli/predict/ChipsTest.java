package dev.orrery.cli.predict;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.predict.Predict.predict;
import static dev.orrery.cli.predict.Predict.seconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.cli.Orrery;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChipsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"h100,dgx-h100", "a100,dgx-a100", "b200,dgx-b200", "tpu-v4,tpu-v4"})
    void oneGemmHasOnePrice(String chip, String machine) throws IOException {
        for (long[] s : new long[][] {{16, 4096, 4096}, {4096, 8192, 1024}, {32768, 32768, 32768}}) {
            Path hlo = Files.writeString(
                    folder.resolve("dot.hlo"),
                    "HloModule m\nENTRY e { a = bf16[" + s[0] + "," + s[2] + "] parameter(0)  b = bf16[" + s[2] + ","
                            + s[1] + "] parameter(1)  ROOT d = bf16[" + s[0] + "," + s[1]
                            + "] dot(a, b), lhs_contracting_dims={1}, rhs_contracting_dims={0} }");
            JsonNode alone =
                    json("gpu", "time", "--gpu", chip, "--type", "bf16", "--shape", s[0] + "x" + s[1] + "x" + s[2]);
            assertThat(seconds(hlo, machine, ""))
                    .isCloseTo(alone.at("/results/0/seconds").asDouble(), withinPercentage(0.01));
        }
    }

    /** The chip's memory is so fast, and the sequence so short, that 6 flops for each weight at 50 TFLOP/s are all that counts. */
    @Test
    void aChipAndAModelAreOneFileEach() throws IOException {
        Path files = Orrery.project("cli/src/test/resources");
        double expected = 6 * 4 * (4.0 * 2048 * 2048 + 3.0 * 2048 * 8192) * 64 * 16 / 50e12;
        for (Object[] own : new Object[][] {
            {"test-chip", "test-model"},
            {files.resolve("chips/test-chip.yaml"), files.resolve("models/test-model.yaml")}
        }) {
            assertThat(json("gpu", "time", "--gpu", own[0], "--shape", "5000x5000x1000")
                            .at("/results/0/seconds")
                            .asDouble())
                    .isCloseTo(1e-3, withinPercentage(1e-6));
            double step = seconds(own[1], "dgx-h100", "--chip=" + own[0] + " ranks=1 training.global_batch=16");
            assertThat(step).isCloseTo(expected, withinPercentage(2));
            Path study = Files.writeString(
                    folder.resolve("study.yaml"),
                    "{workload: " + own[1] + ", machine: dgx-h100, chip: " + own[0]
                            + ", set: {ranks: 1}, parameters: {training.global_batch: [16, 32]}}");
            assertThat(json("study", "run", study, "--data", folder.resolve("data"))
                            .at("/best/seconds")
                            .asDouble())
                    .isEqualTo(step);
        }
    }

    @Test
    void aNamedChipReplacesTheWholeDevice() {
        String run = "model.layers=2 --nodes=1 training.global_batch=8";
        assertThat(seconds("llama3-8b", "dgx-h100", run + " --chip=h200"))
                .isEqualTo(seconds("llama3-8b", "dgx-h200", run));
        assertThat(predict("llama3-8b", "dgx-h100", run + " device.chip=a100 training.dtype=fp8")
                        .get("warnings")
                        .toString())
                .contains("has no fp8 rate");
    }

    /** Nothing listens on the port, so a call to either service would fail. */
    @Test
    void aModelIsPredictedWithoutTheGraphAndGpuServices() throws IOException {
        int port;
        try (ServerSocket unused = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = unused.getLocalPort();
        }
        String run = "model.layers=2 --nodes=1";
        assertThat(seconds(
                        "llama3-8b",
                        "dgx-h100",
                        run + " --server=graph=127.0.0.1:" + port + " --server=gpu=127.0.0.1:" + port))
                .isEqualTo(seconds("llama3-8b", "dgx-h100", run));
    }

    /** Release 1 wrote this step, with the cost of overlap as kernels of its own, and predicted 34.59 ms for it. */
    @Test
    void aStepThatReleaseOneWroteDoesNotPayForOverlapTwice() {
        Path released = Orrery.project("cli/src/test/resources/released");
        JsonNode step =
                predict(released.resolve("step-1.orrery"), "dgx-a100", "--chip=" + released.resolve("a100.yaml"));
        assertThat(step.get("operations").findValuesAsText("name")).doesNotContain("traffic of overlapped collectives");
        assertThat(step.get("seconds").asDouble()).isCloseTo(34.59e-3, withinPercentage(2));
        assertThat(step.at("/training/plan/layout/tensor").asInt()).isEqualTo(8);
    }
}
