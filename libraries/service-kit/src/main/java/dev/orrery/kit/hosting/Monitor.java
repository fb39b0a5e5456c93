package dev.orrery.kit.hosting;

import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Gate;
import io.grpc.BindableService;
import io.grpc.Server;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What a server or a worker shows its operator: metrics, and health, on a port of its own if that is asked for. */
public final class Monitor implements AutoCloseable {
    /** The health check that fails only when the process stops. A restart does not empty a full disk. */
    private static final String LIVE = "live";

    private final HealthStatusManager health = new HealthStatusManager();
    private final ScheduledExecutorService checks =
            Executors.newSingleThreadScheduledExecutor(Calls.daemons("orrery-health"));
    private final Metrics metrics;
    private @Nullable Server probes;

    Monitor(Address scraped, @Nullable Address probed, List<Gate> gates) {
        health.setStatus(HealthStatusManager.SERVICE_NAME_ALL_SERVICES, ServingStatus.NOT_SERVING);
        try {
            metrics = new Metrics(scraped, gates);
        } catch (IOException e) {
            throw scraped.cannotListen("--metrics-listen", e);
        }
        if (probed != null) {
            try {
                probes = NettyServerBuilder.forAddress(probed.socket())
                        .addService(health.getHealthService())
                        .addService(ProtoReflectionServiceV1.newInstance())
                        .build()
                        .start();
            } catch (IOException e) {
                metrics.close();
                throw probed.cannotListen("--health-listen", e);
            }
        }
    }

    public Metrics metrics() {
        return metrics;
    }

    /** Starts to pass health checks. The process as a whole, and each of its APIs, follow {@code healthy}. */
    public void watch(List<String> apis, BooleanSupplier healthy) {
        health.setStatus(LIVE, ServingStatus.SERVING);
        Runnable check = () -> {
            ServingStatus status = healthy.getAsBoolean() ? ServingStatus.SERVING : ServingStatus.NOT_SERVING;
            health.setStatus(HealthStatusManager.SERVICE_NAME_ALL_SERVICES, status);
            apis.forEach(api -> health.setStatus(api, status));
        };
        check.run();
        var unused = checks.scheduleWithFixedDelay(check, 1, 1, TimeUnit.SECONDS);
    }

    /** Fails every health check from now on. */
    public void stopping() {
        checks.shutdownNow();
        health.enterTerminalState();
    }

    BindableService healthService() {
        return health.getHealthService();
    }

    @Override
    public void close() {
        checks.shutdownNow();
        Optional.ofNullable(probes).ifPresent(Server::shutdownNow);
        metrics.close();
    }
}
