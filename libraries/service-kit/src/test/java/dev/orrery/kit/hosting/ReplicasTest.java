package dev.orrery.kit.hosting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.longrunning.GetOperationRequest;
import com.google.longrunning.Operation;
import com.google.longrunning.OperationsGrpc;
import com.google.longrunning.WaitOperationRequest;
import com.google.protobuf.StringValue;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.operation.OperationRequest;
import dev.orrery.kit.operation.Operations;
import dev.orrery.kit.operation.Work;
import dev.orrery.kit.storage.ResourceName;
import dev.orrery.kit.storage.Storage;
import io.grpc.BindableService;
import io.grpc.Channel;
import io.grpc.InsecureServerCredentials;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Servers that share one store. */
@Timeout(180)
class ReplicasTest {
    private static final Work ENDLESS = progress -> {
        while (true) {
            progress.report("spinning", 0, 0);
            Calls.pause();
        }
    };

    @TempDir
    Path folder;

    /** A service with no API, whose resumed work answers with the state that it was given. */
    private final class Replica implements Service, AutoCloseable {
        final Host host = new Host(List.of(this), Storage.inFolder(folder), new Peers(List.of()));
        final NetworkServer server;
        final Peers client;
        final Channel channel;
        ServiceContext context;

        Replica() {
            server = new NetworkServer(host, NetworkServer.Door.local());
            client = new Peers(List.of("127.0.0.1:" + server.port()));
            channel = client.channel("gpu").orElseThrow();
        }

        @Override
        public String name() {
            return "gpu";
        }

        @Override
        public List<BindableService> start(ServiceContext given) {
            context = given;
            given.resumeOperationsWith(state -> progress -> state.unpack(StringValue.class));
            return List.of();
        }

        Operation await(Operation operation) {
            return OperationsGrpc.newBlockingStub(channel)
                    .waitOperation(WaitOperationRequest.newBuilder()
                            .setName(operation.getName())
                            .build());
        }

        ServingStatus health(String service) {
            return HealthGrpc.newBlockingStub(channel)
                    .check(HealthCheckRequest.newBuilder().setService(service).build())
                    .getStatus();
        }

        String metrics() throws IOException {
            URI page = URI.create("http://127.0.0.1:" + server.metricsPort() + "/metrics");
            try (InputStream in = page.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
                return new String(in.readAllBytes(), StandardCharsets.UTF_8);
            }
        }

        @Override
        public void close() {
            client.close();
            server.close();
        }
    }

    private static OperationRequest request() throws IOException {
        return OperationRequest.of("", StringValue.of(""), "work");
    }

    @Test
    void aStoppingReplicaHandsOverWhatCanBeResumedAndSaysThatTheRestIsLost() throws IOException {
        try (Replica first = new Replica();
                Replica second = new Replica()) {
            Operation resumable =
                    first.context.startOperation(request().resumableFrom(StringValue.of("halfway")), ENDLESS);
            Operation plain = first.context.startOperation(request(), ENDLESS);
            first.host.operations().drain(0);
            assertThat(second.await(resumable)
                            .getResponse()
                            .unpack(StringValue.class)
                            .getValue())
                    .isEqualTo("halfway");
            assertThat(Statuses.problemOf(second.await(plain).getError()).reason())
                    .isEqualTo(Operations.LOST);
            assertThatThrownBy(() -> first.context.startOperation(request(), ENDLESS))
                    .hasMessageContaining("stopping");
        }
    }

    @Test
    void aCallOutlastsARestartOfItsServer() throws Exception {
        NetworkServer before = new NetworkServer(Host.temporary(), NetworkServer.Door.local());
        int port = before.port();
        try (Peers client = new Peers(List.of("127.0.0.1:" + port))) {
            try (before) {
                var unused = HealthGrpc.newBlockingStub(client.channel("gpu").orElseThrow())
                        .check(HealthCheckRequest.getDefaultInstance());
            }
            var call = OperationsGrpc.newFutureStub(client.channel("gpu").orElseThrow())
                    .getOperation(GetOperationRequest.newBuilder()
                            .setName("gpu/operations/none")
                            .build());
            // The first tries find nobody, and only a server that was reached can say that it has no such operation.
            Thread.sleep(3000);
            NetworkServer after = new NetworkServer(
                    Host.temporary(),
                    new NetworkServer.Door(
                            new Address("127.0.0.1", port),
                            new Address("127.0.0.1", 0),
                            null,
                            InsecureServerCredentials.create(),
                            null,
                            line -> {}));
            try (after) {
                assertThatThrownBy(call::get).hasMessageContaining("NOT_FOUND");
            }
        }
    }

    @Test
    void aFailedOperationAndAFullDiskReachMetricsAndHealth() throws IOException {
        try (Replica replica = new Replica()) {
            assertThat(replica.health("")).isEqualTo(ServingStatus.SERVING);
            assertThat(replica.metrics())
                    .contains(
                            "orrery_storage_full{service=\"gpu\"} 0",
                            "orrery_operations_total{service=\"gpu\",status_code=\"UNAVAILABLE\"} 0");
            Operation failed = replica.await(replica.context.startOperation(request(), progress -> {
                replica.context.store().put(new ResourceName("outputs", "a"), false, out -> {
                    throw new IOException("No space left on device");
                });
                return StringValue.of("stored");
            }));
            assertThat(failed.getError().getMessage()).contains("The disk is full");
            assertThat(replica.metrics())
                    .contains(
                            "orrery_storage_full{service=\"gpu\"} 1",
                            "orrery_operations_total{service=\"gpu\",status_code=\"UNAVAILABLE\"} 1");
            while (replica.health("") == ServingStatus.SERVING) {
                Calls.pause();
            }
            assertThat(replica.health("live")).isEqualTo(ServingStatus.SERVING);
        }
    }
}
