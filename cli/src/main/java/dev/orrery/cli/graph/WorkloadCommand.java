package dev.orrery.cli.graph;

import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.Uses;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import dev.orrery.proto.graph.v1.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A graph command whose first argument is a workload. */
@Uses("--data")
abstract class WorkloadCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "WORKLOAD", description = WorkloadArgument.HELP)
    String workload = "";

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Give a value that the files lack.")
    List<String> settings = new ArrayList<>();

    Workload resolve() throws IOException {
        return WorkloadArgument.of(this, workload).resolve(this, settings);
    }

    GraphServiceGrpc.GraphServiceBlockingStub graph() {
        return GraphServiceGrpc.newBlockingStub(channel("graph"));
    }
}
