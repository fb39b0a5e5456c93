package dev.orrery.cli.graph;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.refusal;
import static dev.orrery.cli.Orrery.run;
import static dev.orrery.cli.Orrery.shared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.orrery.cli.Orrery;
import dev.orrery.testkit.Programs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Node scripts, MPI traces and Charm++ logs. Expected times are worked out for links of 1 GB/s with no latency. */
class ProgramImportsTest {
    private static final String PRECISELY =
            "network: {all: {topology: switch, rate: 1 GB/s, latency: 0}}\ndevice: {vector: {fp32: 1 GFLOP/s, fp64: 1 GFLOP/s}, memory: 1 GiB, memory_rate: 1 GB/s}";

    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private Object[] predict(Path workload, String... more) throws IOException {
        return Stream.concat(
                        Stream.of("predict", workload, "--machine", file(".machine.yaml", PRECISELY)), Stream.of(more))
                .toArray();
    }

    private void assertMillis(Path workload, double expected, String... more) throws IOException {
        assertThat(json(predict(workload, more)).get("seconds").asDouble() * 1e3)
                .isCloseTo(expected, within(1e-5));
    }

    private String deadlock(Path workload) throws IOException {
        Orrery run = run(predict(workload));
        assertThat(run.status()).as(run.err()).isEqualTo(3);
        return run.err();
    }

    private Path script(String head, String statements) throws IOException {
        return file("script.yaml", head + "\nscript: [" + statements + "]");
    }

    private Path mpi(String lines) throws IOException {
        return file("trace.txt", lines.replace("; ", "\n"));
    }

    @Test
    void nodesAtBarriersOfTheirOwnNumbersDeadlock() throws IOException {
        assertThat(deadlock(script("nodes: 3", "{barrier: node}")))
                .contains("barrier 0 on node 0.0", "barrier 1 on node 1.0", "barrier 2 on node 2.0");
    }

    @Test
    void aMasterMustNotWaitForABarrierThatItHasYetToEnter() throws IOException {
        String master = "{on: 0, do: [{call: barrier, at: others, async: ASYNC}, {compute: 1 ms}, barrier]}";
        assertThat(deadlock(script("nodes: 3", master.replace("ASYNC", "false"))))
                .contains("reply to call barrier on node 0.0", "barrier on node 1.0");
        assertMillis(script("nodes: 3", master.replace("ASYNC", "true")), 1);
    }

    @Test
    void aBarrierHoldsItsZoneOrAll() throws IOException {
        String statements = "{compute: 1 ms * rank}, BARRIER, {on: all.0, do: {compute: 10 ms}}";
        assertMillis(script("zones: [2, 3]", statements.replace("BARRIER", "barrier")), 1 + 10);
        assertMillis(script("zones: [2, 3]", statements.replace("BARRIER", "{barrierall: 7}")), 4 + 10);
    }

    @Test
    void aStepExchangesTheDeclaredMessages() throws IOException {
        Path ring = script(
                "nodes: 4\nlet: {size: 1 MB}\nmessages: [{to: (node + 1) % nodes, bytes: size * (node + 1)}]",
                "{loop: 1000000, do: [{compute: 8 ms / nodes}, step]}");
        assertMillis(ring, 1e6 * (2 + 4));
        assertMillis(ring, 1e6 * (4 + 6), "--set", "ranks=2", "--set", "script.size=3 MB");
    }

    @Test
    void callsAreServedInOrderAndAwaitedByHandle() throws IOException {
        String calls =
                "{call: {compute: 5 ms}, at: 1, async: slow}, {call: {compute: 1 ms}, at: TARGET, async: quick}, {waiton: quick}, {compute: 10 ms}";
        assertMillis(script("nodes: 3", "{on: 0, do: [" + calls.replace("TARGET", "2") + "]}"), 1 + 10);
        assertMillis(script("nodes: 3", "{on: 0, do: [" + calls.replace("TARGET", "1") + "]}"), 5 + 1 + 10);
        assertMillis(
                script(
                        "nodes: 3",
                        "{on: 0, do: [{loop: 7, do: {call: {compute: 2 ms}, at: [1, 2], async: true}}, {waiton: all}, {compute: 1 ms}]}"),
                14 + 1);
        assertMillis(
                script(
                        "nodes: 2",
                        "{on: 0, do: {loop: 5, do: [{waiton: all}, {compute: 1 ms}, {call: {compute: 2 ms}, at: 1, async: true}]}}"),
                5 * 3);
        assertMillis(script("nodes: 2", "{call: {compute: 2 ms}, at: node}"), 2);
    }

    @Test
    void offIsNotAHandle() throws IOException {
        assertMillis(
                script("nodes: 2", "{on: 0, do: [{call: {compute: 2 ms}, at: 1, async: off}, {compute: 1 ms}]}"),
                2 + 1);
    }

    @Test
    void othersLeavesOutOnlyTheOwnNode() throws IOException {
        String call = "{on: 0.0, do: {call: {compute: 1 ms * (3 - node) * (zone + 1)}, at: AT}}";
        assertMillis(script("zones: [3, 2]", call.replace("AT", "others")), 2);
        assertMillis(script("zones: [3, 2]", call.replace("AT", "others.all")), 3 * 2);
    }

    @Test
    void messagesWithNoStepAreWarnedOf() throws IOException {
        String head = "nodes: 2\nmessages: [{to: others, bytes: 1 MB}]";
        assertThat(run(predict(script(head, "{compute: 1 ms}"))).err()).contains("no node runs a step");
        assertThat(run(predict(script(head, "{loop: 2, do: step}"))).err()).doesNotContain("no node runs a step");
    }

    @Test
    void nestedLoopsThatWaitStayRolled() throws IOException {
        Path nested = script("nodes: 1", "{loop: 2, do: ".repeat(40) + "[{waiton: all}]" + "}".repeat(40));
        assertThat(json("graph", "stats", nested).get("instruction_count").asInt())
                .isLessThan(4 * 40);
    }

    @Test
    void mistakesInScriptsArePlaced() throws IOException {
        assertThat(refusal(predict(script("nodes: 1", "{step: 1" + "+1".repeat(500) + "}"))))
                .contains("over 1000 parts");
        assertThat(refusal(predict(script("nodes: 2", "{compute: 5}")))).contains("script.yaml:2", "not a time");
        assertThat(refusal(predict(script("nodes: 2", "{compute: 1 ms * nods}"))))
                .contains("Did you mean");
        assertThat(refusal(predict(script("nodes: 2", "barier")))).contains("Did you mean \"barrier\"");
        assertThat(refusal(predict(script("nodes: 2", "{call: step, at: node + 1}"))))
                .contains("on node 1.0 this is node 2");
        assertThat(refusal(predict(script("nodes: 2\nprocedures: {again: [again]}", "again"))))
                .contains("without end");
    }

    @Test
    void theExamplesRunAndTheNetworksSpeedUpPeaks() {
        Path machine = project("examples/cpu-cluster.yaml");
        assertThat(json("predict", project("examples/scripts/symmetric.yaml"), "--machine", machine)
                        .get("seconds")
                        .asDouble())
                .isBetween(0.63, 0.9);
        assertThat(json("predict", project("examples/scripts/master-worker.yaml"), "--machine", machine)
                        .get("seconds")
                        .asDouble())
                .isBetween(50 * 0.035, 50 * 0.036);
        List<Double> times = Stream.of(1, 4, 16, 64)
                .map(nodes -> json(
                                "predict",
                                project("examples/scripts/two-layers.yaml"),
                                "--machine",
                                machine,
                                "--set",
                                "ranks=" + nodes)
                        .get("seconds")
                        .asDouble())
                .toList();
        assertThat(times.subList(0, 3)).isSortedAccordingTo(Comparator.reverseOrder());
        assertThat(times.get(3)).isGreaterThan(times.get(2));
    }

    @Test
    void mpiRequestsOverlapWorkUntilTheirWait() throws IOException {
        String sender = "0 isend 1 7 500000 0; 0 compute 1e6; 0 wait 0 1 7; ";
        assertMillis(
                mpi(
                        sender
                                + "1 irecv 0 7 900000 0; 1 compute 3e6; 1 test 0 1 7; 1 compute 2e6; 1 wait 0 1 7; 1 compute 1e6"),
                6);
        assertMillis(mpi(sender + "1 irecv -333 -444 900000 0; 1 waitall 1; 1 compute 1e6"), 4 + 1);
        assertMillis(mpi(sender + "1 compute 3e6; 1 recv 0 7 500000 0"), 3 + 4);
        assertMillis(mpi(sender + "1 compute 3e6; 1 recv 0 7 500000 0"), 4, "--set", "mpi.eager_limit=1GB");
    }

    @Test
    void mpiCollectivesMoveTheirBytes() throws IOException {
        assertMillis(mpi("0 allreduce 250000 0 1; 1 compute 2e6; 1 allreduce 250000 0 1"), 2 + 1);
        assertMillis(mpi("0 alltoallv 0 0 3000000 0 0 1000000 2 2; 1 alltoallv 0 1000000 0 0 3000000 0 2 2"), 3);
        assertMillis(
                mpi(
                        "0 iallgather 1000000 1000000 2 2; 0 compute 5e6; 0 wait 0 0 -556; 1 iallgather 1000000 1000000 2 2; 1 wait 1 1 -556"),
                5);
    }

    @Test
    void mpiLinesMeanWhatSimGridReplays() throws IOException {
        // A ring all-reduce of 1 MB on two ranks takes 1 ms, and the reduction's flops follow it.
        assertMillis(mpi("0 allreduce 1e6 2e6; 1 allreduce 1e6 2e6"), 1 + 2);
        assertMillis(mpi("0 init 1; 1 init 1; 0 send 1 0 1e6; 1 recv 0 0 1e6"), 8);
        assertThat(run("graph", "check", mpi("0 send 1 0 1e6; 1 recv 0 0 0; 0 send 1 0 10 0; 1 recv 0 0 1 -1"))
                        .status())
                .isZero();
        assertMillis(mpi("0 send 1 0 1e6 57; 1 recv 0 0 1e6 57"), 1, "--set", "mpi.derived_bytes=80");
        // The receive count is left out off the root: 1e6 doubles go to rank 1.
        assertMillis(mpi("0 gather 1e6 1 0 0; 1 gather 1e6 1e6 1 0 0"), 8);
    }

    @Test
    void aSendrecvLeavesATaggedSendToItsReceive() throws IOException {
        Path trace = mpi(
                "0 isend 1 7 4e6; 0 sendrecv 1e6 1 1e6 1; 0 waitall 1; 1 sendrecv 1e6 0 1e6 0; 1 compute 2e6; 1 recv 0 7 4e6");
        assertMillis(trace, 1 + 2 + 4);
    }

    @Test
    void anEmptyFileOfTheLastRankIsRefused() throws IOException {
        file("1_rank-1.txt", "0 init\n0 barrier\n0 finalize\n");
        file("1_rank-2.txt", "");
        assertThat(refusal("graph", "stats", folder)).contains("1_rank-2.txt", "empty");
    }

    @Test
    void checkFindsMpiMistakes() throws IOException {
        Orrery check = run("graph", "check", mpi("0 send 1 7 8 0; 0 allreduce 8 0 0; 1 allreduce 9 0 0"));
        assertThat(check.status()).isEqualTo(2);
        assertThat(check.out() + check.err()).contains("has no receive for it", "64 and 72 bytes");
        assertThat(deadlock(mpi("0 send 1 0 99999 0; 0 recv 1 0 99999 0; 1 send 0 0 99999 0; 1 recv 0 0 99999 0")))
                .contains("send with MPI tag 0");
        assertThat(refusal(predict(mpi("0 init; 0 send 1")))).contains("trace.txt:2");
    }

    /** The list of the files that SimGrid writes for a program on four ranks. */
    private Path traced(Path source) throws IOException, InterruptedException {
        for (List<String> command : List.of(
                List.of(Programs.find("smpicc"), "-O1", source.toAbsolutePath().toString(), "-o", "program"),
                List.of(
                        Programs.find("smpirun"),
                        "-np",
                        "4",
                        "-platform",
                        project("examples/mpi/platform.xml").toAbsolutePath().toString(),
                        "-trace-ti",
                        "--cfg=tracing/filename:traced.txt",
                        "--cfg=smpi/host-speed:1Gf",
                        "./program"))) {
            Process process = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(process.waitFor()).as(output).isZero();
        }
        return folder.resolve("traced.txt");
    }

    @Test
    void commonIdiomsKeepTheirSizesThroughSimGrid() throws IOException, InterruptedException {
        Path trace = traced(file("idioms.c", """
                #include <mpi.h>
                int main(int argc, char **argv) {
                  static float in[4000], out[4000];
                  int rank;
                  MPI_Init(&argc, &argv);
                  MPI_Comm world = MPI_COMM_WORLD;
                  MPI_Comm_rank(world, &rank);
                  MPI_Gather(in, 100, MPI_FLOAT, out, rank == 1 ? 100 : 0, MPI_FLOAT, 1, world);
                  MPI_Reduce_scatter_block(in, out, 700, MPI_FLOAT, MPI_SUM, world);
                  MPI_Allgather(in, 0, MPI_FLOAT, out, 0, MPI_FLOAT, world);
                  MPI_Sendrecv(in, 9, MPI_FLOAT, rank < 3 ? rank + 1 : MPI_PROC_NULL, 5,
                               out, 9, MPI_FLOAT, rank > 0 ? rank - 1 : MPI_PROC_NULL, 5, world, MPI_STATUS_IGNORE);
                  return MPI_Finalize();
                }
                """));
        assertThat(json("graph", "stats", trace).get("collective_bytes").asDouble())
                .isEqualTo(4 * (100 + 700) * 4);
        Orrery check = run("graph", "check", trace);
        assertThat(check.status()).as(check.out()).isZero();
        assertThat(run(predict(trace)).status()).isZero();
    }

    @Test
    void aSendrecvWithNoOtherEndIsLeftOutWithAWarning() throws IOException {
        Path trace = mpi("0 compute 1; 1 sendrecv 1e6 2 1e6 0; 2 sendrecv 1e6 3 1e6 1; 3 compute 1");
        assertMillis(trace, 1);
        assertThat(run(predict(trace)).err()).contains("(2 in all)", "MPI_PROC_NULL");
    }

    @Test
    void aProgramTracedBySimGridRuns() throws IOException, InterruptedException {
        Path trace = traced(project("examples/mpi/heat.c"));
        assertThat(run("graph", "check", trace).status()).isZero();
        assertThat(json("graph", "stats", trace).get("collective_count").asInt())
                .isEqualTo(21);
        // With free computation, what remains is three pieces of 1.6 MB into rank 0, and a few doubles.
        assertThat(json(predict(trace, "--set", "mpi.host_speed=1EFLOP/s"))
                        .get("seconds")
                        .asDouble())
                .isCloseTo(4.8e-3, withinPercentage(0.1));
    }

    @Test
    void aCharmMessageTakesTheNewNetworksTime() throws IOException {
        Path table = file("run.sts", "VERSION 3.0\nPROCESSORS 2\nCHARE 0 Main\nENTRY CHARE 0 work 0 0\nEND\n");
        file(
                "run.0.log",
                "PROJECTIONS-RECORD\n6 0\n2 4 0 0 0 -1 0\n1 4 0 1000 5 0 3000000\n3 4 0 2000 0 0 0\n14 2000 0\n15 2500 0\n7 2500\n");
        file(
                "run.1.log",
                "PROJECTIONS-RECORD\n6 0\n14 0 1\n15 1500 1\n2 4 0 1500 5 0 3000000\n3 4 0 2500 5 0 0\n7 2500\n");
        assertThat(json("predict", table, "--replay").get("seconds").asDouble()).isCloseTo(2.5e-3, within(1e-12));
        assertMillis(table, 1 + 3 + 1);
        assertMillis(table, 0.5 + 3 + 0.5, "--set", "charm.speed=2");
        Path packed = folder.resolve("run.sts.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
            Files.copy(table, out);
        }
        Files.delete(table);
        assertMillis(packed, 1 + 3 + 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"hello-v3-4pe", "hello-v11-smp-2pe", "pingpong-v11-2pe"})
    void realCharmRunsReplay(String name) throws IOException {
        var pes = ReferenceTable.rows("traces/projections/" + name + "/expected/pes.tsv");
        double span = pes.stream()
                        .mapToDouble(pe -> Double.parseDouble(pe.get("end_us")))
                        .max()
                        .orElseThrow()
                - pes.stream()
                        .mapToDouble(pe -> Double.parseDouble(pe.get("begin_us")))
                        .min()
                        .orElseThrow();
        Path run = shared("traces/projections/" + name);
        assertThat(json("predict", run, "--replay").get("seconds").asDouble() * 1e6)
                .isCloseTo(span, withinPercentage(5));
        assertThat(json(predict(run, "--set", "network.all.latency=5 ms"))
                                .get("seconds")
                                .asDouble()
                        * 1e6)
                .isGreaterThan(span + 10_000);
    }
}
