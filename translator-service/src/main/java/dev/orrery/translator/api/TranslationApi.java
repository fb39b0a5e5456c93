package dev.orrery.translator.api;

import dev.orrery.formats.paragraph.Encoding;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.kit.transfer.ChunkWriter;
import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.kit.transfer.RemoteWorkloads;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.translator.v1.Export;
import dev.orrery.proto.translator.v1.ExportGraphsRequest;
import dev.orrery.proto.translator.v1.ExportGraphsResponse;
import dev.orrery.proto.translator.v1.LowerWorkloadRequest;
import dev.orrery.proto.translator.v1.LowerWorkloadResponse;
import dev.orrery.proto.translator.v1.TranslationServiceGrpc;
import dev.orrery.proto.type.v1.FileChunk;
import dev.orrery.translator.lowering.CompactLowering;
import dev.orrery.translator.lowering.GraphExport;
import dev.orrery.translator.lowering.Translation;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.List;

/** Serves {@code orrery.translator.v1.TranslationService}. */
public final class TranslationApi extends TranslationServiceGrpc.TranslationServiceImplBase {
    private final ServiceContext context;

    public TranslationApi(ServiceContext context) {
        this.context = context;
    }

    @Override
    public void exportGraphs(ExportGraphsRequest request, StreamObserver<ExportGraphsResponse> responses) {
        Calls.stream(responses, send -> {
            Encoding encoding = request.getFormat().isEmpty()
                    ? Encoding.BINARY
                    : Names.choose("format", request.getFormat(), List.of(Encoding.values()), Encoding::extension);
            Warnings warnings = new Warnings();
            Translation translation = read(request.getConfig(), warnings);
            GraphExport export =
                    new GraphExport(load(request.getWorkload()), translation, warnings, Calls.whileWanted());
            if (request.getRequireConsecutive()) {
                export.requireConsecutive();
            }
            if (request.getProcessorsCount() > 0) {
                export.keepOnly(request.getProcessorsList());
            }
            export.write(encoding, ChunkWriter.files(ExportGraphsResponse.getDefaultInstance(), send));
            context.count("exported_graphs", export.graphCount());
            send.accept(ExportGraphsResponse.newBuilder()
                    .setExport(Export.newBuilder()
                            .setGraphCount(export.graphCount())
                            .setInstructionCount(export.instructionCount())
                            .addAllWarnings(warnings.toList()))
                    .build());
        });
    }

    @Override
    public void lowerWorkload(LowerWorkloadRequest request, StreamObserver<LowerWorkloadResponse> responses) {
        Calls.stream(responses, send -> {
            Warnings warnings = new Warnings();
            Translation translation = read(request.getConfig(), warnings);
            Workload lowered =
                    CompactLowering.lower(load(request.getWorkload()), translation, warnings, Calls.whileWanted());
            RemoteWorkloads.send(lowered, "lowered", LowerWorkloadResponse.getDefaultInstance(), send);
            context.count("lowerings", 1);
        });
    }

    private Workload load(String name) throws IOException {
        return RemoteWorkloads.load(context.channel("graph"), name);
    }

    private static Translation read(FileChunk config, Warnings warnings) {
        return config.equals(FileChunk.getDefaultInstance())
                ? Translation.none()
                : Translation.read(Config.read(ReceivedFiles.single(config)), warnings);
    }
}
