package dev.orrery.cli.paragraph;

import dev.orrery.cli.graph.WorkloadArgument;
import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.proto.graph.v1.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** One of ParaGraph's tools. It reads files, never stored workloads, and prints only what upstream's prints. */
abstract class Tool extends ClientCommand {
    static final String INPUT = "A .pb or .textproto graph.";
    static final String OUTPUT = "The graph to write: .pb or .textproto.";

    @Override
    public boolean announcesFiles() {
        return false;
    }

    Workload read(Path file) throws IOException {
        return WorkloadArgument.of(this, (WorkloadArgument.isName(file.toString()) ? "./" : "") + file)
                .resolve(this, List.of());
    }
}
