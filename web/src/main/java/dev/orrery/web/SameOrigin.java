package dev.orrery.web;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.sun.net.httpserver.Filter;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import dev.orrery.kit.access.OwnPages;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Keeps other sites that a browser has open from calling this one, framing it, or running anything in it. */
final class SameOrigin extends Filter {
    private static final Map<String, String> HEADERS = Map.of(
            // The charts style their own elements.
            "Content-Security-Policy",
            "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:;"
                    + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
            "X-Content-Type-Options",
            "nosniff",
            "Referrer-Policy",
            "same-origin",
            "Cross-Origin-Opener-Policy",
            "same-origin",
            "Cross-Origin-Resource-Policy",
            "same-origin",
            "Cache-Control",
            "no-store");

    private final List<String> hostNames;

    SameOrigin(List<String> hostNames) {
        this.hostNames = List.copyOf(hostNames);
    }

    @Override
    public void doFilter(HttpExchange exchange, Chain chain) throws IOException {
        HEADERS.forEach(exchange.getResponseHeaders()::set);
        Headers given = exchange.getRequestHeaders();
        String host = given.getFirst("Host");
        String origin = given.getFirst("Origin");
        if (host == null || !isOurs(host)) {
            OwnPages.refuse(
                    exchange,
                    "This server does not go by that name. Use its address, or start it with --web-host NAME.");
        } else if (origin != null && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(host)) {
            OwnPages.refuse(exchange, "Pages of another origin may not call this server.");
        } else {
            chain.doFilter(exchange);
        }
    }

    @Override
    public String description() {
        return "No other origin, and no other host name";
    }

    /** Another site can point its own name at this server, but it has no say over a numeric address. */
    private boolean isOurs(String header) {
        String host;
        try {
            host = HostAndPort.fromString(header).getHost();
        } catch (IllegalArgumentException malformed) {
            return false;
        }
        String wildcard = host.replaceFirst("^[^.]+", "*");
        return host.equalsIgnoreCase("localhost")
                || InetAddresses.isInetAddress(host)
                || hostNames.stream().anyMatch(name -> name.equalsIgnoreCase(host) || name.equalsIgnoreCase(wildcard));
    }
}
