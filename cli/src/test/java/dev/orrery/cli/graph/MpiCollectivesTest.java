package dev.orrery.cli.graph;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.refusal;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who waits for whom in an MPI trace. A message takes 2 ms from end to end, and a ms more for each MB. */
class MpiCollectivesTest {
    private static final String MACHINE = """
            network: {all: {topology: switch, rate: 1 GB/s, latency: 1 ms}}
            device: {vector: {fp32: 1 GFLOP/s, fp64: 1 GFLOP/s}, memory: 1 GiB, memory_rate: 1 GB/s}
            collectives: {algorithm: ring}
            """;

    @TempDir
    Path folder;

    /** Ranks are separated by slashes, and their actions by semicolons. */
    private Path trace(String ranks) throws IOException {
        StringBuilder text = new StringBuilder();
        String[] each = ranks.split("/", -1);
        for (int rank = 0; rank < each.length; rank++) {
            for (String action : ("init;" + each[rank] + ";finalize").split(";", -1)) {
                text.append(rank).append(' ').append(action.strip()).append('\n');
            }
        }
        return Files.writeString(folder.resolve("trace.txt"), text);
    }

    private Object[] predict(Path workload, String... settings) throws IOException {
        List<Object> words = new ArrayList<>(
                List.of("predict", workload, "--machine", Files.writeString(folder.resolve("m.yaml"), MACHINE)));
        List.of(settings).forEach(setting -> words.addAll(List.of("--set", setting)));
        return words.toArray();
    }

    private void assertMillis(Path workload, double expected, String... settings) throws IOException {
        assertThat(json(predict(workload, settings)).get("seconds").asDouble() * 1e3)
                .isCloseTo(expected, within(1e-3));
    }

    /** One rank sleeps 100 ms before the call, and another 100 ms after it. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            reduce 8 0 0|0|2|102
            reduce 8 0 0|3|0|204
            reduce 8 0 2|1|2|204
            bcast 8 0|3|0|100
            bcast 8 0|0|3|204
            gather 8 8 0|0|1|100
            gather 8 8 0|1|0|202
            scatter 8 8 1|2|1|100
            scatter 8 8 1|1|2|202
            scan 8 0|3|2|102
            exscan 8 0|0|3|204
            gatherv 8 8 8 8 8 0|0|1|100
            ireduce 8 0 0; wait -333 -333 -5|0|1|100
            """)
    void aSmallCollectiveHoldsOnlyThoseWhoNeedItsData(String call, int late, int busy, double millis)
            throws IOException {
        List<String> ranks = new ArrayList<>(List.of(call, call, call, call));
        ranks.set(late, "sleep 0.1;" + call);
        ranks.set(busy, call + ";sleep 0.1");
        assertMillis(trace(String.join("/", ranks)), millis);
    }

    @Test
    void aLargeReduceWaitsForItsRoot() throws IOException {
        assertMillis(trace("sleep 0.1; reduce 1e6 0 0 / reduce 1e6 0 0; sleep 0.1"), 100 + 3 + 100);
    }

    @Test
    void unevenCollectivesSendTheirOwnSizesWithOrWithoutTypes() throws IOException {
        assertMillis(trace("alltoallv 5e6 0 5e6 1e6 0 1e6 / alltoallv 1e6 1e6 0 5e6 5e6 0"), 2 + 5);
        assertMillis(trace("allgatherv 7e6 7e6 1e6 / allgatherv 1e6 7e6 1e6"), 2 + 7);
    }

    /** A ring all-reduce or barrier of two ranks is two messages, and that of four is six. */
    @Test
    void ranksThatCallACollectiveEquallyOftenShareACommunicator() throws IOException {
        String twice = "allreduce 8 0; allreduce 8 0; barrier";
        String once = "sleep 0.001; allreduce 8 0; barrier";
        Path trace = trace(String.join("/", twice, once, twice, once));
        assertMillis(trace, 4 + 4 + 12);
        assertThat(run(predict(trace)).err()).contains("[0, 2] and [1, 3]");
        // A root is a position in its communicator: here, rank 2.
        assertMillis(trace("sleep 0 / bcast 8 1; sleep 0.01 / sleep 0.1; bcast 8 1"), 100 + 2 + 10);
    }

    @Test
    void givenCommunicatorsAreTakenInTurn() throws IOException {
        Path trace = trace("barrier; barrier/".repeat(3) + "barrier; barrier");
        assertMillis(trace, 12 + 12);
        assertMillis(trace, 4 + 4, "mpi.communicators=[0-1, 2-3, [0, 2], [1, 3]]");
        assertMillis(trace, 4 + 12, "mpi.communicators.barrier=[0-1, 2-3, 0-3]");
        assertThat(refusal(predict(trace, "mpi.communicators=[0-2]"))).contains("rank 3", "none of these groups");
    }

    @Test
    void communicatorsThatCannotBeInferredAreAskedFor() throws IOException {
        Path relay = trace("barrier; send 2 0 8 / barrier / recv 0 0 8; barrier / barrier");
        assertThat(refusal(predict(relay))).contains("trace.txt", "lacks communicators", "mpi.communicators");
        assertMillis(relay, 4 + 2 + 4, "mpi.communicators=[0-1, 2-3]");
        assertThat(refusal(predict(trace("barrier; barrier / barrier / barrier"))))
                .contains("trace.txt:3", "lacks communicators");
        assertThat(refusal(predict(trace("allgatherv 5 5 5 0 0/".repeat(3) + "allgatherv 5 5 5 0 0"))))
                .contains("lacks communicators");
    }

    @Test
    void aDeadlockOfTheProgramsOwnStaysOne() throws IOException {
        assertThat(run(predict(trace("recv 1 0 8; barrier / recv 0 0 8; barrier / barrier")))
                        .status())
                .isEqualTo(3);
    }

    @Test
    void aListOfRanksIsFollowedToTracesAlone() throws IOException {
        Files.createDirectory(folder.resolve("ranks"));
        Files.writeString(folder.resolve("ranks/a"), "0 send 1 0 3e6\n");
        Path second = Files.writeString(folder.resolve("ranks/b"), "1 recv 0 0 3e6\n");
        assertMillis(Files.writeString(folder.resolve("list"), "ranks/a\r\n\r\n" + second + "\r\n"), 2 + 3);
        assertThat(refusal(predict(Files.writeString(folder.resolve("list"), "ranks/a\nm.yaml\n"))))
                .contains("list:2", "not a trace");
    }
}
