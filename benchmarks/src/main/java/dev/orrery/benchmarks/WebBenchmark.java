package dev.orrery.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import com.google.common.math.Quantiles;
import com.google.common.primitives.Doubles;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** The time from a changed setting to its result on the screen of {@code orrery web}, for Llama 3 70B on 1,024 H100s. */
public final class WebBenchmark {
    private WebBenchmark() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Path data = Files.createTempDirectory("orrery-benchmark");
        Process server = new ProcessBuilder("./orrery", "web", "--listen", "127.0.0.1:0", "--data", data.toString())
                .redirectErrorStream(true)
                .start();
        try (Chromium browser = new Chromium()) {
            String app = Chromium.awaited(server.inputReader(StandardCharsets.UTF_8), "(http:\\S+)");
            JsonNode rounds = browser.run(app + "#/training?model=llama3-70b&machine=dgx-h100&nodes=128", "changes.js");
            Markdown.table("Round | Changes | Median | p90 | Longest | That setting");
            for (int round = 0; round < rounds.size(); round++) {
                print(round + 1, rounds.get(round));
            }
        } finally {
            server.destroy();
            server.waitFor();
            MoreFiles.deleteRecursively(data);
        }
    }

    private static void print(int round, JsonNode changes) {
        double[] millis = changes.valueStream()
                .mapToDouble(change -> change.get("millis").asDouble())
                .toArray();
        double longest = Doubles.max(millis);
        String slowest = changes.valueStream()
                .filter(change -> change.get("millis").asDouble() == longest)
                .map(change -> change.get("setting").asText())
                .findFirst()
                .orElseThrow();
        Markdown.row(
                "%d | %d | %.0f ms | %.0f ms | %.0f ms | `%s`",
                round,
                changes.size(),
                Quantiles.median().compute(millis),
                Quantiles.percentiles().index(90).compute(millis),
                longest,
                slowest);
    }
}
