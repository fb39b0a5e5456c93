package dev.orrery.simulator.api;

import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.simulator.v1.Backend;
import dev.orrery.proto.simulator.v1.BackendServiceGrpc;
import dev.orrery.proto.simulator.v1.ListBackendsRequest;
import dev.orrery.proto.simulator.v1.ListBackendsResponse;
import dev.orrery.proto.simulator.v1.TestBackendRequest;
import dev.orrery.proto.simulator.v1.TestBackendResponse;
import dev.orrery.simulator.backend.Backends;
import dev.orrery.simulator.backend.Conformance;
import dev.orrery.simulator.backend.Health;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** Serves {@code orrery.simulator.v1.BackendService}. */
public final class BackendApi extends BackendServiceGrpc.BackendServiceImplBase {
    private static final Executor PROBES = Executors.newCachedThreadPool(Calls.daemons("orrery-probe"));

    private final Backends backends;

    public BackendApi(ServiceContext context) {
        backends = new RemoteBackends(context.backends());
    }

    @Override
    public void listBackends(ListBackendsRequest request, StreamObserver<ListBackendsResponse> responses) {
        Calls.unary(responses, () -> {
            // All at once, so that several silent ones cost one wait.
            Executor inCall = io.grpc.Context.current().fixedContextExecutor(PROBES);
            List<CompletableFuture<Backend>> probes = backends.names().stream()
                    .map(name -> CompletableFuture.supplyAsync(() -> Health.of(backends, name, Progress.NONE), inCall))
                    .toList();
            try {
                return ListBackendsResponse.newBuilder()
                        .addAllBackends(
                                probes.stream().map(CompletableFuture::join).toList())
                        .build();
            } catch (CompletionException e) {
                throw Statuses.problemOf(Objects.requireNonNullElse(e.getCause(), e));
            }
        });
    }

    @Override
    public void testBackend(TestBackendRequest request, StreamObserver<TestBackendResponse> responses) {
        Calls.unary(responses, () -> Conformance.check(backends, request, Calls.whileWanted()));
    }
}
