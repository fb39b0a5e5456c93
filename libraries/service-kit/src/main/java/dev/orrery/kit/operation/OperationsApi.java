package dev.orrery.kit.operation;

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
import dev.orrery.kit.storage.Page;
import io.grpc.stub.StreamObserver;
import java.util.List;

/** Serves {@code google.longrunning.Operations}. */
public final class OperationsApi extends OperationsGrpc.OperationsImplBase {
    private static final long LONGEST_WAIT_SECONDS = 60;

    private final Operations operations;

    public OperationsApi(Operations operations) {
        this.operations = operations;
    }

    /** The first page of some operations that are in order. */
    public static ListOperationsResponse pageOf(List<Operation> found, int size) {
        Page<Operation> page = Page.of(found, size, Operation::getName);
        return ListOperationsResponse.newBuilder()
                .addAllOperations(page.items())
                .setNextPageToken(page.nextToken())
                .build();
    }

    @Override
    public void getOperation(GetOperationRequest request, StreamObserver<Operation> responses) {
        Calls.unary(responses, () -> operations.get(request.getName()));
    }

    @Override
    public void waitOperation(WaitOperationRequest request, StreamObserver<Operation> responses) {
        Calls.unary(responses, () -> {
            long seconds = request.hasTimeout() ? request.getTimeout().getSeconds() : LONGEST_WAIT_SECONDS;
            return operations.await(
                    request.getName(),
                    Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000
                            + request.getTimeout().getNanos() / 1_000_000);
        });
    }

    /** Lists without results, which could fill a page past the limit on a message; get one to read its result. */
    @Override
    public void listOperations(ListOperationsRequest request, StreamObserver<ListOperationsResponse> responses) {
        Calls.unary(responses, () -> {
            int size = Page.size(request.getPageSize());
            return pageOf(operations.after(request.getName(), request.getPageToken(), size + 1), size);
        });
    }

    @Override
    public void cancelOperation(CancelOperationRequest request, StreamObserver<Empty> responses) {
        Calls.unary(responses, () -> {
            operations.cancel(request.getName());
            return Empty.getDefaultInstance();
        });
    }

    @Override
    public void deleteOperation(DeleteOperationRequest request, StreamObserver<Empty> responses) {
        Calls.unary(responses, () -> {
            operations.forget(request.getName());
            return Empty.getDefaultInstance();
        });
    }
}
