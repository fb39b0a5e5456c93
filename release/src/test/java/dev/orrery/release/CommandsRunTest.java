package dev.orrery.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A command in a sentence or a {@code shell} block is one that CI runs elsewhere, perhaps with more arguments. */
class CommandsRunTest {
    /** KubernetesTest, ClusterTest and NsysTest follow the lines of these pages that {@code .ci/run} lacks. */
    private static final List<String> RUN_ELSEWHERE =
            List.of("docs/operations/kubernetes.md", "docs/traces/formats.md");

    private static final Pattern INLINE = Pattern.compile(
            "`((?:(?:\\./)?orrery|mvn|npm|pip|python|buf|kubectl|grpcurl|nsys|benchmarks/\\w+|deploy/[\\w-]+) [^`]+)`");
    private static final Pattern PUBLISHED = Pattern.compile("<!-- (benchmarks/run .*) -->");

    private static final List<List<String>> RUN = new ArrayList<>();

    @BeforeAll
    static void gatherWhatIsRun() throws IOException {
        RUN.add(List.of(".ci/run"));
        for (String script : List.of(".ci/run", "benchmarks/smoke", "benchmarks/refit")) {
            commands(Files.readString(Unpacked.PROJECT.resolve(script))).forEach(line -> RUN.add(words(line)));
        }
        for (Page page : Page.all()) {
            Stream.of(
                            blocks(page, "sh"),
                            RUN_ELSEWHERE.contains(page.name()) ? blocks(page, "shell") : Stream.<String>empty(),
                            PUBLISHED.matcher(page.text()).results().map(marker -> marker.group(1)))
                    .flatMap(lines -> lines)
                    .forEach(line -> RUN.add(words(line)));
        }
    }

    @ParameterizedTest
    @MethodSource("dev.orrery.release.Page#all")
    void ciRunsEachCommand(Page page) {
        Stream<String> named = Stream.concat(
                INLINE.matcher(page.prose()).results().map(command -> command.group(1)), blocks(page, "shell"));
        assertThat(named.filter(command -> RUN.stream().noneMatch(line -> line.containsAll(literalWords(command)))))
                .as("commands of %s that CI does not run", page)
                .isEmpty();
    }

    private static Stream<String> blocks(Page page, String language) {
        return page.blocks().stream()
                .filter(block -> block.language().equals(language))
                .flatMap(block -> commands(block.body()));
    }

    private static Stream<String> commands(String script) {
        return script.replace("\\\n", " ")
                .lines()
                .flatMap(line -> Stream.of(line.replaceFirst("(^|\\s)# .*", "").split("&&", -1)))
                .filter(command -> !command.isBlank());
    }

    /** Without placeholders, which are in capitals. */
    private static List<String> literalWords(String command) {
        return words(command).stream()
                .filter(word -> !word.matches(".*\\b[A-Z]{2,}\\b.*|[A-Z]"))
                .toList();
    }

    private static List<String> words(String command) {
        return List.of(command.replace("./orrery", "orrery").strip().split("[\\s();]+", -1));
    }
}
