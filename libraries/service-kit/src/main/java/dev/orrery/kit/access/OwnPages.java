package dev.orrery.kit.access;

import com.sun.net.httpserver.Filter;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** Shows a page on loopback only to the user who serves it, and to no other site that their browser has open. */
public final class OwnPages extends Filter {
    private final SocketTable sockets;

    public OwnPages(SocketTable sockets) {
        this.sockets = sockets;
    }

    @Override
    public void doFilter(HttpExchange exchange, Chain chain) throws IOException {
        String host = String.valueOf(exchange.getRequestHeaders().getFirst("Host"));
        // Another site's page could reach loopback under that site's own name.
        if (!host.matches("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?")) {
            refuse(
                    exchange,
                    "Open this as http://127.0.0.1:"
                            + exchange.getLocalAddress().getPort() + "/");
        } else if (!sockets.oneUserHolds(exchange.getLocalAddress(), exchange.getRemoteAddress())) {
            refuse(exchange, "This page answers only the user who started it, as " + sockets.folder() + " shows them.");
        } else {
            chain.doFilter(exchange);
        }
    }

    @Override
    public String description() {
        return "Only the user who started it";
    }

    /** Ends an exchange with 403 and a sentence. */
    public static void refuse(HttpExchange exchange, String why) throws IOException {
        try (exchange) {
            byte[] body = (why + "\n").getBytes(StandardCharsets.UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
            exchange.sendResponseHeaders(403, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
