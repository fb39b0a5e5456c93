package dev.orrery.cli.graph;

import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.LocalFiles;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.transfer.Uploader;
import dev.orrery.llm.file.Models;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.graph.v1.DeleteWorkloadRequest;
import dev.orrery.proto.graph.v1.GetWorkloadRequest;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import dev.orrery.proto.graph.v1.ImportOptions;
import dev.orrery.proto.graph.v1.PutWorkloadRequest;
import dev.orrery.proto.graph.v1.TrainingSpec;
import dev.orrery.proto.graph.v1.UploadWorkloadRequest;
import dev.orrery.proto.graph.v1.UploadWorkloadResponse;
import dev.orrery.proto.graph.v1.Workload;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a user gives as WORKLOAD: a file, a folder of per-rank files, a prefix of Chakra traces, or a stored name.
 *
 * @param companions files that Chakra traces need for their groups
 */
public record WorkloadArgument(String text, List<Path> companions) {
    public static final String HELP =
            "A file, a folder of per-rank files, a model such as llama3-70b, or a stored name.";

    public WorkloadArgument(String text) {
        this(text, List.of());
    }

    public boolean isStored() {
        return !Files.exists(Path.of(text))
                && !WorkloadFiles.isPrefix(Path.of(text))
                && !TrainingArgument.isPreset(text)
                && text.matches("(workloads/)?[A-Za-z0-9][\\w.-]*");
    }

    /** Finds the stored workload, or imports the files for as long as the command runs. */
    public Workload resolve(ClientCommand command, List<String> settings) throws IOException {
        var graph = GraphServiceGrpc.newBlockingStub(command.channel("graph"));
        if (isStored()) {
            if (!settings.isEmpty()) {
                throw Problem.badInput(
                        "ALREADY_IMPORTED",
                        "\"" + settings.get(0) + "\" is a setting for an import, but \"" + text + "\" is not a file."
                                + " Give it to \"orrery graph put\", or name the file.");
            }
            return find(graph);
        }
        return deletedAtEnd(
                command,
                upload(
                        command,
                        ImportOptions.newBuilder().addAllSettings(settings).build()));
    }

    /** A workload that was stored for one command alone. */
    public static Workload deletedAtEnd(ClientCommand command, Workload workload) throws IOException {
        var graph = GraphServiceGrpc.newBlockingStub(command.channel("graph"));
        command.atEnd(() -> {
            if (!command.hasLeftWork()) {
                var unused = graph.deleteWorkload(DeleteWorkloadRequest.newBuilder()
                        .setName(workload.getName())
                        .build());
            } else if (!command.detaches()) {
                command.warn(List.of(
                        "The upload " + workload.getName() + " stays stored for that work. Delete it afterwards."));
            }
        });
        return workload;
    }

    public Workload upload(ClientCommand command, ImportOptions options) throws IOException {
        Optional<TrainingSpec> training = TrainingArgument.read(text, options.getSettingsList());
        if (training.isPresent()) {
            return GraphServiceGrpc.newBlockingStub(command.channel("graph"))
                    .putWorkload(PutWorkloadRequest.newBuilder()
                            .setOptions(options)
                            .addAllFiles(TrainingArgument.filesOf(training.get()))
                            .build())
                    .getWorkload();
        }
        List<Path> files = new ArrayList<>(WorkloadFiles.of(Path.of(text)));
        if (WorkloadFiles.areChakra(files)) {
            files.addAll(companions);
        }
        var graph = GraphServiceGrpc.newStub(command.channel("graph"));
        return Uploader.<UploadWorkloadRequest, UploadWorkloadResponse>call(graph::uploadWorkload, send -> {
                    send.accept(UploadWorkloadRequest.newBuilder()
                            .setOptions(options)
                            .build());
                    LocalFiles.send(
                            files,
                            chunk -> send.accept(UploadWorkloadRequest.newBuilder()
                                    .setChunk(chunk)
                                    .build()));
                })
                .getWorkload();
    }

    private Workload find(GraphServiceGrpc.GraphServiceBlockingStub graph) {
        try {
            return graph.getWorkload(
                            GetWorkloadRequest.newBuilder().setName(text).build())
                    .getWorkload();
        } catch (StatusRuntimeException e) {
            Problem problem = Statuses.problemOf(e);
            if (problem.kind() == Problem.Kind.NOT_FOUND
                    && Names.nearest(text, Models.names()).isPresent()) {
                throw Names.unknown("model", text, Models.names()).at(text + " is not a file or a stored workload");
            }
            if (problem.kind() != Problem.Kind.NOT_FOUND) {
                throw problem;
            }
            String models = text.startsWith("workloads/") || text.matches(".*\\.[A-Za-z]+")
                    ? ""
                    : " The models that have names are " + String.join(", ", Models.names())
                            + ". For another, give the path of its Hugging Face config.json.";
            throw new Problem(
                    problem.kind(),
                    problem.reason(),
                    text + " is not a file or a folder: " + problem.message() + models);
        }
    }
}
