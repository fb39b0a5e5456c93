package dev.orrery.kit.hosting;

import dev.orrery.kit.access.Admission;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.ServerLog;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.storage.SqlStore;
import io.grpc.InsecureServerCredentials;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerBuilder;
import io.grpc.ServerCredentials;
import io.grpc.ServerInterceptor;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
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
     * @param calls null if gRPC is not offered, as when a {@link Site} is the only way in
     * @param probes a port for health checks alone, as Kubernetes' probes cannot speak TLS
     * @param guard refuses the callers that are not welcome
     */
    public record Door(
            @Nullable Address calls,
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
    /** The same services behind the same guards, for callers in this process. */
    private final Server inside;

    private final ManagedChannel toInside;
    private final List<Server> servers = new ArrayList<>();
    private final List<Site> sites = new CopyOnWriteArrayList<>();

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
            List<ServerServiceDefinition> apis =
                    relayed.isEmpty() ? host.startAll(metrics, admission.operations()) : relayed;
            Collection<SqlStore> stores = host.sharedStores().values();
            monitor.watch(
                    apis.stream()
                            .map(api -> api.getServiceDescriptor().getName())
                            .toList(),
                    () -> stores.stream().noneMatch(SqlStore::isFull));
            // The last interceptor runs first.
            List<ServerInterceptor> interceptors = Stream.of(
                            admission, door.guard(), metrics.interceptor(), new CallLog(door.log()))
                    .filter(Objects::nonNull)
                    .toList();
            if (door.calls() != null) {
                listen(door.calls(), door.credentials(), apis, interceptors);
            }
            String name = InProcessServerBuilder.generateName();
            inside = start(InProcessServerBuilder.forName(name), apis, interceptors);
            toInside = InProcessChannelBuilder.forName(name).build();
        } catch (IOException | RuntimeException e) {
            monitor.close();
            throw Statuses.problemOf(e);
        }
        var unused = chores.scheduleWithFixedDelay(this::sweep, 1, 60, TimeUnit.MINUTES);
    }

    private void listen(
            Address address,
            ServerCredentials credentials,
            List<ServerServiceDefinition> apis,
            List<ServerInterceptor> interceptors) {
        try {
            start(
                    NettyServerBuilder.forAddress(address.socket(), credentials)
                            .maxConnectionAge(CONNECTION_MINUTES, TimeUnit.MINUTES)
                            .keepAliveTime(1, TimeUnit.MINUTES)
                            .permitKeepAliveTime(Peers.PING_SECONDS / 2, TimeUnit.SECONDS)
                            .permitKeepAliveWithoutCalls(true),
                    apis,
                    interceptors);
        } catch (IOException | RuntimeException e) {
            throw address.cannotListen("--listen, --cert and --key", e);
        }
    }

    private Server start(
            ServerBuilder<?> builder, List<ServerServiceDefinition> apis, List<ServerInterceptor> interceptors)
            throws IOException {
        interceptors.forEach(builder::intercept);
        Server server = builder.executor(host.handlers())
                .addService(monitor.healthService())
                .addService(ProtoReflectionServiceV1.newInstance())
                .addServices(apis)
                .build()
                .start();
        servers.add(server);
        return server;
    }

    /** Opens a site whose calls meet the tokens, limits, metrics and log that gRPC's do. It closes with this. */
    public Site open(Site.Opener opener, WebPort port) {
        Site site = opener.open(port, toInside, descriptors());
        sites.add(site);
        return site;
    }

    public int port() {
        return servers.get(0).getPort();
    }

    /** The full name of every RPC on offer. */
    public List<String> methods() {
        return descriptors().stream().map(MethodDescriptor::getFullMethodName).toList();
    }

    private List<MethodDescriptor<?, ?>> descriptors() {
        return inside.getServices().stream()
                .flatMap(service -> service.getMethods().stream())
                .<MethodDescriptor<?, ?>>map(ServerMethodDefinition::getMethodDescriptor)
                .toList();
    }

    public int metricsPort() {
        return monitor.metrics().port();
    }

    public void awaitEnd() throws InterruptedException {
        for (Server server : servers) {
            server.awaitTermination();
        }
    }

    /** Fails health checks, lets operations and then calls finish for a while, and stops. */
    @Override
    public void close() {
        monitor.stopping();
        chores.shutdownNow();
        try {
            host.operations().drain(DRAIN_MILLIS);
            stop(Server::shutdown);
            // A recording that is cut off stores what it has received, and needs the store for that.
            stop(Server::shutdownNow);
            host.endCalls(SALVAGE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            servers.forEach(Server::shutdownNow);
            sites.forEach(Site::close);
            toInside.shutdownNow();
            monitor.close();
            host.close();
        }
    }

    private void stop(Consumer<Server> how) throws InterruptedException {
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(DRAIN_MILLIS);
        servers.forEach(how);
        for (Server server : servers) {
            server.awaitTermination(end - System.nanoTime(), TimeUnit.NANOSECONDS);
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
