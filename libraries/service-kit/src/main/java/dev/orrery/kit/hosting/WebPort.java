package dev.orrery.kit.hosting;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where and how to take HTTP.
 *
 * @param flag the flag that gave the address, for errors
 * @param ownUserOnly whether only the user who started this process is answered
 * @param hostNames those by which browsers may ask, beside {@code localhost} and numeric addresses
 */
public record WebPort(
        Address address, String flag, @Nullable HttpsConfigurator tls, boolean ownUserOnly, List<String> hostNames) {
    /** Any free port on loopback, for this user alone. */
    public static WebPort local() {
        return new WebPort(new Address("127.0.0.1", 0), "--listen", null, true, List.of());
    }

    /** The JDK reads these once, when the process makes its first HTTP server. */
    static void tuneServers() {
        // It writes headers and body apart, and the body would wait 40 ms for a delayed ACK.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        // Each request under way holds a thread.
        System.setProperty("jdk.httpserver.maxConnections", "2048");
    }

    /** A server that is bound, and not yet started. */
    public HttpServer bind() {
        tuneServers();
        try {
            if (tls == null) {
                return HttpServer.create(address.socket(), 0);
            }
            HttpsServer server = HttpsServer.create(address.socket(), 0);
            server.setHttpsConfigurator(tls);
            return server;
        } catch (IOException e) {
            throw address.cannotListen(flag, e);
        }
    }

    /** What to open in a browser, once the port is known. */
    public String url(int port) {
        return (tls == null ? "http://" : "https://") + new Address(address.host(), port) + "/";
    }
}
