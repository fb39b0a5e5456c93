package dev.orrery.kit.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.orrery.model.problem.Problem;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a stand-in for S3, which can do what SeaweedFS cannot: limit a key to a prefix, and fail on cue. */
class S3BlobsTest {
    private static final String TEXT = "0123456789".repeat(1000);

    @TempDir
    Path folder;

    private HttpServer s3;
    private volatile String token = "first";
    private volatile boolean readOnly;
    private volatile byte[] object = new byte[0];
    private final AtomicInteger outages = new AtomicInteger();

    @BeforeEach
    void start() throws IOException {
        s3 = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        s3.createContext("/", this::answer);
        s3.start();
    }

    @AfterEach
    void stop() {
        s3.stop(0);
    }

    @Test
    void aTemporaryKeyForOnePrefixStoresThroughAnOutageAndReadsThroughCuts() throws IOException {
        try (Blobs blobs = open("team", variables())) {
            outages.set(4);
            blobs.put("a", Files.writeString(folder.resolve("a"), TEXT));
            assertThat(blobs.open("a").orElseThrow()).hasContent(TEXT);
            assertThat(blobs.open("absent"))
                    .as("denied to a key that lists one prefix")
                    .isEmpty();
        }
    }

    @Test
    void whatIsRefusedIsNamed() throws IOException {
        assertThatThrownBy(() -> open("others", variables()))
                .hasMessageContaining("s3:ListBucket for bucket/others/graph/");
        try (Blobs blobs = open("team", variables())) {
            Path file = Files.writeString(folder.resolve("a"), TEXT);
            readOnly = true;
            assertThatThrownBy(() -> blobs.put("a", file))
                    .isInstanceOfSatisfying(
                            Problem.class, problem -> assertThat(problem.kind()).isEqualTo(Problem.Kind.FORBIDDEN))
                    .hasMessageContaining("s3:PutObject")
                    .hasMessageNotContaining("try again");
            token = "second";
            assertThatThrownBy(blobs::survey).hasMessageContainingAll("ExpiredToken", "renew");
        }
    }

    @Test
    void renewedCredentialsAreReadFromTheirFile() throws IOException {
        String profile = "[default]\naws_access_key_id = id\naws_secret_access_key = secret\naws_session_token = ";
        Path file = Files.writeString(folder.resolve("credentials"), profile + token);
        try (Blobs blobs = open("team", Map.of("AWS_SHARED_CREDENTIALS_FILE", file.toString()))) {
            token = "second";
            Files.setLastModifiedTime(
                    Files.writeString(file, profile + token),
                    FileTime.from(Instant.now().plusSeconds(60)));
            // The SDK looks at the file once a second.
            assertThat(Retries.of(Duration.ofMinutes(1), refused -> true, () -> ((S3Blobs) blobs).survey()))
                    .isEmpty();
        }
    }

    private Map<String, String> variables() {
        return Map.of("AWS_ACCESS_KEY_ID", "id", "AWS_SECRET_ACCESS_KEY", "secret", "AWS_SESSION_TOKEN", token);
    }

    private Blobs open(String prefix, Map<String, String> variables) {
        String address = "http://127.0.0.1:" + s3.getAddress().getPort() + "/bucket/" + prefix;
        return new S3Blobs(address, "us-east-1", S3Keys.of(variables, variables::get), "graph");
    }

    private void answer(HttpExchange exchange) throws IOException {
        byte[] sent = exchange.getRequestBody().readAllBytes();
        String target = exchange.getRequestURI().getPath() + "?"
                + exchange.getRequestURI().getQuery();
        boolean writes = exchange.getRequestMethod().equals("PUT");
        if (!token.equals(exchange.getRequestHeaders().getFirst("X-Amz-Security-Token"))) {
            reply(exchange, 400, "<Error><Code>ExpiredToken</Code></Error>");
        } else if (!target.matches(".*(/bucket/|prefix=)team/.*")
                || (writes && readOnly)
                || target.endsWith("/absent?null")) {
            reply(exchange, 403, "<Error><Code>AccessDenied</Code></Error>");
        } else if (outages.getAndDecrement() > 0) {
            reply(exchange, 503, "<Error><Code>ServiceUnavailable</Code></Error>");
        } else if (writes) {
            // Over plain HTTP the SDK signs the body chunk by chunk.
            object = new String(sent, StandardCharsets.UTF_8)
                    .replaceAll("\\p{XDigit}+;chunk-signature=\\w+|\r\n", "")
                    .getBytes(StandardCharsets.UTF_8);
            reply(exchange, 200, "");
        } else if (target.contains("prefix=")) {
            reply(exchange, 200, "<ListBucketResult/>");
        } else {
            String range = exchange.getRequestHeaders().getFirst("Range");
            int from = range == null ? 0 : Integer.parseInt(range.replaceAll("\\D", ""));
            exchange.sendResponseHeaders(from == 0 ? 200 : 206, object.length - from);
            // Every download is cut after 3,000 bytes.
            exchange.getResponseBody().write(object, from, Math.min(3000, object.length - from));
            exchange.getResponseBody().flush();
            exchange.getResponseBody().close();
        }
    }

    private static void reply(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, body.isEmpty() ? -1 : body.length());
            exchange.getResponseBody().write(body.getBytes(StandardCharsets.UTF_8));
        }
    }
}
