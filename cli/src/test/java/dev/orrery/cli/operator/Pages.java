package dev.orrery.cli.operator;

import dev.orrery.testkit.Daemon;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;

/** Fetches from loopback. */
final class Pages {
    private Pages() {}

    static String fetch(String address) throws IOException {
        try (InputStream in = URI.create("http://" + address)
                .toURL()
                .openConnection(Proxy.NO_PROXY)
                .getInputStream()) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    /** From where a server or a worker said that they are. */
    static String metricsOf(Daemon process) throws IOException {
        return fetch(process.log().replaceFirst("(?s).*?with metrics at http://(\\S+).*", "$1"));
    }
}
