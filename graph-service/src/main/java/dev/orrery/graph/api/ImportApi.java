package dev.orrery.graph.api;

import dev.orrery.graph.catalogue.Formats;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.kit.transfer.RemoteWorkloads;
import dev.orrery.model.file.InputFile;
import dev.orrery.proto.graph.v1.ImportServiceGrpc;
import dev.orrery.proto.graph.v1.RenderWorkloadRequest;
import dev.orrery.proto.graph.v1.RenderWorkloadResponse;
import io.grpc.stub.StreamObserver;
import java.util.List;

/** Serves {@code orrery.graph.v1.ImportService}. */
public final class ImportApi extends ImportServiceGrpc.ImportServiceImplBase {
    @Override
    public void renderWorkload(RenderWorkloadRequest request, StreamObserver<RenderWorkloadResponse> responses) {
        Calls.stream(responses, send -> {
            List<InputFile> files =
                    request.getFilesList().stream().map(ReceivedFiles::single).toList();
            var workload =
                    Formats.read(Formats.importerOf(files), files, request.getSettingsList(), Calls.whileWanted());
            RemoteWorkloads.send(workload, "workload", RenderWorkloadResponse.getDefaultInstance(), send);
        });
    }
}
