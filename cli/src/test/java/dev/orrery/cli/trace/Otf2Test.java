package dev.orrery.cli.trace;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.refusal;
import static dev.orrery.cli.Orrery.run;
import static dev.orrery.cli.Orrery.shared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code write_otf2.c} describes the program of these archives. The sample has 4 ranks and 3 steps. */
class Otf2Test {
    private static final Path SAMPLE = project("cli/src/test/resources/samples/otf2");
    private static final Pattern CROSSING = Pattern.compile("(ENTER|LEAVE) +(\\d+) +(\\d+) +Region: \"(.*)\".*");

    @TempDir
    Path folder;

    private static JsonNode timer(JsonNode profile, String metric, String name) {
        return profile.get("timers")
                .valueStream()
                .filter(each -> each.get("metric").asText().equals(metric)
                        && each.get("name").asText().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void callsCountersWaitsAndPhasesAreThoseOfTheProgram() {
        JsonNode profile = json("trace", "profile", SAMPLE.resolve("traces.otf2"));
        assertThat(profile.get("warnings")).isEmpty();
        assertThat(timer(profile, "TIME", "solve").at("/exclusive/mean").asDouble())
                .isEqualTo(3 * 250);
        assertThat(timer(profile, "CYCLES", "step => solve")
                        .at("/exclusive/most")
                        .asDouble())
                .isEqualTo(3 * 400 * 3000);
        assertThat(timer(profile, "TIME", "step").at("/inclusive/mean").asDouble())
                .isEqualTo(3 * 480);
        assertThat(profile.at("/user_events/0/mean").asDouble()).isEqualTo(3);
        assertThat(profile.at("/total/matched_count").asInt()).isEqualTo(12);
        // Only rank 0 receives from a rank that is slower than itself.
        assertThat(profile.at("/pes/0/wait_seconds").asDouble()).isEqualTo(900e-6);
        assertThat(profile.at("/total/wait_seconds").asDouble()).isEqualTo(900e-6);
        assertThat(profile.get("phases").findValuesAsText("name")).containsExactly("step", "step", "step");
        assertThat(profile.at("/phases/2/mean_seconds").asDouble()).isCloseTo(480e-6, within(1e-12));
    }

    @Test
    void itIsAWorkloadWithItsCommunicators() throws IOException {
        Path machine = Files.writeString(
                folder.resolve("switch.yaml"), "network: {wire: {topology: switch, rate: 1 GB/s, latency: 1 us}}");
        // A step is the slowest rank's work, its message, and the two halves of an all-reduce between two ranks.
        double communication = 1002e-6 + 2 * 6e-6;
        assertThat(json("predict", SAMPLE, "--machine", machine).get("seconds").asDouble())
                .isCloseTo(1e-3 + 3 * (400e-6 + communication), within(1e-8));
        assertThat(json("predict", SAMPLE, "--machine", machine, "--set", "mpi.speed=2")
                        .get("seconds")
                        .asDouble())
                .isCloseTo(1e-3 + 3 * (200e-6 + communication), within(1e-8));
    }

    @Test
    void aConversionKeepsEachRoutinesTime() {
        for (String format : List.of("projections", "tau", "orrery")) {
            Path written = folder.resolve(format);
            assertThat(run("trace", "convert", SAMPLE, written, "--format", format)
                            .status())
                    .isZero();
            JsonNode solve = json("trace", "profile", written)
                    .get("timers")
                    .valueStream()
                    .filter(each -> each.get("name").asText().endsWith("solve"))
                    .findFirst()
                    .orElseThrow();
            assertThat(solve.at("/inclusive/mean").asDouble()).as(format).isEqualTo(750);
        }
    }

    @Test
    void aFileThatIsCutShortOrMissingIsNamed() throws IOException {
        Path copy = folder.resolve("copy");
        PathUtils.copyDirectory(SAMPLE, copy);
        Path events = copy.resolve("traces/2.evt");
        Files.write(events, Arrays.copyOf(Files.readAllBytes(events), 400));
        assertThat(json("trace", "profile", copy).get("warnings").toString())
                .containsPattern("2.evt, byte \\d+: the file is cut short");
        assertThat(refusal("graph", "stats", copy)).containsPattern("2.evt, byte \\d+: the file is cut short");
        Files.delete(copy.resolve("traces.def"));
        assertThat(refusal("trace", "profile", copy)).contains("traces.def is missing");
    }

    @Test
    void scorePsPingPongHasItsTotals() {
        JsonNode profile = json("trace", "profile", shared("faults/hpc-readers/samples/otf2"));
        Map.of("int main(int, char**)", 430_897.0, "MPI_Init", 417_797.5, "MPI_Send", 3_940.5, "MPI_Recv", 3_248.1)
                .forEach((name, micros) -> assertThat(timer(profile, "TIME", name)
                                .at("/inclusive/total")
                                .asDouble())
                        .as(name)
                        .isCloseTo(micros, within(0.06)));
        assertThat(profile.at("/total/execution_count").asInt()).isEqualTo(42);
        assertThat(profile.at("/total/sent_message_count").asInt()).isEqualTo(16);
        assertThat(profile.at("/total/sent_bytes").asInt()).isEqualTo(8_355_840);
    }

    /** With several chunks in each file, and clocks that need correcting. */
    @Test
    @Tag("outside")
    void itAgreesWithOtf2Print() throws Exception {
        Path writer = folder.resolve("write");
        Path archive = folder.resolve("archive");
        Programs.run(
                Programs.find("gcc"),
                "-o",
                writer,
                project("cli/src/test/resources/write_otf2.c"),
                "-lopen-trace-format2");
        Programs.run(writer, archive, 6, 1500, "skewed");
        assertThat(Files.size(archive.resolve("traces/0.evt"))).isGreaterThan(1 << 18);
        Map<String, long[]> callsAndTicks = new TreeMap<>();
        long bytes = 0;
        for (String line : Programs.run(Programs.find("otf2-print"), archive.resolve("traces.otf2"))
                .lines()
                .toList()) {
            Matcher crossing = CROSSING.matcher(line);
            if (crossing.matches()) {
                long[] sums = callsAndTicks.computeIfAbsent(crossing.group(4), name -> new long[2]);
                boolean enters = crossing.group(1).equals("ENTER");
                sums[0] += enters ? 1 : 0;
                sums[1] += Long.parseLong(crossing.group(3)) * (enters ? -1 : 1);
            } else if (line.startsWith("MPI_ISEND ")) {
                bytes += Long.parseLong(line.replaceFirst(".*Length: (\\d+).*", "$1"));
            }
        }
        JsonNode profile = json("trace", "profile", archive);
        assertThat(profile.at("/total/sent_bytes").asLong()).isEqualTo(bytes);
        assertThat(callsAndTicks).hasSize(8).allSatisfy((name, sums) -> {
            assertThat(timer(profile, "TIME", name).at("/calls/total").asLong()).isEqualTo(sums[0]);
            assertThat(timer(profile, "TIME", name).at("/inclusive/total").asDouble())
                    .isCloseTo((double) sums[1] / 2000, within(1e-3));
        });
    }

    @Test
    @Tag("outside")
    void anArchiveWithNoRequestsAndWithThreadsIsReadAndPredicted() throws Exception {
        Path archive = folder.resolve("archive");
        writeWithPython("write_bare_otf2.py", archive);
        JsonNode profile = json("trace", "profile", archive);
        assertThat(profile.at("/balance/busiest_pe").asInt()).isEqualTo(3);
        assertThat(profile.at("/pes/0/wait_seconds").asDouble()).isEqualTo(290e-6);
        assertThat(profile.at("/pes/4/label").asText()).isEqualTo("4 (thread 1 of 0)");
        assertThat(profile.at("/pes/4/idle_seconds").asDouble()).isEqualTo(30e-6);
        Path machine = Files.writeString(
                folder.resolve("switch.yaml"), "network: {wire: {topology: switch, rate: 1 GB/s, latency: 0 us}}");
        JsonNode predicted = json("predict", archive, "--machine", machine);
        // Ranks 0, 2 and 3 leave the ring at 1,400 us, and their 800 kB share the root's link.
        assertThat(predicted.get("seconds").asDouble()).isCloseTo(1400e-6 + 800e-6 + 5e-6, within(1e-8));
        assertThat(predicted.get("warnings").toString())
                .contains("MPI_Allgather()", "first thread")
                .doesNotContain("in no MPI call");
    }

    private Path hybrid(String collective) throws Exception {
        Path archive = folder.resolve("archive");
        writeWithPython("write_hybrid_otf2.py", archive, collective);
        return archive;
    }

    /** Debian's own Python has the bindings. */
    private static void writeWithPython(String script, Object... arguments) throws Exception {
        Path python = Path.of(Programs.find("otf2-print")).resolveSibling("python3");
        Programs.run(python, project("cli/src/test/resources/" + script), List.of(arguments));
    }

    @ParameterizedTest
    @Tag("outside")
    @CsvSource({"ALLREDUCE, 4096", "SCAN, 4096", "ALLGATHER, 16384", "ALLTOALL, 16384", "REDUCE_SCATTER_BLOCK, 16384"})
    void aCollectiveInPlaceHasItsWholeSize(String collective, double bytes) throws Exception {
        JsonNode stats = json("graph", "stats", hybrid(collective));
        assertThat(stats.findValue("collective_bytes").asDouble()).isEqualTo(2 * bytes);
        assertThat(stats.toString().contains("MPI_IN_PLACE")).isEqualTo(!collective.equals("SCAN"));
    }

    @Test
    @Tag("outside")
    void aWorkerGoesThroughItsRanksPhases() throws Exception {
        assertThat(json("trace", "profile", hybrid("ALLREDUCE")).get("phases"))
                .extracting(phase ->
                        Math.round(1e6 * phase.at("/balance/most_seconds").asDouble()))
                .containsExactly(80L, 30L);
    }
}
