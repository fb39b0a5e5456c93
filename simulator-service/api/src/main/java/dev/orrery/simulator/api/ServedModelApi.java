package dev.orrery.simulator.api;

import dev.orrery.kit.call.Calls;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.backend.v1.NetworkBackendServiceGrpc;
import dev.orrery.proto.backend.v1.SimulateNetworkRequest;
import dev.orrery.proto.backend.v1.SimulateNetworkResponse;
import dev.orrery.simulator.backend.ServedModel;
import io.grpc.stub.StreamObserver;

/** Serves the built-in models as {@code orrery.backend.v1.NetworkBackendService}. */
public final class ServedModelApi extends NetworkBackendServiceGrpc.NetworkBackendServiceImplBase {
    @Override
    public StreamObserver<SimulateNetworkRequest> simulateNetwork(StreamObserver<SimulateNetworkResponse> responses) {
        return BidiCall.<SimulateNetworkRequest, SimulateNetworkResponse>start(responses, (requests, send) -> {
            Progress wanted = Calls.whileWanted();
            ServedModel model = new ServedModel(wanted);
            for (var request = requests.next(); request != null; request = requests.next()) {
                wanted.report("", 0, 0);
                model.accept(request).ifPresent(send);
            }
        });
    }
}
