package dev.orrery.simulator.api;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.protobuf.Message;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.kit.operation.Work;
import dev.orrery.kit.transfer.RemoteWorkloads;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.graph.v1.GetWorkloadRequest;
import dev.orrery.proto.graph.v1.GetWorkloadResponse;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import dev.orrery.proto.simulator.v1.SimulateRequest;
import io.grpc.Context;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.function.IOBiFunction;
import org.jspecify.annotations.Nullable;

/** A simulation that may wait its turn for long, tied to the content that its workload had when it was asked for. */
final class PinnedSimulation implements Work {
    /** A graph service that takes longer must not hold up the start, and fails the operation if it never answers. */
    private static final int LONGEST_WAIT_TICKS = 20;

    private final ServiceContext context;
    private final IOBiFunction<SimulateRequest, Progress, Message> simulator;
    private final boolean deletesWorkload;
    private final SimulateRequest request;
    private final Semaphore answered = new Semaphore(0);
    private final @Nullable ListenableFuture<GetWorkloadResponse> found;

    PinnedSimulation(
            ServiceContext context,
            SimulateRequest request,
            boolean deletesWorkload,
            IOBiFunction<SimulateRequest, Progress, Message> simulator) {
        this.context = context;
        this.simulator = simulator;
        this.request = request;
        this.deletesWorkload = deletesWorkload;
        found = request.getWorkload().isEmpty() ? null : lookUp();
        for (int tick = 0; found != null && !found.isDone() && tick < LONGEST_WAIT_TICKS; tick++) {
            Calls.pause(answered);
        }
    }

    @Override
    public Message run(Progress progress) throws IOException {
        if (found == null) {
            return simulator.apply(request, progress);
        }
        while (!found.isDone()) {
            progress.report("loading the workload", 0, 0);
            Calls.pause(answered);
        }
        String digest;
        try {
            digest = Objects.requireNonNull(Futures.getDone(found)).getDigest();
        } catch (ExecutionException e) {
            throw Statuses.problemOf(Objects.requireNonNullElse(e.getCause(), e));
        }
        String pinned = request.getWorkload()
                + (digest.isEmpty() || request.getWorkload().contains("@") ? "" : "@" + digest);
        return simulator.apply(request.toBuilder().setWorkload(pinned).build(), progress);
    }

    @Override
    public void finish(boolean succeeded) {
        if (deletesWorkload && found != null) {
            RemoteWorkloads.delete(context.channel("graph"), request.getWorkload());
        }
    }

    private ListenableFuture<GetWorkloadResponse> lookUp() {
        // The answer may come after the call that started the operation has ended.
        Context outliving = Context.current().fork();
        Context previous = outliving.attach();
        try {
            var answer = GraphServiceGrpc.newFutureStub(context.channel("graph"))
                    .getWorkload(GetWorkloadRequest.newBuilder()
                            .setName(request.getWorkload())
                            .build());
            answer.addListener(answered::release, Runnable::run);
            return answer;
        } finally {
            outliving.detach(previous);
        }
    }
}
