package dev.orrery.kit.transfer;

import dev.orrery.model.workload.Workload;
import dev.orrery.model.workload.WorkloadReader;
import dev.orrery.proto.graph.v1.DownloadWorkloadRequest;
import dev.orrery.proto.graph.v1.DownloadWorkloadResponse;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import dev.orrery.proto.type.v1.FileChunk;
import io.grpc.Channel;
import java.io.IOException;
import java.io.InputStream;
import java.util.Iterator;
import java.util.function.Function;

/** Reads workloads from other services, as they arrive. */
public final class RemoteWorkloads {
    private RemoteWorkloads() {}

    /** A workload that graph-service stores. */
    public static Workload load(Channel graph, String name) throws IOException {
        var request = DownloadWorkloadRequest.newBuilder().setName(name).build();
        return read(
                GraphServiceGrpc.newBlockingStub(graph).downloadWorkload(request), DownloadWorkloadResponse::getChunk);
    }

    public static <R> Workload read(Iterator<R> responses, Function<R, FileChunk> chunkOf) throws IOException {
        try (InputStream in = ChunkReader.open(responses, chunkOf)) {
            return WorkloadReader.read(in);
        }
    }
}
