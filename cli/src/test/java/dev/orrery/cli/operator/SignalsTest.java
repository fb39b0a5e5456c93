package dev.orrery.cli.operator;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.orrery.cli.Main;
import dev.orrery.cli.Orrery;
import dev.orrery.kit.hosting.Host;
import dev.orrery.kit.hosting.Peers;
import dev.orrery.proto.simulator.v1.SimulatorServiceGrpc;
import dev.orrery.proto.simulator.v1.StartSimulationRequest;
import dev.orrery.proto.tracing.v1.EventKind;
import dev.orrery.proto.tracing.v1.RecordTraceRequest;
import dev.orrery.proto.tracing.v1.RecordTraceResponse;
import dev.orrery.proto.tracing.v1.TraceEvent;
import dev.orrery.proto.tracing.v1.TracingServiceGrpc;
import dev.orrery.testkit.ServiceProcess;
import io.grpc.stub.StreamObserver;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Servers that are told to stop, or that freeze. */
@Timeout(300)
@Tag("outside")
class SignalsTest {
    @TempDir
    Path folder;

    @Test
    void aRecordingThatSigtermCutsOffKeepsEveryEvent() throws Exception {
        Path data = folder.resolve("data");
        try (ServiceProcess server = new ServiceProcess(
                        Main.class, folder.resolve("log"), "serve", "tracing", "--listen", ":0", "--data", data);
                Host client = new Host(List.of(), null, new Peers(List.of(server.address)))) {
            StreamObserver<RecordTraceRequest> stream = TracingServiceGrpc.newStub(client.channel("tracing"))
                    .recordTrace(new Ending<RecordTraceResponse>());
            RecordTraceRequest.Builder request = RecordTraceRequest.newBuilder();
            request.getOptionsBuilder().getStoreBuilder().setName("run");
            for (int event = 0; event < 200_000; event++) {
                request.addEvents(TraceEvent.newBuilder()
                        .setKind(event % 2 == 0 ? EventKind.EVENT_KIND_BEGIN_IDLE : EventKind.EVENT_KIND_END_IDLE)
                        .setTimePicos(1000L * event));
                if (request.getEventsCount() == 1000) {
                    stream.onNext(request.build());
                    request.clear();
                }
            }
            server.await(() -> Pages.metricsOf(server).contains("orrery_tracing_events_total 200000"));
            server.signal("TERM");
            server.awaitEnd();
        }
        assertThat(json("trace", "list", "--data", data)
                        .at("/traces/0/event_count")
                        .asInt())
                .isEqualTo(200_000);
    }

    @Test
    void aFrozenServiceIsNamedByItsClientsAndByTheServicesThatCallIt() throws Exception {
        try (ServiceProcess graph = new ServiceProcess(
                        Main.class,
                        folder.resolve("graph.log"),
                        "serve",
                        "graph",
                        "--listen",
                        ":0",
                        "--data",
                        folder.resolve("data"));
                ServiceProcess simulator = new ServiceProcess(
                        Main.class,
                        folder.resolve("simulator.log"),
                        "serve",
                        "simulator",
                        "translator",
                        "gpu",
                        "--listen",
                        ":0",
                        "--data",
                        folder.resolve("data"),
                        "--server",
                        "graph=" + graph.address);
                Host client = new Host(List.of(), null, new Peers(List.of(simulator.address)))) {
            json("graph", "put", project("examples/transformer.hlo"), "--name", "w", "--server", graph.address);
            // The simulator now has a connection, where the next command must make one.
            json(
                    "predict",
                    "w",
                    "--machine",
                    "dgx-h100",
                    "--server",
                    simulator.address,
                    "--server",
                    "graph=" + graph.address);
            graph.signal("STOP");
            CompletableFuture<Orrery> direct =
                    CompletableFuture.supplyAsync(() -> run("graph", "list", "--server", graph.address));
            var start = StartSimulationRequest.newBuilder();
            start.getSimulationBuilder().setWorkload("w").getMachineBuilder().setPreset("dgx-h100");
            String operation = SimulatorServiceGrpc.newBlockingStub(client.channel("simulator"))
                    .startSimulation(start.build())
                    .getName();
            for (Orrery failed :
                    List.of(run("operation", "wait", operation, "--server", simulator.address), direct.join())) {
                assertThat(failed.status()).isEqualTo(1);
                assertThat(failed.err())
                        .contains("The graph service at " + graph.address + " does not answer. It is frozen");
            }
        }
    }
}
