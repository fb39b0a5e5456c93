package dev.orrery.kit.hosting;

import com.google.rpc.Code;
import com.sun.net.httpserver.HttpContext;
import com.sun.net.httpserver.HttpServer;
import dev.orrery.kit.access.OwnPages;
import dev.orrery.kit.access.SocketTable;
import dev.orrery.kit.call.Gate;
import dev.orrery.kit.call.Heap;
import dev.orrery.kit.storage.SqlStore;
import io.grpc.Context;
import io.grpc.ServerInterceptor;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.binder.grpc.MetricCollectingServerInterceptor;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Prometheus metrics of calls, the JVM and the services' own work, at {@code /metrics}. */
public final class Metrics implements AutoCloseable {
    private static final double[] LATENCY_BUCKETS_NANOS = {1e6, 5e6, 25e6, 1e8, 5e8, 25e8, 1e10, 6e10};

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final HttpServer server;

    Metrics(Address address, List<Gate> gates) throws IOException {
        registry.config()
                .meterFilter(MeterFilter.renameTag("grpc", "methodType", "method_type"))
                .meterFilter(MeterFilter.renameTag("grpc", "statusCode", "status_code"))
                .meterFilter(new MeterFilter() {
                    @Override
                    public DistributionStatisticConfig configure(Meter.Id id, DistributionStatisticConfig config) {
                        return DistributionStatisticConfig.builder()
                                .serviceLevelObjectives(LATENCY_BUCKETS_NANOS)
                                .build()
                                .merge(config);
                    }
                });
        new JvmMemoryMetrics().bindTo(registry);
        new JvmThreadMetrics().bindTo(registry);
        gauge("orrery_cpus", "The CPUs that pools are sized for", Runtime.getRuntime()::availableProcessors);
        for (Gate gate : gates) {
            gauge("orrery_work_running", "Work under way", gate::running, "kind", gate.kind());
            gauge("orrery_work_waiting", "Work that waits its turn", gate::waiting, "kind", gate.kind());
        }
        for (String kind : Stream.concat(gates.stream().map(Gate::kind), Stream.of(Heap.KIND.get(Context.ROOT)))
                .toList()) {
            gauge(
                    "orrery_work_claimed_bytes",
                    "Memory that work has claimed",
                    () -> Heap.claimedBy(kind),
                    "kind",
                    kind);
        }
        WebPort.tuneServers();
        server = HttpServer.create(address.socket(), 0);
        HttpContext scrapes = server.createContext("/metrics", exchange -> {
            try (exchange) {
                byte[] page = registry.scrape().getBytes(StandardCharsets.UTF_8);
                exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
                exchange.sendResponseHeaders(200, page.length);
                exchange.getResponseBody().write(page);
            }
        });
        // A port that the operator chose is for a scraper, which is usually another user.
        if (address.isLoopback() && address.port() == 0) {
            scrapes.getFilters().add(new OwnPages(SocketTable.SYSTEM));
        }
        server.start();
    }

    public int port() {
        return server.getAddress().getPort();
    }

    ServerInterceptor interceptor() {
        return new MetricCollectingServerInterceptor(registry);
    }

    /** Shows how much room a service's store has. */
    void watch(String service, SqlStore store) {
        gauge(
                "orrery_storage_full",
                "Whether the service's disk is full",
                () -> store.isFull() ? 1 : 0,
                "service",
                service);
        if (store.freeBytes().isPresent()) {
            gauge(
                    "orrery_storage_free_bytes",
                    "Room on the service's disk",
                    () -> store.freeBytes().orElse(0),
                    "service",
                    service);
        }
        // Prometheus sees no increase in a series that is born with its first failure.
        for (Code code : List.of(Code.OK, Code.UNAVAILABLE, Code.INTERNAL, Code.DATA_LOSS, Code.PERMISSION_DENIED)) {
            operations(service, code).increment(0);
        }
    }

    void countOperation(String service, Code code) {
        operations(service, code).increment();
    }

    /** Counts a worker's task. */
    public void countTask(Code code) {
        Counter.builder("orrery_worker_tasks")
                .description("Tasks that have ended")
                .tag("status_code", code.name())
                .register(registry)
                .increment();
    }

    public void gauge(String name, String description, Supplier<Number> value, String... tags) {
        Gauge.builder(name, value).description(description).tags(tags).register(registry);
    }

    private Counter operations(String service, Code code) {
        return Counter.builder("orrery_operations")
                .description("Operations that have ended")
                .tags("service", service, "status_code", code.name())
                .register(registry);
    }

    void count(String name, double amount) {
        Counter.builder(name)
                .description("A count of the service's own work")
                .register(registry)
                .increment(amount);
    }

    @Override
    public void close() {
        server.stop(0);
        registry.close();
    }
}
