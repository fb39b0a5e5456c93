package dev.orrery.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.orrery.testkit.Daemon;
import dev.orrery.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each page's {@code sh} blocks in order, in a folder that looks like a clone. A {@code shell} block is not run:
 * it needs the reader's own files or cluster, or is the build itself.
 */
@Tag("outside")
class ManualTest {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```sh\n(.*?)^```");
    /** The command line's own tests run these pages, against the plug-ins that they need. */
    private static final List<String> RUN_WITH_THEIR_SERVERS =
            List.of("docs/simulation/backends.md", "docs/interfaces/clients.md", "docs/simulation/scheduler.md");

    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]+)[^)]*\\)");
    /** Gives a server that was put in the background the moment that a person would, and stops them all at the end. */
    private static final String PRELUDE = """
            set -eo pipefail
            trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
            await() { until (exec 3<>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; do kill -0 $!; sleep 0.2; done; }
            """;

    @TempDir
    static Path folder;

    private static Unpacked release;

    @BeforeAll
    static void unpack() throws IOException, InterruptedException {
        release = Unpacked.in(folder);
        // The class archive that a clone has saves a second on each command.
        Programs.run(new ProcessBuilder(
                        "env",
                        "ORRERY_JAVA_OPTS=-XX:ArchiveClassesAtExit=orrery.jsa",
                        release.launcher().toString(),
                        "predict",
                        "llama3-8b",
                        "--machine",
                        "dgx-h100")
                .directory(release.home().resolve("lib").toFile()));
    }

    static Stream<String> pages() throws IOException {
        try (Stream<Path> files = Files.walk(Unpacked.PROJECT.resolve("docs"))) {
            List<String> docs = files.map(file -> Unpacked.PROJECT.relativize(file).toString())
                    .filter(name -> name.endsWith(".md"))
                    .sorted()
                    .toList();
            return Stream.concat(Stream.of("README.md", "CONTRIBUTING.md"), docs.stream());
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void itsLinksLeadSomewhereAndItsCommandsRun(String name) throws IOException, InterruptedException {
        Path page = Unpacked.PROJECT.resolve(name);
        String text = Files.readString(page);
        assertThat(LINK.matcher(text).results())
                .allSatisfy(
                        link -> assertThat(page.resolveSibling(link.group(1))).exists());

        if (RUN_WITH_THEIR_SERVERS.contains(name)) {
            return;
        }
        String script =
                BLOCK.matcher(text).results().map(block -> block.group(1)).collect(Collectors.joining());
        for (String program : List.of("grpcurl", "smpirun", "g++")) {
            if (script.contains(program)) {
                Programs.find(program);
            }
        }
        if (script.contains("python")) {
            assumeTrue(
                    new ProcessBuilder(Programs.find("python"), "-c", "import orrery")
                                    .start()
                                    .waitFor()
                            == 0,
                    "needs Python with the orrery package");
        }
        Path clone = Files.createTempDirectory(folder, "clone");
        Programs.run(
                "cp", "-r", release.home().resolve("examples"), release.home().resolve("protos"), clone);
        Files.createSymbolicLink(clone.resolve("orrery"), release.launcher());
        Files.createSymbolicLink(
                Files.createDirectories(clone.resolve("cli/target")).resolve("orrery"), release.home());
        Map<String, String> environment = Map.of(
                "PATH",
                clone + ":" + System.getenv("PATH"),
                "ORRERY_DATA",
                clone.resolve("stored").toString());
        try (Daemon shell = new Daemon(
                clone.resolve("log"),
                environment,
                Programs.find("bash"),
                "-c",
                "cd \"$0\"\n" + PRELUDE + onFreePorts(script),
                clone)) {
            assertThat(shell.process.waitFor(5, TimeUnit.MINUTES) && shell.process.exitValue() == 0)
                    .as(shell.log())
                    .isTrue();
        }
    }

    /** The docs' ports may be taken on this machine. */
    private static String onFreePorts(String script) {
        Map<String, Integer> ports = new HashMap<>();
        return Pattern.compile("(?<=127\\.0\\.0\\.1:)\\d+")
                .matcher(script)
                .replaceAll(port -> ports.computeIfAbsent(port.group(), unseen -> Programs.freePort())
                        .toString())
                .replaceAll("(?m)^(.*--listen[ =]127\\.0\\.0\\.1:(\\d+).*&) *(#.*)?$", "$1\nawait $2");
    }
}
