package dev.orrery.cli.web;

import static dev.orrery.cli.web.Door.GRAPH;
import static dev.orrery.cli.web.Door.expect;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import com.google.rpc.ErrorInfo;
import dev.orrery.kit.access.Tokens;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.hosting.Address;
import dev.orrery.kit.hosting.Host;
import dev.orrery.kit.hosting.NetworkServer;
import dev.orrery.kit.hosting.Service;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.kit.transfer.ChunkWriter;
import dev.orrery.kit.transfer.Upload;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.graph.v1.CheckWorkloadRequest;
import dev.orrery.proto.graph.v1.CheckWorkloadResponse;
import dev.orrery.proto.graph.v1.DownloadWorkloadRequest;
import dev.orrery.proto.graph.v1.DownloadWorkloadResponse;
import dev.orrery.proto.graph.v1.GetWorkloadRequest;
import dev.orrery.proto.graph.v1.GetWorkloadResponse;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import dev.orrery.proto.graph.v1.UploadWorkloadRequest;
import dev.orrery.proto.graph.v1.UploadWorkloadResponse;
import io.grpc.BindableService;
import io.grpc.InsecureServerCredentials;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The door's protocol and guards, before a service that only keeps what it is sent. */
@Timeout(120)
class DoorTest {
    private static final String[] READER = {"Authorization", "Bearer only-reads-0123456789"};
    private static final String WRITER = "Bearer also-writes-0123456789";
    private static final String FORM = "multipart/form-data; boundary=cut";

    private final Shelf shelf = new Shelf();
    private final List<String> log = new CopyOnWriteArrayList<>();
    private Door door;

    private static final class Shelf extends GraphServiceGrpc.GraphServiceImplBase implements Service {
        final Map<String, ByteString> files = new LinkedHashMap<>();
        final Semaphore begun = new Semaphore(0);
        final Semaphore stopped = new Semaphore(0);

        @Override
        public String name() {
            return "graph";
        }

        @Override
        public List<BindableService> start(ServiceContext context) {
            return List.of(this);
        }

        @Override
        public void getWorkload(GetWorkloadRequest request, StreamObserver<GetWorkloadResponse> responses) {
            Calls.unary(responses, () -> {
                if (request.getName().isEmpty()) {
                    throw Problem.badInput("NO_NAME", "Name <b>one</b>.").with("key", "name");
                }
                return GetWorkloadResponse.newBuilder()
                        .setDigest(request.getName())
                        .build();
            });
        }

        /** Works until it is told to stop. */
        @Override
        public void checkWorkload(CheckWorkloadRequest request, StreamObserver<CheckWorkloadResponse> responses) {
            Calls.unary(responses, () -> {
                begun.release();
                try {
                    for (Progress wanted = Calls.whileWanted(); ; Calls.pause()) {
                        wanted.report("", 0, 0);
                    }
                } finally {
                    stopped.release();
                }
            });
        }

        @Override
        public StreamObserver<UploadWorkloadRequest> uploadWorkload(StreamObserver<UploadWorkloadResponse> responses) {
            return new Upload<>(UploadWorkloadRequest.getDefaultInstance(), responses, (request, received) -> {
                for (InputFile file : received.files()) {
                    files.put(file.name(), ByteString.copyFrom(file.head(Integer.MAX_VALUE)));
                }
                UploadWorkloadResponse.Builder response = UploadWorkloadResponse.newBuilder();
                response.getWorkloadBuilder().setName(request.getOptions().getName());
                return response.build();
            });
        }

        @Override
        public void downloadWorkload(
                DownloadWorkloadRequest request, StreamObserver<DownloadWorkloadResponse> responses) {
            Calls.stream(responses, send -> {
                send.accept(DownloadWorkloadResponse.newBuilder()
                        .addWarnings("5 µs lost")
                        .build());
                for (var file : files.entrySet()) {
                    try (OutputStream out = ChunkWriter.files(DownloadWorkloadResponse.getDefaultInstance(), send)
                            .create(file.getKey())) {
                        file.getValue().writeTo(out);
                    }
                }
                if (request.getName().equals("broken")) {
                    throw new NoClassDefFoundError("Missing");
                }
            });
        }
    }

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        Path tokens = Files.writeString(
                folder.resolve("tokens"), "read only-reads-0123456789\nwrite also-writes-0123456789\n");
        Address any = new Address("127.0.0.1", 0);
        door = new Door(new NetworkServer(
                Host.temporary(shelf),
                new NetworkServer.Door(
                        null, any, null, InsecureServerCredentials.create(), new Tokens(tokens), log::add)));
    }

    @AfterEach
    void close() {
        door.close();
    }

    @Test
    void aUnaryCallIsJsonAndIsLoggedUnderItsId() throws Exception {
        var response = door.post(
                GRAPH + "GetWorkload", "{\"name\": \"größe\"}", "Authorization", WRITER, "X-Request-Id", "mine-1");
        assertThat(expect(200, response).get("digest").asText()).isEqualTo("größe");
        assertThat(response.headers().firstValue("X-Request-Id")).hasValue("mine-1");
        assertThat(log).singleElement().asString().contains("mine-1", "GetWorkload", "OK");
    }

    @Test
    void anErrorHasItsCodeSentenceAndDetails() throws Exception {
        var response = door.post(GRAPH + "GetWorkload", "{}", READER);
        JsonNode error = expect(400, response);
        assertThat(response.headers().firstValue("Content-Type")).hasValue("application/json");
        assertThat(error.get("code").asText()).isEqualTo("invalid_argument");
        assertThat(error.get("message").asText()).isEqualTo("Name <b>one</b>.");
        assertThat(error.at("/details/0/debug/metadata/key").asText()).isEqualTo("name");
        assertThat(ErrorInfo.parseFrom(Base64.getDecoder()
                                .decode(error.at("/details/0/value").asText()))
                        .getReason())
                .isEqualTo("NO_NAME");
    }

    @Test
    void badRequestsAreRefusedWithTheirCause() throws Exception {
        String get = GRAPH + "GetWorkload";
        assertThat(messageOf(400, door.post(get, "{\"nmae\": 1}", READER))).contains("nmae");
        assertThat(messageOf(400, door.post(get, "{\"name", READER))).contains("not a GetWorkloadRequest");
        assertThat(messageOf(400, door.post(get, "[".repeat(100_000), READER))).contains("not a GetWorkloadRequest");
        assertThat(messageOf(400, door.post(get, "{}", "Authorization", WRITER, "Content-Type", "text/plain")))
                .contains("Content-Type");
        assertThat(messageOf(400, door.post(get, "{}", "Connect-Timeout-Ms", "soon")))
                .contains("milliseconds");
        assertThat(messageOf(501, door.post(GRAPH + "Fly", "{}", READER))).contains("no such RPC");
        assertThat(messageOf(501, door.post("grpc.reflection.v1.ServerReflection/ServerReflectionInfo", "{}")))
                .contains("two-way");
        for (int size : new int[] {4 << 20, 9 << 20}) {
            assertThat(messageOf(429, door.post(get, Map.of("name", "x".repeat(size)), READER)))
                    .contains("4 MiB");
        }
        assertThat(messageOf(
                        400,
                        upload("--cut\r\nContent-Disposition: form-data; name=f; filename=f\r\n\r\nhalf"
                                .getBytes(UTF_8))))
                .contains("cut short");
        for (String boundary : List.of("", "; boundary=sub", "; boundary=longer")) {
            String nested = "--cut\r\nContent-Disposition: form-data; name=f\r\nContent-Type: multipart/mixed"
                    + boundary + "\r\n\r\n--cut--\r\n";
            assertThat(messageOf(400, upload(nested.getBytes(UTF_8)))).contains("nested form");
        }
        assertThat(shelf.files).isEmpty();
    }

    @Test
    void tokensAndRightsAreGrpcs() throws Exception {
        assertThat(expect(401, door.post(GRAPH + "GetWorkload", "{}"))
                        .get("code")
                        .asText())
                .isEqualTo("unauthenticated");
        assertThat(messageOf(
                        403,
                        door.post(
                                GRAPH + "UploadWorkload",
                                form(Map.of("f", noise(3 << 20))),
                                READER[0],
                                READER[1],
                                "Content-Type",
                                FORM)))
                .contains("read-only");
        assertThat(shelf.files).isEmpty();
    }

    @Test
    void aDeadlineOrACancellationStopsTheWork() throws Exception {
        var late = door.client.sendAsync(
                door.request(GRAPH + "CheckWorkload", "{}", "Authorization", WRITER, "Connect-Timeout-Ms", "300"),
                HttpResponse.BodyHandlers.ofByteArray());
        assertThat(late.get().statusCode()).isIn(504, 499);

        shelf.begun.drainPermits();
        var endless = door.client.sendAsync(
                door.request(GRAPH + "CheckWorkload", "{}", "Authorization", WRITER, "X-Request-Id", "one"),
                HttpResponse.BodyHandlers.ofByteArray());
        shelf.begun.acquire();
        cancel("one", READER[1]);
        assertThat(door.call(GRAPH + "GetWorkload", "{\"name\": \"w\"}", READER).has("digest"))
                .isTrue();
        assertThat(endless).as("another token cancels nothing").isNotDone();
        shelf.stopped.drainPermits();
        cancel("one", WRITER);
        assertThat(expect(499, endless.get()).get("code").asText()).isEqualTo("canceled");
        assertThat(shelf.stopped.tryAcquire(60, TimeUnit.SECONDS)).isTrue();
    }

    @Test
    void filesOfAnySizeTravelBothWays() throws Exception {
        ByteString large = noise((9 << 20) + 1);
        assertThat(expect(200, upload(form(Map.of("run/größe 0.log", large))))
                        .at("/workload/name")
                        .asText())
                .isEqualTo("kept");
        var one = download("w", "application/octet-stream");
        assertThat(ByteString.copyFrom(one.body())).isEqualTo(large);
        assertThat(URLDecoder.decode(
                        one.headers().firstValue("Content-Disposition").orElseThrow(), UTF_8))
                .endsWith("run/größe 0.log");
        assertThat(URLDecoder.decode(one.headers().firstValue("Orrery-Response").orElseThrow(), UTF_8))
                .contains("5 µs lost");
        assertThat(messageOf(429, download("w", "application/json"))).contains("application/octet-stream");

        expect(200, upload(form(Map.of("empty", ByteString.EMPTY, "small", noise(10)))));
        Map<String, ByteString> unzipped = new LinkedHashMap<>();
        try (var zip = new ZipInputStream(new ByteArrayInputStream(
                download("w", "application/octet-stream").body()))) {
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
                unzipped.put(entry.getName(), ByteString.copyFrom(zip.readAllBytes()));
            }
        }
        assertThat(unzipped).isEqualTo(Map.of("run/größe 0.log", large, "empty", ByteString.EMPTY, "small", noise(10)));
    }

    @Test
    void aStreamThatFailsEvenByAnErrorSaysSoAndGivesNoHalfFile() throws Exception {
        shelf.files.put("f", ByteString.copyFromUtf8("abc"));
        assertThat(messageOf(500, download("broken", "application/octet-stream")))
                .contains("NoClassDefFoundError");
        List<String> lines =
                new String(download("broken", "*/*").body(), UTF_8).lines().toList();
        assertThat(lines).hasSize(3);
        assertThat(Door.JSON.readTree(lines.get(1)).at("/chunk/data").asText()).isEqualTo("YWJj");
        assertThat(Door.JSON.readTree(lines.get(2)).at("/error/code").asText()).isEqualTo("internal");
    }

    @Test
    void otherOriginsAndHostNamesAreRefused() throws Exception {
        String own = door.url.replaceFirst("/$", "");
        String get = GRAPH + "GetWorkload";
        expect(200, door.post(get, "{\"name\": \"w\"}", "Authorization", WRITER, "Origin", own));
        for (String origin : List.of("http://other.example", "http://127.0.0.1:1", "null", own + ".example")) {
            assertThat(door.post(get, "{\"name\": \"w\"}", "Authorization", WRITER, "Origin", origin)
                            .statusCode())
                    .as(origin)
                    .isEqualTo(403);
        }
        assertThat(fetchAs("localhost"))
                .contains("200 OK", "default-src 'none'; script-src 'self';", "frame-ancestors 'none'", "nosniff")
                .doesNotContainIgnoringCase("Access-Control-Allow");
        for (String host : List.of("other.example", "localhost.other.example", "[", "")) {
            assertThat(fetchAs(host)).as(host).contains("403").doesNotContain("<html");
        }
    }

    private String fetchAs(String host) throws IOException {
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(door.url).getPort())) {
            socket.getOutputStream().write(("GET / HTTP/1.0\r\nHost: " + host + "\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private void cancel(String id, String token) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(door.url + "calls/" + id))
                .header("Authorization", token)
                .DELETE()
                .build();
        assertThat(door.client
                        .send(request, HttpResponse.BodyHandlers.discarding())
                        .statusCode())
                .isEqualTo(204);
    }

    private HttpResponse<byte[]> upload(byte[] form) throws IOException, InterruptedException {
        return door.post(GRAPH + "UploadWorkload", form, "Authorization", WRITER, "Content-Type", FORM);
    }

    private HttpResponse<byte[]> download(String name, String type) throws IOException, InterruptedException {
        return door.post(GRAPH + "DownloadWorkload", Map.of("name", name), "Authorization", WRITER, "Accept", type);
    }

    private static byte[] form(Map<String, ByteString> files) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        String part = "--cut\r\nContent-Disposition: form-data; name=\"request\"";
        out.write((part + "\r\n\r\n{\"options\": {\"name\": \"kept\"}}\r\n").getBytes(UTF_8));
        for (var file : files.entrySet()) {
            out.write((part + "; filename=\"" + file.getKey() + "\"\r\n\r\n").getBytes(UTF_8));
            file.getValue().writeTo(out);
            out.write("\r\n".getBytes(UTF_8));
        }
        out.write("--cut--\r\n".getBytes(UTF_8));
        return out.toByteArray();
    }

    private static ByteString noise(int size) {
        byte[] bytes = new byte[size];
        new Random(1).nextBytes(bytes);
        return ByteString.copyFrom(bytes);
    }

    private static String messageOf(int status, HttpResponse<byte[]> response) throws IOException {
        return expect(status, response).get("message").asText();
    }
}
