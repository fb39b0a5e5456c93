package dev.orrery.kit.hosting;

import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say where a server's or a worker's metrics and health are. */
public final class MonitorOptions {
    @Option(
            names = "--metrics-listen",
            paramLabel = "HOST:PORT",
            description = "Where Prometheus finds /metrics (default: any free port on loopback, for you alone).")
    private String metrics = "127.0.0.1:0";

    @Option(
            names = "--health-listen",
            paramLabel = "HOST:PORT",
            description = "A port for gRPC health checks alone, without TLS.")
    private @Nullable String health;

    /** For a process that takes no calls. */
    public Monitor open() {
        return new Monitor(metrics(), health(), List.of());
    }

    /** Where the metrics turned out to be. */
    public String describe(int port) {
        return "with metrics at http://" + new Address(metrics().host(), port) + "/metrics";
    }

    Address metrics() {
        return Address.parse(metrics);
    }

    @Nullable
    Address health() {
        return health == null ? null : Address.parse(health);
    }
}
