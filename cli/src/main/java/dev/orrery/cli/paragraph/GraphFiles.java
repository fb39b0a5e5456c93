package dev.orrery.cli.paragraph;

import dev.orrery.cli.graph.WorkloadFiles;
import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.Downloads;
import dev.orrery.proto.translator.v1.Export;
import dev.orrery.proto.translator.v1.ExportGraphsRequest;
import dev.orrery.proto.translator.v1.ExportGraphsResponse;
import dev.orrery.proto.translator.v1.TranslationServiceGrpc;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;

/** The per-processor graphs that a command saves, as {@code STEM.PROCESSOR.EXTENSION}. */
final class GraphFiles {
    private final ClientCommand command;
    private final Downloads downloads;

    GraphFiles(ClientCommand command, Path folder) {
        this.command = command;
        downloads = new Downloads(command, folder);
    }

    /** A file's name without its extension, or a gzip's two. */
    static String stemOf(Path file) {
        return String.valueOf(file.toAbsolutePath().normalize().getFileName())
                .replaceFirst("\\.gz$", "")
                .replaceFirst("(?<=.)\\.[^.]*$", "");
    }

    Export save(ExportGraphsRequest.Builder request, String stem) throws IOException {
        Iterator<ExportGraphsResponse> responses = TranslationServiceGrpc.newBlockingStub(command.channel("translator"))
                .exportGraphs(request.build());
        Export export = Export.getDefaultInstance();
        while (responses.hasNext()) {
            ExportGraphsResponse response = responses.next();
            downloads.add(response.getChunk());
            export = response.getExport();
        }
        List<Path> written = downloads.keep(name -> stem + "." + name);
        if (request.getProcessorsCount() == 0) {
            command.warn(WorkloadFiles.leftOver(written));
        }
        command.warn(export.getWarningsList());
        return export;
    }

    List<String> processors() {
        return downloads.names().stream().map(name -> name.split("\\.", 2)[0]).toList();
    }
}
