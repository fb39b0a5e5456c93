package dev.orrery.cli.input;

import static dev.orrery.cli.Orrery.project;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.orrery.cli.Orrery;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class EveryReaderTest {
    /** For each command, and five times as many for each reader alone. {@code -Dmutations=2000} runs it for longer. */
    private static final int MUTATIONS = Integer.getInteger("mutations", 20);

    /** The samples whose every word names a thing. In the others, a tool or a path fixes the case. */
    private static final String TYPED_BY_HAND =
            "(?!bridge|network).*\\.(ya?ml|ini|csv)|(system|translation)\\.json|mpi\\.txt";

    private static final Mutations DAMAGE = new Mutations(List.of());
    private static List<Sample> samples;

    @BeforeAll
    static void make(@TempDir Path folder) throws IOException {
        samples = Sample.make(folder);
    }

    static Stream<Sample> samples() {
        return samples.stream().filter(sample -> sample.name().matches(System.getProperty("samples", ".*")));
    }

    static Stream<Sample> withCommands() {
        return samples().filter(sample -> !sample.command().isEmpty());
    }

    @ParameterizedTest
    @MethodSource("withCommands")
    void aFileAsPeopleSaveItReadsLikeACleanOne(Sample sample) throws IOException {
        Map<String, byte[]> forms = new LinkedHashMap<>();
        forms.put("gzip", Sample.gzip(sample.content()));
        if (sample.isText()) {
            String text = new String(sample.content(), StandardCharsets.UTF_8);
            forms.put("a byte order mark", ("\uFEFF" + text).getBytes(StandardCharsets.UTF_8));
            forms.put("UTF-16", ("\uFEFF" + text).getBytes(StandardCharsets.UTF_16LE));
            forms.put("CRLF", text.replace("\r", "").replace("\n", "\r\n").getBytes(StandardCharsets.UTF_8));
            forms.put("blank lines", ("\n" + text.replace("\n", "\n\n")).getBytes(StandardCharsets.UTF_8));
            retyped(sample, text).forEach((form, changed) -> forms.put(form, changed.getBytes(StandardCharsets.UTF_8)));
        }
        String clean = answer(sample, sample.content());
        for (var form : forms.entrySet()) {
            String answer = answer(sample, form.getValue());
            // A name of the user's own is printed as it was typed.
            assertThat(form.getKey().equals("capitals") && answer.equalsIgnoreCase(clean) ? clean : answer)
                    .as(sample + " with " + form.getKey())
                    .isEqualTo(clean);
        }
    }

    private static Map<String, String> retyped(Sample sample, String text) {
        Map<String, String> forms = new LinkedHashMap<>();
        if (sample.name().matches(TYPED_BY_HAND)) {
            // A unit keeps its case, as Gb is not GB.
            forms.put(
                    "capitals",
                    Pattern.compile("(?<!\\d |[\\w/])[a-z][\\w-]*")
                            .matcher(text)
                            .replaceAll(word -> word.group().toUpperCase(Locale.ROOT)));
        }
        if (sample.name().endsWith(".yaml")) {
            forms.put("no-break spaces before units", text.replaceAll("(?<=\\d) (?=[a-zA-Z])", "\u00a0"));
        }
        if (sample.name().endsWith(".jsonl")) {
            forms.put("an array", "[" + String.join(",\n", text.lines().toList()) + "]");
        }
        if (sample.name().equals("requests.csv")) {
            forms.put("days first", text.replace("2023-11-16", "16/11/2023"));
            forms.put("months first", text.replace("2023-11-16", "11/16/2023"));
        }
        if (sample.name().equals("faults.csv")) {
            forms.put("exponents", text.replaceAll("(?m)^\\d", "$0E+00"));
        }
        if (sample.name().endsWith("network.yaml")) {
            forms.put("a tensor in capitals", text.replace("images", "IMAGES"));
        }
        if (sample.name().endsWith(".csv")) {
            forms.put("tabs", text.replace(',', '\t'));
            forms.put("bars", text.replace(',', '|'));
            forms.put("semicolons and decimal commas", text.replace(',', ';').replaceAll("(\\d)\\.(\\d)", "$1,$2"));
            if (Character.isLetter(text.charAt(0))) {
                forms.put("a title", "Results, second run\n\n" + text);
            }
        }
        return forms;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            machine.yaml  | 100 GB/s         | 100 gb/s               | 100 GB/s (bytes)
            machine.yaml  | 1.5 us           | '"1,500 us"'           | thousands or decimals
            machine.yaml  | nodes: 4         | 'nodes: 4,000'         | thousands or decimals
            machine.yaml  | nodes: 4         | nodes: 4\\nNodes: 2    | given twice
            machine.yaml  | 90%              | 90                     | 90 times
            astra.yml     | 200.0            | 200,5                  | 3 values here but 2
            training.yaml | layers: 4        | 'layers: "1,024"'      | thousands or decimals
            script.yaml   | 2 KiB            | 2 kb                   | ambiguous
            shapes.csv    | 128,             | '"1,280",'             | thousands or decimals
            shapes.csv    | 128,             | 1,280,                 | the row has 6 cells
            shapes.csv    | 128,             | 1.000,                 | thousands or decimals
            shapes.csv    | 128,             | '#REF!,'               | #REF!
            shapes.csv    | trans_b          | M                      | appears twice
            requests.csv  | 2023-11-16       | 01/02/2023             | its day or its month first
            matrix.csv    | 0.25             | '"1,250"'              | thousands or decimals
            nccl.log      | all_gather_perf  | a test                 | does not name its collective
            """)
    void anAmbiguousFileGetsAMessageThatNamesTheCause(String name, String clean, String unclear, String cause)
            throws IOException {
        Sample sample = samples.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow();
        String text = new String(sample.content(), StandardCharsets.UTF_8);
        Orrery run =
                sample.with(text.replace(clean, unclear.replace("\\n", "\n")).getBytes(StandardCharsets.UTF_8));
        assertThat(run.status() == 0 ? run.out() : run.err()).contains(name + ":", cause);
    }

    @ParameterizedTest
    @MethodSource("samples")
    @Timeout(value = 15, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aReaderTakesItsSampleAndSurvivesDamageAndWhatOnceBrokeIt(Sample sample) throws IOException {
        Target target = new Target(sample);
        assertThat(target.accepts(sample.content())).isTrue();
        List<byte[]> inputs = new ArrayList<>();
        Path findings = project("cli/src/test/resources/findings");
        for (String name : Sample.filesIn(findings)) {
            if (name.startsWith(sample + "~")) {
                inputs.add(Files.readAllBytes(findings.resolve(name)));
            }
        }
        Random random = new Random(sample.toString().hashCode());
        for (int i = 0; i < 5 * MUTATIONS; i++) {
            inputs.add(DAMAGE.edit(sample.content(), random));
        }
        for (byte[] input : inputs) {
            assertThatCode(() -> target.accepts(input))
                    .as(() -> sample.shown(input))
                    .doesNotThrowAnyException();
        }
    }

    @ParameterizedTest
    @MethodSource("withCommands")
    @Timeout(value = 15, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aDamagedFileGivesAResultOrACleanError(Sample sample) throws IOException {
        Random random = new Random(sample.name().hashCode());
        for (int i = 0; i < MUTATIONS; i++) {
            sample.survives(DAMAGE.edit(sample.content(), random));
        }
    }

    /** Without what differs from run to run: real times, fresh names, and line numbers. */
    private static String answer(Sample sample, byte[] content) throws IOException {
        Orrery run = sample.with(content);
        assertThat(run.status()).as(run.err()).isZero();
        Path written = sample.folder().resolve("result.textproto");
        return (sample.words().contains(written.toString()) ? Files.readString(written) : run.out())
                .replaceAll(
                        "\"(engine|elapsed|wall)_seconds\".*|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=\\w):\\d+:",
                        "");
    }
}
