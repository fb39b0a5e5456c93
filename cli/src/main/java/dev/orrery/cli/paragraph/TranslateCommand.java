package dev.orrery.cli.paragraph;

import dev.orrery.cli.graph.WorkloadArgument;
import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.LocalFiles;
import dev.orrery.cli.shell.Uses;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.translator.v1.Export;
import dev.orrery.proto.translator.v1.ExportGraphsRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code orrery translate}. */
@Command(
        name = "translate",
        description = "Write any workload as ParaGraph graphs, one for each rank, lowered to messages.",
        footer =
                "%nExample:%n  orrery translate examples/transformer.hlo graphs --translation examples/translation.json")
@Uses("--data")
public final class TranslateCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "WORKLOAD", description = WorkloadArgument.HELP)
    private String workload = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "DIR", description = "Where to write (default: here).")
    private Path folder = Path.of("");

    @Option(
            names = "--translation",
            paramLabel = "FILE",
            description = "A translation config. Without one, graphs are only individualized and tagged.")
    private @Nullable Path config;

    @Option(names = "--format", paramLabel = "FORMAT", description = "pb (the default) or textproto.")
    private String format = "";

    @Option(names = "--rank", paramLabel = "RANK", split = ",", description = "Write only these ranks' graphs.")
    private List<Integer> ranks = new ArrayList<>();

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Give a value that the files lack.")
    private List<String> settings = new ArrayList<>();

    @Override
    protected void run() throws IOException {
        WorkloadArgument source = WorkloadArgument.of(this, workload);
        // A new folder is made only once there is something to put in it.
        Path target = folder.toAbsolutePath().normalize();
        Path existing = target;
        while (!Files.exists(existing)) {
            existing = Objects.requireNonNull(existing.getParent());
        }
        GraphFiles files = new GraphFiles(this, existing);
        var request = ExportGraphsRequest.newBuilder().setFormat(format).addAllProcessors(ranks);
        if (config != null) {
            request.setConfig(LocalFiles.small(config));
        }
        request.setWorkload(source.resolve(this, settings).getName());
        String stem = GraphFiles.stemOf(Path.of(workload));
        Export export =
                files.save(request, existing.relativize(target).resolve(stem).toString());
        print(
                export,
                out -> out.println("Wrote " + Units.count(export.getGraphCount(), "graph") + " with "
                        + Units.count(export.getInstructionCount(), "instruction") + ", as " + folder.resolve(stem)
                        + ".RANK." + (format.isEmpty() ? "pb" : format) + "."));
    }
}
