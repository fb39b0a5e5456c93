package dev.orrery.cli.study;

import static dev.orrery.cli.Orrery.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.orrery.cli.Main;
import dev.orrery.testkit.Daemon;
import dev.orrery.testkit.Programs;
import dev.orrery.testkit.ServiceProcess;
import dev.orrery.testkit.TemporalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes, killed as by {@code kill -9}. */
@Tag("outside")
class RecoveryTest {
    private static final int BUDGET = 300;

    @TempDir
    Path folder;

    private final List<AutoCloseable> running = new ArrayList<>();

    @AfterEach
    void stopAll() throws Exception {
        for (AutoCloseable each : running) {
            each.close();
        }
    }

    private <T extends AutoCloseable> T keep(T started) {
        running.add(0, started);
        return started;
    }

    private ServiceProcess start(Object... args) throws Exception {
        return keep(new ServiceProcess(Main.class, folder.resolve(running.size() + ".log"), args));
    }

    private Path studyFile() throws IOException {
        return Files.writeString(
                folder.resolve("study.yaml"),
                "{evaluator: mine, objectives: y, parameters: {x: {from: -50, to: 50}}, strategy: genetic, stop: {evaluations: "
                        + BUDGET + "}}");
    }

    /** Every evaluation in order, without who ran it. */
    private List<String> evaluations(Object... command) throws IOException {
        Path csv = folder.resolve("out.csv");
        json(Programs.words("study", List.of(command), "--csv", csv).toArray());
        return Files.readAllLines(csv).stream()
                .map(line -> line.substring(0, line.lastIndexOf(',')))
                .toList();
    }

    private List<String> undisturbed() throws IOException {
        List<String> all = evaluations(
                "run", studyFile(), keep(new TestEvaluator(0)).as("mine"), "--data", folder.resolve("calm"));
        assertThat(all).hasSize(BUDGET + 1);
        return all;
    }

    private static long tasksOf(JsonNode result, String device) {
        return result.get("devices")
                .valueStream()
                .filter(each -> each.get("device").asText().contains(device))
                .mapToLong(each -> each.get("task_count").asLong())
                .sum();
    }

    @Test
    void aLocalStudyResumesFromItsJournal() throws Exception {
        TestEvaluator evaluator = keep(new TestEvaluator(1));
        evaluator.allowed = 100;
        List<Object> where = List.of(evaluator.as("mine"), "--data=" + folder.resolve("data"));
        Daemon first = keep(new Daemon(
                folder.resolve("run.log"),
                Map.of(),
                Programs.java(Main.class),
                "study",
                "run",
                studyFile(),
                "--name",
                "s",
                "--workers",
                1,
                where));
        first.await(() -> evaluator.calls.get() > 100
                && json("study", "show", "s", where.get(1))
                                .get("evaluation_count")
                                .asInt()
                        == 100);
        first.close();
        evaluator.allowed = Integer.MAX_VALUE;
        assertThat(evaluations("resume", "s", where.get(0), where.get(1))).isEqualTo(undisturbed());
        assertThat(evaluator.calls).as("only the call in flight is made again").hasValue(BUDGET + 1);
    }

    @Test
    void aStudyAndACampaignOutliveAWorkerAndThenTheService() throws Exception {
        String temporal = "--temporal=" + keep(new TemporalServer(folder)).address;
        String address = "127.0.0.1:" + Programs.freePort();
        String server = "--server=" + address;
        Object[] serve = {"serve", "--listen", address, "--data", folder.resolve("data"), "--quiet", temporal};
        TestEvaluator doomed = keep(new TestEvaluator(1));
        doomed.allowed = 60;
        ServiceProcess service = start(serve);
        ServiceProcess worker = start("worker", temporal, server, "--name=first", "--devices=1", doomed.as("mine"));

        // The campaign's matrices are files, which workers must fetch.
        Random random = new Random(1);
        Path matrix = Files.write(
                folder.resolve("a.csv"),
                IntStream.range(0, 128)
                        .mapToObj(row ->
                                random.doubles(128).mapToObj(Double::toString).collect(Collectors.joining(",")))
                        .toList());
        List<Object> campaign =
                List.of("gpu", "campaign", "--a", matrix, "--b", matrix, "--sample", 8000, "--set", "workers=4");
        Object[] served = Programs.words(campaign, server, "--request-id", "c").toArray();
        String studying = json("study", "run", studyFile(), "--name", "s", server, "--detach")
                .get("name")
                .asText();
        json(Programs.words(List.of(served), "--detach").toArray());
        worker.await(() -> doomed.calls.get() > 60 && faultsDone(server) > 0);
        worker.close();
        long faultsBefore = faultsDone(server);

        TestEvaluator quick = keep(new TestEvaluator(1));
        TestEvaluator slow = keep(new TestEvaluator(300));
        quick.allowed = 60;
        ServiceProcess late =
                start("worker", temporal, server, "--name=late", quick.as("mine.gpu"), slow.as("mine.cpu"));
        late.await(
                () -> json("study", "show", "s", server).get("evaluation_count").asInt() > 70);
        assertThat(faultsDone(server)).isBetween(faultsBefore, 7999L);
        service.close();

        quick.allowed = Integer.MAX_VALUE;
        start(serve);
        start("worker", temporal, server, "--name=last", "--devices=1", "--kernel=scalar");
        json("operation", "wait", studying, server);
        assertThat(evaluations("show", "s", server)).isEqualTo(undisturbed());
        JsonNode study = json("study", "show", "s", server);
        assertThat(tasksOf(study, "")).isEqualTo(BUDGET);
        assertThat(tasksOf(study, "first/mine")).isBetween(40L, 60L);
        assertThat(tasksOf(study, "late/mine.cpu")).isPositive().isLessThan(tasksOf(study, "late/mine.gpu"));

        ObjectNode resumed = (ObjectNode) json("operation", "wait", "gpu/operations/c", server);
        assertThat(json(served)).as("the same request starts nothing new").isEqualTo(resumed);
        assertThat(tasksOf(resumed, "first/core")).isPositive();
        assertThat(tasksOf(resumed, "last/core")).isPositive();
        resumed.putArray("devices");
        assertThat(resumed).isEqualTo(json(campaign.toArray()));

        // A simulated study, whose workers ask the service for what they lack.
        List<Object> layouts = List.of(
                "run",
                "--best-layout",
                "llama3-8b",
                "--machine",
                "dgx-h100",
                "--nodes",
                1,
                "--global-batch",
                8,
                "--evaluations",
                4);
        assertThat(evaluations(Programs.words(layouts, server).toArray()))
                .isEqualTo(evaluations(Programs.words(layouts, "--data", folder.resolve("calm"))
                        .toArray()));
    }

    private static long faultsDone(String server) {
        return json("operation", "list", server)
                .get("operations")
                .valueStream()
                .filter(operation -> operation.get("name").asText().equals("gpu/operations/c")
                        && operation.at("/metadata/stage").asText().equals("injecting faults"))
                .mapToLong(operation -> operation.at("/metadata/done_count").asLong())
                .sum();
    }
}
