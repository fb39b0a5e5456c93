package dev.orrery.pages;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import com.sun.net.httpserver.Filter;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.orrery.proto.tracing.v1.GetWindowRequest;
import dev.orrery.proto.tracing.v1.Report;
import dev.orrery.proto.tracing.v1.Selection;
import dev.orrery.proto.tracing.v1.Window;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.function.Supplier;

/** Serves one page on loopback, and the windows of the timeline and reports of ranges that it asks for. */
public final class ViewServer implements AutoCloseable {
    private static final int LONGEST_REQUEST = 1 << 16;

    static {
        // The JDK's server writes headers and body apart, and the body would wait 40 ms for a delayed ACK.
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    private final HttpServer server;
    /** With one thread, anyone who sent half a request would stop the page. */
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private final byte[] page;
    private final Function<GetWindowRequest, Window> windows;
    private final Function<Selection, Report> reports;

    /** Port 0 takes a free one. The functions must themselves fix which trace a request reads. */
    public ViewServer(
            int port,
            Filter guard,
            byte[] page,
            Function<GetWindowRequest, Window> windows,
            Function<Selection, Report> reports)
            throws IOException {
        this.page = page.clone();
        this.windows = windows;
        this.reports = reports;
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port), 0);
        server.createContext("/", this::answer).getFilters().add(guard);
        server.setExecutor(threads);
        server.start();
    }

    public String address() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/";
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String route =
                    exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
            if (route.equals("GET /")) {
                send(exchange, 200, "text/html", page);
            } else if (route.equals("POST /window")) {
                GetWindowRequest.Builder request = GetWindowRequest.newBuilder();
                call(exchange, request, () -> windows.apply(request.build()));
            } else if (route.equals("POST /report")) {
                Selection.Builder range = Selection.newBuilder();
                call(exchange, range, () -> reports.apply(range.build()));
            } else {
                send(exchange, 404, "text/plain", "There is nothing here.");
            }
        }
    }

    private static void call(HttpExchange exchange, Message.Builder request, Supplier<Message> answer)
            throws IOException {
        String json;
        try {
            JsonFormat.parser()
                    .merge(
                            new String(exchange.getRequestBody().readNBytes(LONGEST_REQUEST), StandardCharsets.UTF_8),
                            request);
            json = ReportPage.json(answer.get());
        } catch (InvalidProtocolBufferException | RuntimeException e) {
            send(exchange, 400, "text/plain", String.valueOf(e.getMessage()));
            return;
        }
        send(exchange, 200, "application/json", json);
    }

    private static void send(HttpExchange exchange, int status, String type, String body) throws IOException {
        send(exchange, status, type, body.getBytes(StandardCharsets.UTF_8));
    }

    private static void send(HttpExchange exchange, int status, String type, byte[] body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", type + "; charset=utf-8");
        exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }
}
