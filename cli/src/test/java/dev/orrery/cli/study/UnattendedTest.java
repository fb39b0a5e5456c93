package dev.orrery.cli.study;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.project;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.orrery.cli.Main;
import dev.orrery.testkit.Daemon;
import dev.orrery.testkit.Programs;
import dev.orrery.testkit.ServiceProcess;
import dev.orrery.testkit.SharedStorage;
import dev.orrery.testkit.TemporalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two replicas of every service on real PostgreSQL, SeaweedFS and Temporal, and commands that nobody touches. */
@Tag("outside")
class UnattendedTest {
    private static final List<String> REPLICAS = List.of("127.0.0.2", "127.0.0.3");

    private static final List<Object> CAMPAIGN =
            List.of("gpu", "campaign", "--shape", "128x128x128", "--sample", 16_000, "--set", "workers=4");
    private static final int BUDGET = 400;

    @TempDir
    Path folder;

    private final List<AutoCloseable> running = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();
    private final int port = Programs.freePort();
    private final String service = "--server=orrery:" + port;
    private final TestEvaluator evaluator = keep(new TestEvaluator(1));
    private String temporal = "";

    @AfterEach
    void stopAll() throws Exception {
        for (AutoCloseable each : running) {
            each.close();
        }
    }

    @Test
    void studiesAndACampaignEndAsIfNothingHadHappened() throws Exception {
        SharedStorage storage = keep(new SharedStorage(folder));
        temporal = "--temporal=" + keep(new TemporalServer(folder)).address;
        Path hosts = Files.write(
                folder.resolve("hosts"),
                REPLICAS.stream().map(host -> host + " orrery").toList());
        environment.putAll(storage.environment());
        environment.put("JDK_JAVA_OPTIONS", "-Djdk.net.hosts.file=" + hosts);
        List<ServiceProcess> replicas = new ArrayList<>(List.of(replica(0), replica(1)));
        Path searched = Files.writeString(
                folder.resolve("searched.yaml"),
                "{evaluator: mine, objectives: y, parameters: {x: {from: -50, to: 50}}, strategy: genetic, stop: {evaluations: "
                        + BUDGET + "}}");
        Path swept = Files.writeString(
                folder.resolve("swept.yaml"),
                "{workload: w, machine: dgx-h100, parameters: {network.scale_out.rate: {from: 50 Gb/s, to: 400 Gb/s, steps: 8}}}");

        // The evaluator answers only as many points as the test allows, which spreads that study over every mishap.
        evaluator.allowed = 20;
        Daemon search = command(
                "study", "run", searched, "--name", "searched", "--csv", folder.resolve("searched.csv"), service);
        Daemon worker = worker("--devices=1", evaluator.as("mine"));
        worker.await(() -> evaluator.calls.get() > 20);
        Daemon campaign = command(CAMPAIGN, "--json", service);
        campaign.await(() -> faultsDone() > 0);

        storage.stopDatabase();
        evaluator.allow(20);
        Thread.sleep(2000);
        storage.stopS3();
        storage.restartDatabase();
        evaluator.allow(20);
        Thread.sleep(10_000);

        // It has a point in hand, which it hands back as the evaluator keeps silent.
        worker.signal("TERM");
        storage.restartS3();
        worker.awaitEnd();
        worker(evaluator.as("mine"));
        advance(search);

        json("graph", "put", project("examples/transformer.hlo"), "--name", "w", direct());
        String sweep = json("study", "run", swept, "--name", "swept", "--detach", direct())
                .get("name")
                .asText();
        json("graph", "put", project("examples/scripts/symmetric.yaml"), "--name", "w", "--replace", direct());
        for (int i = 0; i < replicas.size(); i++) {
            replicas.get(i).signal("TERM");
            evaluator.allow(10);
            replicas.get(i).awaitEnd();
            replicas.set(i, replica(i));
            advance(search);
        }

        assertThat(campaign.process.isAlive())
                .as("the campaign has met every mishap")
                .isTrue();
        evaluator.allowed = Integer.MAX_VALUE;
        worker("--devices=1");
        assertThat(search.awaitEnd()).as(search.log()).isZero();
        assertThat(campaign.awaitEnd()).as(campaign.log()).isZero();
        String calm = "--data=" + folder.resolve("calm");
        json("study", "run", searched, evaluator.as("mine"), "--csv", folder.resolve("calm.csv"), calm);
        assertThat(points("searched.csv")).hasSize(BUDGET + 1).isEqualTo(points("calm.csv"));

        ObjectNode faults = (ObjectNode) new ObjectMapper()
                .readTree(campaign.log().substring(campaign.log().indexOf("\n{")));
        faults.putArray("devices");
        assertThat(faults).isEqualTo(json(CAMPAIGN.toArray()));

        json("graph", "put", project("examples/transformer.hlo"), "--name", "w", calm);
        assertThat(json("operation", "wait", sweep, direct()).findValues("metrics"))
                .isNotEmpty()
                .isEqualTo(json("study", "run", swept, calm).findValues("metrics"));
        assertThat(operations().findValues("error"))
                .as("none failed and was sent again")
                .isEmpty();
        assertThat(operations()).hasSize(3);
    }

    /** Lets more points through than a hand-over can repeat, and waits until some are in the journal. */
    private void advance(Daemon search) throws IOException, InterruptedException {
        int before = evaluated();
        evaluator.allowed = Math.max(evaluator.allowed, evaluator.calls.get()) + 70;
        search.await(() -> evaluated() > before);
        assertThat(evaluated()).isLessThan(BUDGET);
    }

    private int evaluated() {
        return json("study", "show", "searched", direct())
                .get("evaluation_count")
                .asInt();
    }

    private long faultsDone() {
        return operations()
                .valueStream()
                .filter(operation -> operation.at("/metadata/stage").asText().equals("injecting faults"))
                .mapToLong(operation -> operation.at("/metadata/done_count").asLong())
                .sum();
    }

    private JsonNode operations() {
        return json("operation", "list", direct()).get("operations");
    }

    /** Every evaluation in order, without who ran it. */
    private List<String> points(String csv) throws IOException {
        return Files.readAllLines(folder.resolve(csv)).stream()
                .map(line -> line.substring(0, line.lastIndexOf(',')))
                .toList();
    }

    /** This process cannot look up the name that the replicas share. */
    private String direct() {
        return "--server=" + REPLICAS.get(0) + ":" + port;
    }

    private ServiceProcess replica(int number) throws IOException, InterruptedException {
        return keep(new ServiceProcess(
                environment,
                Main.class,
                log(),
                "serve",
                "--listen",
                REPLICAS.get(number) + ":" + port,
                "--quiet",
                temporal));
    }

    private Daemon worker(Object... devices) throws IOException {
        return command("worker", temporal, service, List.of(devices));
    }

    private Daemon command(Object... args) throws IOException {
        return keep(new Daemon(log(), environment, Programs.java(Main.class), Programs.words(args)));
    }

    private Path log() {
        return folder.resolve(running.size() + ".log");
    }

    private <T extends AutoCloseable> T keep(T started) {
        running.add(0, started);
        return started;
    }
}
