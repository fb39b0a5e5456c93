package dev.orrery.kit.transfer;

import com.google.protobuf.Message;
import dev.orrery.model.workload.Workload;
import dev.orrery.model.workload.WorkloadReader;
import dev.orrery.model.workload.WorkloadWriter;
import dev.orrery.proto.graph.v1.DeleteWorkloadRequest;
import dev.orrery.proto.graph.v1.DeleteWorkloadResponse;
import dev.orrery.proto.graph.v1.DownloadWorkloadRequest;
import dev.orrery.proto.graph.v1.DownloadWorkloadResponse;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import dev.orrery.proto.type.v1.FileChunk;
import io.grpc.Channel;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.Function;

/** Workloads on their way between services, in Orrery's own format. */
public final class RemoteWorkloads {
    private RemoteWorkloads() {}

    /** A workload that graph-service stores. */
    public static Workload load(Channel graph, String name) throws IOException {
        var request = DownloadWorkloadRequest.newBuilder().setName(name).build();
        return read(
                GraphServiceGrpc.newBlockingStub(graph).downloadWorkload(request), DownloadWorkloadResponse::getChunk);
    }

    public static DeleteWorkloadResponse delete(Channel graph, String name) {
        return GraphServiceGrpc.newBlockingStub(graph)
                .deleteWorkload(DeleteWorkloadRequest.newBuilder().setName(name).build());
    }

    public static <R> Workload read(Iterator<R> responses, Function<R, FileChunk> chunkOf) throws IOException {
        try (InputStream in = ChunkReader.open(responses, chunkOf)) {
            return WorkloadReader.read(in);
        }
    }

    public static <R extends Message> void send(Workload workload, String stem, R type, Consumer<R> send)
            throws IOException {
        try (OutputStream out = ChunkWriter.files(type, send).create(stem + ".orrery")) {
            WorkloadWriter.write(workload, out);
        }
    }
}
