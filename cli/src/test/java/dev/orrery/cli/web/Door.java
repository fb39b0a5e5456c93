package dev.orrery.cli.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.orrery.cli.shell.Services;
import dev.orrery.kit.hosting.Host;
import dev.orrery.kit.hosting.NetworkServer;
import dev.orrery.kit.hosting.Peers;
import dev.orrery.kit.hosting.WebPort;
import dev.orrery.kit.storage.Storage;
import dev.orrery.web.WebDoor;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A server in this process with its web door open, and an HTTP client of it. */
final class Door implements AutoCloseable {
    static final ObjectMapper JSON = new ObjectMapper();
    static final String GRAPH = "orrery.graph.v1.GraphService/";
    static final String SIMULATOR = "orrery.simulator.v1.SimulatorService/";
    static final String STUDIES = "orrery.simulator.v1.StudyService/";
    static final String TRACING = "orrery.tracing.v1.TracingService/";
    static final String GPU = "orrery.gpu.v1.GpuService/";
    static final String OPERATIONS = "google.longrunning.Operations/";

    final NetworkServer server;
    final String url;
    final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    Door(NetworkServer server) {
        this.server = server;
        url = server.open(WebDoor::new, WebPort.local()).url();
    }

    static Door toAllServices(Path data) {
        return new Door(new NetworkServer(
                new Host(Services.all(), Storage.inFolder(data), new Peers(List.of())), NetworkServer.Door.local()));
    }

    /** Where its gRPC is. */
    String address() {
        return "127.0.0.1:" + server.port();
    }

    static Map<String, Object> file(Path path) throws IOException {
        return Map.of("name", path.getFileName().toString(), "data", Files.readAllBytes(path));
    }

    /** The body is JSON as text, or whatever Jackson can write. Headers are names and values in turn. */
    HttpRequest request(String method, Object body, String... headers) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + method))
                .header("Content-Type", "application/json")
                .POST(
                        body instanceof byte[] bytes
                                ? HttpRequest.BodyPublishers.ofByteArray(bytes)
                                : HttpRequest.BodyPublishers.ofString(
                                        body instanceof String text ? text : JSON.writeValueAsString(body)));
        for (int i = 0; i < headers.length; i += 2) {
            request.setHeader(headers[i], headers[i + 1]);
        }
        return request.build();
    }

    HttpResponse<byte[]> post(String method, Object body, String... headers) throws IOException, InterruptedException {
        return client.send(request(method, body, headers), HttpResponse.BodyHandlers.ofByteArray());
    }

    JsonNode call(String method, Object body, String... headers) throws IOException, InterruptedException {
        return expect(200, post(method, body, headers));
    }

    JsonNode await(JsonNode operation) throws IOException, InterruptedException {
        JsonNode latest = operation;
        while (!latest.get("done").asBoolean()) {
            latest = call(OPERATIONS + "WaitOperation", Map.of("name", latest.get("name")));
        }
        return latest;
    }

    static JsonNode expect(int status, HttpResponse<byte[]> response) throws IOException {
        assertThat(response.statusCode())
                .as(new String(response.body(), StandardCharsets.UTF_8))
                .isEqualTo(status);
        return JSON.readTree(response.body());
    }

    @Override
    public void close() {
        server.close();
    }
}
