package dev.orrery.graph.api;

import dev.orrery.graph.bridge.HloBridge;
import dev.orrery.graph.pass.Chaining;
import dev.orrery.graph.pass.Disconnected;
import dev.orrery.graph.pass.Extension;
import dev.orrery.graph.pass.Trim;
import dev.orrery.graph.pattern.AllReducePattern;
import dev.orrery.graph.pattern.StencilPattern;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.kit.storage.ResourceName;
import dev.orrery.kit.storage.Store;
import dev.orrery.kit.transfer.Upload;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.graph.v1.BridgeHloRequest;
import dev.orrery.proto.graph.v1.BridgeHloResponse;
import dev.orrery.proto.graph.v1.BuilderServiceGrpc;
import dev.orrery.proto.graph.v1.Destination;
import dev.orrery.proto.graph.v1.GenerateWorkloadRequest;
import dev.orrery.proto.graph.v1.GenerateWorkloadResponse;
import dev.orrery.proto.graph.v1.Passes;
import dev.orrery.proto.graph.v1.TransformWorkloadRequest;
import dev.orrery.proto.graph.v1.TransformWorkloadResponse;
import io.grpc.stub.StreamObserver;
import java.io.IOException;

/** Serves {@code orrery.graph.v1.BuilderService}. */
public final class BuilderApi extends BuilderServiceGrpc.BuilderServiceImplBase {
    private final ServiceContext context;
    private final StoredWorkloads stored;

    public BuilderApi(ServiceContext context) throws IOException {
        this.context = context;
        this.stored = new StoredWorkloads(context.store());
    }

    @Override
    public void transformWorkload(
            TransformWorkloadRequest request, StreamObserver<TransformWorkloadResponse> responses) {
        Calls.unary(responses, () -> {
            Store.Entry source = stored.find(request.getName());
            Workload result = apply(request.getPasses(), stored.load(source));
            String format = StoredWorkloads.summaryOf(source).getFormat();
            return TransformWorkloadResponse.newBuilder()
                    .setWorkload(put(request.getDestination(), format, result))
                    .build();
        });
    }

    @Override
    public void generateWorkload(GenerateWorkloadRequest request, StreamObserver<GenerateWorkloadResponse> responses) {
        Calls.unary(responses, () -> {
            Workload workload = switch (request.getKindCase()) {
                case ALL_REDUCE -> AllReducePattern.generate(request.getAllReduce());
                case STENCIL -> StencilPattern.generate(request.getStencil(), Calls.whileWanted());
                case KIND_NOT_SET -> throw Problem.badInput("NO_KIND", "Say what to generate: all_reduce or stencil.");
            };
            return GenerateWorkloadResponse.newBuilder()
                    .setWorkload(put(request.getDestination(), "generated", workload))
                    .build();
        });
    }

    @Override
    public StreamObserver<BridgeHloRequest> bridgeHlo(StreamObserver<BridgeHloResponse> responses) {
        return new Upload<>(BridgeHloRequest.getDefaultInstance(), responses, (request, received) -> {
            Workload workload = HloBridge.convert(received.files(), request.getOptions(), Calls.whileWanted());
            return BridgeHloResponse.newBuilder()
                    .setWorkload(put(request.getDestination(), "XLA HLO", workload))
                    .build();
        });
    }

    private static Workload apply(Passes passes, Workload source) {
        Progress progress = Calls.whileWanted();
        Workload result = passes.getDropDisconnected() ? Disconnected.drop(source, progress) : source;
        result = passes.getTrim() ? Trim.apply(result, progress) : result;
        result = passes.hasReplicaCount() ? Extension.toReplicas(result, passes.getReplicaCount(), progress) : result;
        return passes.getEnforcePostorder() ? Chaining.enforcePostOrder(result, progress) : result;
    }

    private dev.orrery.proto.graph.v1.Workload put(Destination destination, String format, Workload workload)
            throws IOException {
        context.count("builds", 1);
        ResourceName name = ResourceName.orFresh(StoredWorkloads.COLLECTION, destination.getName());
        return stored.put(name, destination.getReplace(), format, workload);
    }
}
