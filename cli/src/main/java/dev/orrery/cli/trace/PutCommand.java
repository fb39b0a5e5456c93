package dev.orrery.cli.trace;

import dev.orrery.cli.shell.NameOptions;
import dev.orrery.cli.shell.StoreCommand;
import dev.orrery.pages.TraceTable;
import dev.orrery.proto.tracing.v1.Trace;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "put",
        description = "Import a run, and store its trace.",
        footer = "%nExample:%n  orrery trace put run/jacobi.sts --name jacobi")
final class PutCommand extends StoreCommand {
    @Parameters(paramLabel = "PATH", description = "A run's folder, or a file that stands for it.")
    String path = "";

    @Mixin
    NameOptions naming = new NameOptions();

    @Mixin
    CsvFlags csv = new CsvFlags();

    @Mixin
    KernelFlags kernels = new KernelFlags();

    @Override
    protected boolean storesData() {
        return true;
    }

    @Override
    protected void run() throws IOException {

        csv.open(this);
        Trace stored = new TraceArgument(path)
                .upload(
                        this,
                        kernels.options()
                                .setName(naming.nameFor(path))
                                .setReplace(naming.replaces())
                                .build());
        warn(stored.getWarningsList());
        csv.write(TraceTable.of(List.of(stored)));
        print(stored, out -> ListCommand.table(List.of(stored)).print(out));
    }
}
