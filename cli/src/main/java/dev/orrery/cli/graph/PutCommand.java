package dev.orrery.cli.graph;

import dev.orrery.cli.shell.NameOptions;
import dev.orrery.proto.graph.v1.ImportOptions;
import dev.orrery.proto.graph.v1.Workload;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "put",
        description = "Import a file or a folder, and store the workload.",
        footer = "%nExample:%n  orrery graph put examples/transformer.hlo --name transformer")
final class PutCommand extends WorkloadCommand {
    @Mixin
    NameOptions naming = new NameOptions();

    @Override
    protected boolean storesData() {
        return true;
    }

    @Override
    protected void run() throws IOException {

        ImportOptions options = ImportOptions.newBuilder()
                .setName(naming.nameFor(workload))
                .setReplace(naming.replaces())
                .addAllSettings(settings)
                .build();
        Workload stored = WorkloadArgument.of(this, workload).upload(this, options);
        warn(stored.getWarningsList());
        print(stored, out -> StatsCommand.describe(stored, out));
    }
}
