package dev.orrery.kit.hosting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.kit.call.Calls;
import dev.orrery.kit.transfer.ChunkReader;
import dev.orrery.kit.transfer.ChunkWriter;
import dev.orrery.kit.transfer.Upload;
import dev.orrery.kit.transfer.Uploader;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.graph.v1.DownloadWorkloadRequest;
import dev.orrery.proto.graph.v1.DownloadWorkloadResponse;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import dev.orrery.proto.graph.v1.UploadWorkloadRequest;
import dev.orrery.proto.graph.v1.UploadWorkloadResponse;
import io.grpc.BindableService;
import io.grpc.Channel;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.reflection.v1.ServerReflectionResponse;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NetworkServerTest {
    private static final Address ANY_PORT = new Address("127.0.0.1", 0);

    private final NetworkServer server = new NetworkServer(Host.temporary(new Echo()), NetworkServer.Door.local());
    private final Peers peers = new Peers(List.of("127.0.0.1:" + server.port()));
    private final Channel channel = peers.channel("graph").orElseThrow();

    /** Sends back the last file that it was sent. */
    private static final class Echo extends GraphServiceGrpc.GraphServiceImplBase implements Service {
        private ServiceContext context;
        private volatile byte[] kept;

        @Override
        public String name() {
            return "graph";
        }

        @Override
        public List<BindableService> start(ServiceContext given) {
            context = given;
            return List.of(this);
        }

        @Override
        public StreamObserver<UploadWorkloadRequest> uploadWorkload(StreamObserver<UploadWorkloadResponse> responses) {
            return new Upload<>(UploadWorkloadRequest.getDefaultInstance(), responses, (request, received) -> {
                if (received.files().isEmpty()) {
                    throw Problem.badInput("NO_FILES", "€".repeat(50_000));
                }
                kept = received.files().get(0).head(Integer.MAX_VALUE);
                context.count("echoes", 1);
                return UploadWorkloadResponse.getDefaultInstance();
            });
        }

        @Override
        public void downloadWorkload(
                DownloadWorkloadRequest request, StreamObserver<DownloadWorkloadResponse> responses) {
            Calls.stream(responses, send -> {
                try (OutputStream out = new ChunkWriter(
                        "f",
                        chunk -> send.accept(DownloadWorkloadResponse.newBuilder()
                                .setChunk(chunk)
                                .build()))) {
                    out.write(kept);
                }
            });
        }
    }

    @AfterEach
    void stop() {
        peers.close();
        server.close();
    }

    private void upload(Calls.Producer<UploadWorkloadRequest> requests) {
        Uploader.<UploadWorkloadRequest, UploadWorkloadResponse>call(
                GraphServiceGrpc.newStub(channel)::uploadWorkload, requests);
    }

    @Test
    void aFileOverTheMessageLimitTravelsBothWaysAndIsCounted() throws IOException {
        byte[] content = new byte[(9 << 20) + 1];
        new Random(1).nextBytes(content);
        upload(send -> {
            try (OutputStream out = new ChunkWriter(
                    "f",
                    chunk -> send.accept(
                            UploadWorkloadRequest.newBuilder().setChunk(chunk).build()))) {
                out.write(content);
            }
        });
        var responses = GraphServiceGrpc.newBlockingStub(channel)
                .downloadWorkload(DownloadWorkloadRequest.getDefaultInstance());
        assertThat(Arrays.mismatch(
                        ChunkReader.open(responses, DownloadWorkloadResponse::getChunk)
                                .readAllBytes(),
                        content))
                .isEqualTo(-1);

        URI metrics = URI.create("http://127.0.0.1:" + server.metricsPort() + "/metrics");
        try (InputStream page = metrics.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
            assertThat(new String(page.readAllBytes(), StandardCharsets.UTF_8))
                    .contains("orrery_graph_echoes_total 1", "method=\"UploadWorkload\"");
        }
    }

    @Test
    void aProblemArrivesHoweverLongItIs() {
        assertThatThrownBy(() -> upload(send -> {}))
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.reason()).isEqualTo("NO_FILES"));
    }

    @Test
    void healthAndReflectionKnowTheService() {
        assertThat(HealthGrpc.newBlockingStub(channel)
                        .check(HealthCheckRequest.newBuilder()
                                .setService(GraphServiceGrpc.SERVICE_NAME)
                                .build())
                        .getStatus())
                .isEqualTo(HealthCheckResponse.ServingStatus.SERVING);
        ServerReflectionResponse listed = Uploader.<ServerReflectionRequest, ServerReflectionResponse>call(
                ServerReflectionGrpc.newStub(channel)::serverReflectionInfo,
                send -> send.accept(
                        ServerReflectionRequest.newBuilder().setListServices("").build()));
        assertThat(listed.getListServicesResponse().getServiceList())
                .extracting(service -> service.getName())
                .contains(GraphServiceGrpc.SERVICE_NAME, "google.longrunning.Operations");
    }

    @Test
    void aTakenPortIsReportedWithItsFlag() {
        try (Host second = Host.temporary(new Echo())) {
            assertThatThrownBy(() -> new NetworkServer(
                            second,
                            new NetworkServer.Door(
                                    new Address("127.0.0.1", server.port()),
                                    ANY_PORT,
                                    null,
                                    io.grpc.InsecureServerCredentials.create(),
                                    null,
                                    line -> {})))
                    .hasMessageContaining("--listen");
        }
    }
}
