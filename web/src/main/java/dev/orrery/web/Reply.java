package dev.orrery.web;

import com.sun.net.httpserver.HttpExchange;
import dev.orrery.model.problem.Limit;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Objects;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IORunnable;

/** One HTTP request and its answer, with a time limit on each read and write. */
final class Reply {
    static final String JSON = "application/json";

    private final HttpExchange exchange;
    private final Stalls stalls;
    private boolean welcome;

    Reply(HttpExchange exchange, Stalls stalls) {
        this.exchange = exchange;
        this.stalls = stalls;
    }

    String path() {
        return String.valueOf(exchange.getRequestURI().getPath());
    }

    String caller() {
        return exchange.getRemoteAddress().getAddress().getHostAddress();
    }

    /** Empty if the request has none. */
    String header(String name) {
        return Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst(name), "");
    }

    /** The media type that a header starts with. */
    String typeIn(String name) {
        return header(name).split("[;,]", 2)[0].strip().toLowerCase(Locale.ROOT);
    }

    void set(String header, String value) {
        exchange.getResponseHeaders().set(header, value);
    }

    /** Says that the caller has shown a token, or needs none. */
    void welcome() {
        welcome = true;
    }

    InputStream body() {
        InputStream in = exchange.getRequestBody();
        return new InputStream() {
            @Override
            public int read() throws IOException {
                return stalls.await(welcome, in::read);
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                return stalls.await(welcome, () -> in.read(bytes, offset, length));
            }
        };
    }

    boolean hasBegun() {
        return exchange.getResponseCode() > 0;
    }

    /** The length is 0 if it is not known. */
    OutputStream begin(int status, String type, long length) throws IOException {
        set("Content-Type", type);
        watched(() -> exchange.sendResponseHeaders(status, length));
        OutputStream out = exchange.getResponseBody();
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                watched(() -> out.write(value));
            }

            @Override
            public void write(byte[] bytes, int offset, int count) throws IOException {
                watched(() -> out.write(bytes, offset, count));
            }

            @Override
            public void flush() throws IOException {
                watched(out::flush);
            }
        };
    }

    void send(int status, String type, byte[] body) throws IOException {
        if (body.length == 0 || exchange.getRequestMethod().equals("HEAD")) {
            begin(status, type, -1);
        } else {
            OutputStream out = begin(status, type, body.length);
            out.write(body);
            out.flush();
        }
    }

    void text(int status, String sentence) throws IOException {
        send(status, "text/plain; charset=utf-8", (sentence + "\n").getBytes(StandardCharsets.UTF_8));
    }

    /** A browser reads no answer until its upload is over, so the rest of a refused one is read and dropped. */
    void skipBody() throws IOException {
        if (welcome) {
            IOUtils.skip(body(), Limit.UPLOAD_BYTES.value());
        }
    }

    void finish() throws IOException {
        watched(exchange::close);
    }

    private void watched(IORunnable transfer) throws IOException {
        stalls.await(welcome, () -> {
            transfer.run();
            return this;
        });
    }
}
