package dev.orrery.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.orrery.testkit.Daemon;
import dev.orrery.testkit.Programs;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("outside")
class ArchiveTest {
    @TempDir
    static Path folder;

    private static Unpacked release;
    private static Path link;

    @BeforeAll
    static void unpack() throws IOException, InterruptedException {
        release = Unpacked.in(folder);
        link = Files.createSymbolicLink(folder.resolve("orrery"), folder.relativize(release.launcher()));
    }

    @Test
    void runsThroughALinkOnEveryJdkHereAndWritesNothingBesideItself() throws IOException, InterruptedException {
        String before = Programs.run("find", release.home(), "-printf", "%p %T@\\n");
        Programs.run("chmod", "-R", "a-w", release.home());
        try (Stream<Path> siblings =
                Files.list(Path.of(System.getProperty("java.home")).toRealPath().getParent())) {
            List<Path> jdks = siblings.filter(jdk -> !Files.isSymbolicLink(jdk) && isRecent(jdk))
                    .toList();
            assertThat(jdks).isNotEmpty();
            for (Path jdk : jdks) {
                assertThat(Programs.run(
                                "env",
                                "JAVA_HOME=" + jdk,
                                link,
                                "predict",
                                "llama3-70b",
                                "--machine",
                                "dgx-h100",
                                "--nodes",
                                8))
                        .as(jdk.toString())
                        .contains("tokens a second")
                        .doesNotContain("WARNING");
            }
        } finally {
            Programs.run("chmod", "-R", "u+w", release.home());
        }
        assertThat(Programs.run("find", release.home(), "-printf", "%p %T@\\n")).isEqualTo(before);
    }

    @Test
    void hasItsVersionCompletionAndNotices() throws IOException, InterruptedException {
        assertThat(Programs.run(link, "--version")).matches("orrery \\d+\\.\\d+\\.\\d+\\s*");
        String complete =
                "source <(\"$0\" completion); COMP_LINE='orrery predict --mach'; COMP_WORDS=($COMP_LINE); COMP_CWORD=2; _complete_orrery; echo $COMPREPLY";
        assertThat(Programs.run(Programs.find("bash"), "-c", complete, link)).contains("--machine");
        assertThat(release.home().resolve("THIRD-PARTY.txt")).content().contains("picocli", "echarts", "sqlite-jdbc");
    }

    @Test
    void servesTheWebAppAndItsCallsAwayFromTheCheckout() throws IOException, InterruptedException {
        Path home = Files.createDirectory(folder.resolve("home"));
        try (Daemon web = new Daemon(
                folder.resolve("web.log"),
                Map.of("HOME", home.toString(), "ORRERY_DATA", ""),
                "sh",
                "-c",
                "cd && exec \"$0\" web --listen 127.0.0.1:0",
                link)) {
            web.await(() -> web.log().contains("in a browser"));
            URI app = URI.create(web.log().replaceFirst("(?s).*Open (\\S+) in.*", "$1"));
            assertThat(fetch(HttpRequest.newBuilder(app))).contains("main.js", "main.css");
            assertThat(fetch(HttpRequest.newBuilder(app.resolve("main.js")))).contains("ListSettings");
            assertThat(fetch(HttpRequest.newBuilder(app.resolve("main.css")))).contains("color-scheme", ".split");
            assertThat(fetch(post(app, "SimulatorService/Simulate", """
                            {"training": {"model": "llama3-8b"}, "machine": {"preset": "dgx-h100", "nodeCount": 2}}""")))
                    .contains("\"rankCount\":16", "modelFlopsUtilisation");
            assertThat(fetch(post(app, "SimulatorService/ListSettings", "{\"kind\": \"training\"}")))
                    .contains("torchtitan");
            assertThat(web.log()).doesNotContain("WARNING");
        }
    }

    private static HttpRequest.Builder post(URI app, String method, String json) {
        return HttpRequest.newBuilder(app.resolve("/orrery.simulator.v1." + method))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json));
    }

    private static String fetch(HttpRequest.Builder request) throws IOException, InterruptedException {
        HttpResponse<String> response = HttpClient.newBuilder()
                .proxy(HttpClient.Builder.NO_PROXY)
                .build()
                .send(request.build(), HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return response.body();
    }

    @Test
    void anInterruptLeavesNothingBehind() throws IOException, InterruptedException {
        Path work = Files.createDirectory(folder.resolve("work"));
        try (Daemon endless = new Daemon(
                folder.resolve("log"),
                Map.of("ORRERY_JAVA_OPTS", "-Djava.io.tmpdir=" + work, "HOME", work.toString(), "ORRERY_DATA", ""),
                link,
                "predict",
                "llama3-405b",
                "--machine",
                "dgx-h100",
                "--nodes",
                2048,
                "--no-fold",
                "--report",
                work.resolve("report.html"))) {
            endless.await(() -> !endless.log().isEmpty());
            endless.process.destroy();
            assertThat(endless.process.waitFor(60, TimeUnit.SECONDS)).isTrue();
            assertThat(endless.log()).as("plain progress, off a terminal").doesNotContain("\r", "\tat ", "error:");
        }
        assertThat(work).isEmptyDirectory();
    }

    private static boolean isRecent(Path jdk) {
        try {
            return Files.readString(jdk.resolve("release")).matches("(?s).*JAVA_VERSION=\"(1[7-9]|[2-9]\\d).*");
        } catch (IOException notAJdk) {
            return false;
        }
    }
}
