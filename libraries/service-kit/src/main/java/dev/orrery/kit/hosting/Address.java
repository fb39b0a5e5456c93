package dev.orrery.kit.hosting;

import dev.orrery.model.problem.Problem;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host and a port. */
public record Address(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(?:\\[([\\w:.%]+)]|([\\w.-]*)):(\\d{1,5})");

    /** Reads {@code HOST:PORT}; without a host, it is loopback. */
    public static Address parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches() || Integer.parseInt(parts.group(3)) > 65535) {
            throw Problem.badInput("BAD_ADDRESS", "\"" + text + "\" is not an address. Write it like 127.0.0.1:7600.");
        }
        String host = parts.group(1) != null ? parts.group(1) : parts.group(2);
        return new Address(host.isEmpty() ? "127.0.0.1" : host, Integer.parseInt(parts.group(3)));
    }

    /** Judged by the name alone, as what another name resolves to can change. */
    public boolean isLoopback() {
        return host.matches("localhost|::1|127(\\.\\d{1,3}){3}");
    }

    public InetSocketAddress socket() {
        return new InetSocketAddress(host, port);
    }

    Problem cannotListen(String flag, Exception failure) {
        Throwable cause = failure.getCause() == null ? failure : failure.getCause();
        return Problem.unavailable(
                        "CANNOT_LISTEN",
                        "Cannot listen on " + this + " (" + cause.getMessage() + "). Check " + flag + ".")
                .causedBy(failure);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
