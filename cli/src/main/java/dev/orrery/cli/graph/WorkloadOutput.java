package dev.orrery.cli.graph;

import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.Downloads;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.graph.v1.BuilderServiceGrpc;
import dev.orrery.proto.graph.v1.DownloadWorkloadRequest;
import dev.orrery.proto.graph.v1.DownloadWorkloadResponse;
import dev.orrery.proto.graph.v1.GenerateWorkloadRequest;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import dev.orrery.proto.graph.v1.Passes;
import dev.orrery.proto.graph.v1.TransformWorkloadRequest;
import dev.orrery.proto.graph.v1.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;

/** The file that a command writes a workload to. Make it before the work, so that a bad path is refused at once. */
public final class WorkloadOutput {
    static final String HELP = "The extension picks the format: .orrery, .et, .pb or .textproto. Where a format needs a"
            + " file for each rank, the rank goes before the extension.";

    private final ClientCommand command;
    private final String stem;
    private final String extension;
    private final Downloads downloads;

    public WorkloadOutput(ClientCommand command, Path output) {
        this.command = command;
        String file = String.valueOf(output.getFileName());
        int dot = file.lastIndexOf('.');
        if (dot < 1 || dot == file.length() - 1) {
            throw Problem.badInput("NO_EXTENSION", output + ": the name needs an extension, which picks the format.");
        }
        stem = file.substring(0, dot);
        extension = file.substring(dot + 1);
        downloads = Downloads.beside(command, output);
    }

    /** Writes a stored workload after some passes, which leave the stored one as it is. */
    public void write(Workload source, Passes passes) throws IOException {
        if (passes.equals(Passes.getDefaultInstance())) {
            write(source);
            return;
        }
        var request =
                TransformWorkloadRequest.newBuilder().setName(source.getName()).setPasses(passes);
        write(WorkloadArgument.deletedAtEnd(
                command, builder().transformWorkload(request.build()).getWorkload()));
    }

    public void generate(GenerateWorkloadRequest.Builder request) throws IOException {
        write(WorkloadArgument.deletedAtEnd(
                command, builder().generateWorkload(request.build()).getWorkload()));
    }

    private void write(Workload source) throws IOException {
        command.warn(source.getWarningsList());
        Iterator<DownloadWorkloadResponse> responses = graph().downloadWorkload(DownloadWorkloadRequest.newBuilder()
                .setName(source.getName())
                .setFormat(extension)
                .build());
        while (responses.hasNext()) {
            DownloadWorkloadResponse response = responses.next();
            downloads.add(response.getChunk());
            command.warn(response.getWarningsList());
        }
        int id = source.getName().length() - "workloads/".length();
        List<Path> written = downloads.keep(name -> stem + name.substring(id));
        if (!written.get(0).endsWith(stem + "." + extension)) {
            command.warn(WorkloadFiles.leftOver(written));
        }
        String more = written.size() > 1 ? " and " + (written.size() - 1) + " more" : "";
        command.print(source, out -> {
            if (command.announcesFiles()) {
                out.println("Wrote " + written.get(0) + more + ".");
            }
        });
    }

    private GraphServiceGrpc.GraphServiceBlockingStub graph() {
        return GraphServiceGrpc.newBlockingStub(command.channel("graph"));
    }

    private BuilderServiceGrpc.BuilderServiceBlockingStub builder() {
        return BuilderServiceGrpc.newBlockingStub(command.channel("graph"));
    }
}
