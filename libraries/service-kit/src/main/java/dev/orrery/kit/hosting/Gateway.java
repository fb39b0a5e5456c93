package dev.orrery.kit.hosting;

import com.google.longrunning.CancelOperationRequest;
import com.google.longrunning.DeleteOperationRequest;
import com.google.longrunning.GetOperationRequest;
import com.google.longrunning.ListOperationsRequest;
import com.google.longrunning.ListOperationsResponse;
import com.google.longrunning.Operation;
import com.google.longrunning.OperationsGrpc;
import com.google.longrunning.WaitOperationRequest;
import com.google.protobuf.Empty;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.operation.OperationsApi;
import dev.orrery.kit.storage.Page;
import dev.orrery.model.problem.Problem;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.StreamObserver;
import java.util.ArrayList;
import java.util.List;

/** One address for all the services. It passes a call on by its method, and an operation by its name's prefix. */
final class Gateway extends OperationsGrpc.OperationsImplBase {
    private final List<String> names;
    private final Peers peers;

    private Gateway(List<Service> services, Peers peers) {
        names = services.stream().map(Service::name).sorted().toList();
        this.peers = peers;
    }

    static List<ServerServiceDefinition> apis(List<Service> services, Peers peers) {
        Gateway gateway = new Gateway(services, peers);
        List<ServerServiceDefinition> apis = new ArrayList<>(List.of(gateway.bindService()));
        // Each service is started empty for a moment, to learn what it offers.
        try (Host empty = Host.temporary(services.toArray(Service[]::new))) {
            for (Service service : services) {
                for (ServerServiceDefinition api : empty.start(service)) {
                    ServerServiceDefinition.Builder relayed =
                            ServerServiceDefinition.builder(api.getServiceDescriptor());
                    api.getServiceDescriptor()
                            .getMethods()
                            .forEach(method -> relayed.addMethod(gateway.relay(service.name(), method)));
                    apis.add(relayed.build());
                }
            }
        }
        return apis;
    }

    @Override
    public void getOperation(GetOperationRequest request, StreamObserver<Operation> responses) {
        Calls.unary(responses, () -> owner(request.getName()).getOperation(request));
    }

    @Override
    public void waitOperation(WaitOperationRequest request, StreamObserver<Operation> responses) {
        Calls.unary(responses, () -> owner(request.getName()).waitOperation(request));
    }

    @Override
    public void cancelOperation(CancelOperationRequest request, StreamObserver<Empty> responses) {
        Calls.unary(responses, () -> owner(request.getName()).cancelOperation(request));
    }

    @Override
    public void deleteOperation(DeleteOperationRequest request, StreamObserver<Empty> responses) {
        Calls.unary(responses, () -> owner(request.getName()).deleteOperation(request));
    }

    /** Names start with their service's, so the services' own pages join in order. */
    @Override
    public void listOperations(ListOperationsRequest request, StreamObserver<ListOperationsResponse> responses) {
        Calls.unary(responses, () -> {
            int size = Page.size(request.getPageSize());
            List<Operation> found = new ArrayList<>();
            for (String service : names) {
                String prefix = request.getName().startsWith(service) ? request.getName() : service;
                if (prefix.startsWith(request.getName())) {
                    ListOperationsResponse page = owner(service)
                            .listOperations(request.toBuilder().setName(prefix).build());
                    found.addAll(page.getOperationsList());
                    if (found.size() <= size && !page.getNextPageToken().isEmpty()) {
                        return page.toBuilder()
                                .clearOperations()
                                .addAllOperations(found)
                                .build();
                    }
                }
            }
            return OperationsApi.pageOf(found, size);
        });
    }

    private OperationsGrpc.OperationsBlockingStub owner(String operation) {
        String service = operation.split("/", 2)[0];
        if (!names.contains(service)) {
            throw new Problem(
                    Problem.Kind.NOT_FOUND,
                    "NOT_FOUND",
                    "An operation's name starts with its service's: " + String.join(", ", names) + ".");
        }
        return OperationsGrpc.newBlockingStub(channel(service, OperationsGrpc.SERVICE_NAME));
    }

    private Channel channel(String service, String lane) {
        return peers.channel(service, lane)
                .orElseThrow(
                        () -> Problem.badInput("NO_SUCH_PEER", "The gateway needs --server " + service + "=ADDRESS."));
    }

    /** A lane for each method: if they shared turns, clients that alternate two would send all their work to one replica. */
    private <Q, R> ServerMethodDefinition<Q, R> relay(String service, MethodDescriptor<Q, R> method) {
        Channel channel = channel(service, method.getFullMethodName());
        return ServerMethodDefinition.create(
                method, (call, headers) -> Relay.start(call, channel.newCall(method, CallOptions.DEFAULT)));
    }
}
