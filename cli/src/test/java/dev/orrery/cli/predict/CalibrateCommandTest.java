package dev.orrery.cli.predict;

import static dev.orrery.cli.Orrery.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A fit leaves alone what its log says nothing of. */
class CalibrateCommandTest {
    @TempDir
    Path folder;

    private JsonNode fit(String machine, int nodes, long first, long last, DoubleUnaryOperator micros)
            throws IOException {
        StringBuilder log = new StringBuilder("# all_reduce_perf\n");
        for (long bytes = first; bytes <= last; bytes *= 8) {
            double time = micros.applyAsDouble((double) bytes);
            double rate = (double) bytes / time / 1e3;
            String run = String.format(Locale.ROOT, " %.4f %.3f %.3f 0", time, rate, rate * (2 - 0.25 / nodes));
            log.append(bytes + " 1 float sum -1" + run + run + "\n");
        }
        Path file = Files.writeString(folder.resolve("run.log"), log);
        return json(
                "machine",
                "calibrate",
                file,
                "--machine",
                machine,
                "--nodes",
                nodes,
                "--ranks-per-node",
                8,
                "--out",
                folder.resolve("fit.yaml"));
    }

    private void assertKept(String start, String bytes) {
        assertThat(inOneNode(folder.resolve("fit.yaml"), bytes)).isEqualTo(inOneNode(start, bytes));
    }

    private static List<JsonNode> inOneNode(Object machine, String bytes) {
        return json("collective", "all-reduce", "--bytes", bytes, "--machine", machine, "--nodes", 1)
                .findValues("seconds");
    }

    @Test
    void aRunBetweenNodesLeavesThoseInsideOne() throws IOException {
        JsonNode fit = fit("dgx-h100", 2, 1 << 10, 1L << 31, bytes -> 200 + bytes / 100e3);
        assertThat(fit.get("error_after").asDouble()).isLessThan(0.1);
        assertKept("dgx-h100", "1KiB,1MiB,1GiB");
    }

    @Test
    void largeBuffersLeaveTheLatency() throws IOException {
        JsonNode fit = fit("dgx-h100", 1, 1 << 26, 1L << 32, bytes -> 400 + bytes / 150e3);
        assertThat(fit.get("error_after").asDouble()).isLessThan(0.05);
        assertKept("dgx-h100", "1KiB");
    }

    @Test
    void smallBuffersLeaveTheRate() throws IOException {
        fit("dgx-h100", 1, 8, 1 << 12, bytes -> 30);
        assertThat(Files.readAllLines(folder.resolve("fit.yaml")).get(1))
                .containsAnyOf("launch", "step")
                .doesNotContain("efficiency");
    }

    /** The log is a textbook ring's own times: 14 steps of 0.4 us and an eighth of the buffer at 450 GB/s. */
    @Test
    void aMachineThatNoFitBeatsIsKept() throws IOException {
        Path ring = Files.writeString(folder.resolve("ring.yaml"), "extends: dgx-h100\ncollectives: {algorithm: ring}");
        JsonNode fit = fit(ring.toString(), 1, 1 << 10, 1L << 31, bytes -> 14 * (0.4 + bytes / 8 / 450e3));
        assertThat(fit.get("error_after").asDouble()).isLessThan(1e-4);
        assertThat(fit.get("warnings").toString()).contains("nothing is changed");
        assertKept(ring.toString(), "1MiB");
    }
}
