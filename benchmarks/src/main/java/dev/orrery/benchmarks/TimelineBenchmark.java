package dev.orrery.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.Resources;
import com.google.common.math.Quantiles;
import dev.orrery.cli.Main;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PipedReader;
import java.io.PipedWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The time between frames of {@code trace view} on 16,384 ranks, in headless Chromium, which must be installed with its driver. */
public final class TimelineBenchmark {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final List<String> FLAGS = List.of(
            "--headless=new",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--window-size=1440,1000");

    private TimelineBenchmark() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Path trace = Files.createTempDirectory("timeline").resolve("step.trace");
        Process driver = new ProcessBuilder("chromedriver", "--port=0").start();
        try {
            orrery(
                    Writer.nullWriter(),
                    "predict",
                    "llama3-405b",
                    "--machine",
                    "dgx-h100",
                    "--nodes",
                    "2048",
                    "--trace",
                    trace.toString());
            String port = awaited(driver.inputReader(StandardCharsets.UTF_8), "successfully on port (\\d+)");
            for (JsonNode gesture : gestures("http://127.0.0.1:" + port + "/session", view(trace))) {
                print(gesture);
            }
        } finally {
            driver.descendants().forEach(ProcessHandle::destroy);
            driver.destroy();
            Files.deleteIfExists(trace);
            Files.delete(trace.getParent());
        }
        System.exit(0);
    }

    /** Starts serving, and returns the address. */
    private static String view(Path trace) throws IOException {
        PipedReader said = new PipedReader();
        PipedWriter out = new PipedWriter(said);
        Thread server = new Thread(() -> orrery(out, "trace", "view", trace.toString()));
        server.setDaemon(true);
        server.start();
        return awaited(new BufferedReader(said), "(http:\\S+)");
    }

    private static JsonNode gestures(String sessions, String page) throws IOException, InterruptedException {
        var capabilities = Map.of("timeouts", Map.of("script", 300_000), "goog:chromeOptions", Map.of("args", FLAGS));
        String session = sessions + "/"
                + post(sessions, Map.of("capabilities", Map.of("alwaysMatch", capabilities)))
                        .get("sessionId")
                        .asText();
        var unused = post(session + "/url", Map.of("url", page));
        String script = Resources.toString(
                Resources.getResource(TimelineBenchmark.class, "gestures.js"), StandardCharsets.UTF_8);
        return post(session + "/execute/async", Map.of("script", script, "args", List.of()));
    }

    private static void print(JsonNode gesture) {
        List<JsonNode> gaps = gesture.get("gaps").valueStream().toList();
        Map<Integer, Double> moving = Quantiles.percentiles()
                .indexes(50, 95)
                .compute(gaps.stream()
                        .filter(gap -> gap.get("moving").asBoolean())
                        .mapToDouble(gap -> gap.get("millis").asDouble())
                        .toArray());
        System.out.printf(
                Locale.ROOT,
                "%s: median %.1f ms, p95 %.1f ms; longest, with the rests, %.0f ms%n",
                gesture.get("name").asText(),
                moving.get(50),
                moving.get(95),
                gaps.stream()
                        .mapToDouble(gap -> gap.get("millis").asDouble())
                        .max()
                        .orElseThrow());
    }

    private static void orrery(Writer out, String... args) {
        if (Main.run(new PrintWriter(out), new PrintWriter(System.err, true, StandardCharsets.UTF_8), args) != 0) {
            throw new IllegalStateException("orrery " + args[0] + " failed");
        }
    }

    private static String awaited(BufferedReader lines, String pattern) {
        return lines.lines()
                .map(Pattern.compile(pattern)::matcher)
                .filter(Matcher::find)
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    /** One call of the WebDriver protocol. */
    private static JsonNode post(String address, Object body) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(address))
                .version(HttpClient.Version.HTTP_1_1)
                .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)))
                .build();
        HttpResponse<String> response = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IOException(response.body());
        }
        return JSON.readTree(response.body()).get("value");
    }
}
