package dev.orrery.kit.hosting;

import dev.orrery.kit.access.Admission;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.ServerLog;
import dev.orrery.kit.storage.SqlStore;
import dev.orrery.model.problem.Problem;
import io.grpc.InsecureServerCredentials;
import io.grpc.Server;
import io.grpc.ServerCredentials;
import io.grpc.ServerInterceptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Offers a host's services, or a gateway, on a port, with health, reflection and metrics. Closing it drains it. */
public final class NetworkServer implements AutoCloseable {
    private static final long DRAIN_MILLIS = 12_000;
    private static final Duration SALVAGE = Duration.ofSeconds(55);
    /** Clients connect afresh this often, and so find new replicas. Calls under way go on. */
    private static final long CONNECTION_MINUTES = 2;

    /**
     * Where and how to listen.
     *
     * @param probes a port for health checks alone, as Kubernetes' probes cannot speak TLS
     * @param guard refuses the callers that are not welcome
     */
    public record Door(
            Address calls,
            Address metrics,
            @Nullable Address probes,
            ServerCredentials credentials,
            @Nullable ServerInterceptor guard,
            Consumer<String> log) {
        /** Any free ports on loopback, open to all, with no log. */
        public static Door local() {
            Address any = new Address("127.0.0.1", 0);
            return new Door(any, any, null, InsecureServerCredentials.create(), null, line -> {});
        }
    }

    private final Host host;
    private final ScheduledExecutorService chores =
            Executors.newSingleThreadScheduledExecutor(Calls.daemons("orrery-sweep"));
    private final Monitor monitor;
    private final Server server;

    public NetworkServer(Host host, Door door) {
        this(host, List.of(), door);
    }

    /** A gateway to some services, which the peers must all name. */
    public static NetworkServer gateway(List<Service> services, Peers peers, Door door) {
        return new NetworkServer(new Host(List.of(), null, peers), Gateway.apis(services, peers), door);
    }

    private NetworkServer(Host host, List<ServerServiceDefinition> relayed, Door door) {
        this.host = host;
        Admission admission = new Admission(!relayed.isEmpty());
        monitor = new Monitor(door.metrics(), door.probes(), admission.gates());
        Metrics metrics = monitor.metrics();
        try {
            // The last interceptor runs first.
            NettyServerBuilder builder = NettyServerBuilder.forAddress(
                            door.calls().socket(), door.credentials())
                    .maxConnectionAge(CONNECTION_MINUTES, TimeUnit.MINUTES)
                    .keepAliveTime(1, TimeUnit.MINUTES)
                    .permitKeepAliveTime(Peers.PING_SECONDS / 2, TimeUnit.SECONDS)
                    .permitKeepAliveWithoutCalls(true)
                    .executor(host.handlers())
                    .addService(monitor.healthService())
                    .addService(ProtoReflectionServiceV1.newInstance())
                    .intercept(admission);
            Optional.ofNullable(door.guard()).ifPresent(builder::intercept);
            builder.intercept(metrics.interceptor()).intercept(new CallLog(door.log()));
            List<ServerServiceDefinition> apis =
                    relayed.isEmpty() ? host.startAll(metrics, admission.operations()) : relayed;
            Collection<SqlStore> stores = host.sharedStores().values();
            monitor.watch(
                    apis.stream()
                            .map(api -> api.getServiceDescriptor().getName())
                            .toList(),
                    () -> stores.stream().noneMatch(SqlStore::isFull));
            server = builder.addServices(apis).build().start();
        } catch (IOException | RuntimeException e) {
            monitor.close();
            throw e instanceof Problem problem ? problem : door.calls().cannotListen("--listen, --cert and --key", e);
        }
        var unused = chores.scheduleWithFixedDelay(this::sweep, 1, 60, TimeUnit.MINUTES);
    }

    public int port() {
        return server.getPort();
    }

    /** The full name of every RPC on offer. */
    public List<String> methods() {
        return server.getServices().stream()
                .flatMap(service -> service.getMethods().stream())
                .map(method -> method.getMethodDescriptor().getFullMethodName())
                .toList();
    }

    public int metricsPort() {
        return monitor.metrics().port();
    }

    public void awaitEnd() throws InterruptedException {
        server.awaitTermination();
    }

    /** Fails health checks, lets operations and then calls finish for a while, and stops. */
    @Override
    public void close() {
        monitor.stopping();
        chores.shutdownNow();
        try {
            host.operations().drain(DRAIN_MILLIS);
            server.shutdown().awaitTermination(DRAIN_MILLIS, TimeUnit.MILLISECONDS);
            // A recording that is cut off stores what it has received, and needs the store for that.
            server.shutdownNow().awaitTermination(DRAIN_MILLIS, TimeUnit.MILLISECONDS);
            host.endCalls(SALVAGE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            server.shutdownNow();
            monitor.close();
            host.close();
        }
    }

    private void sweep() {
        try {
            host.sweep();
        } catch (IOException | RuntimeException e) {
            ServerLog.warn("Could not collect unused blobs", e);
        }
    }
}
