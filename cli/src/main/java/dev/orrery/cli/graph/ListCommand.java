package dev.orrery.cli.graph;

import dev.orrery.cli.shell.StoreCommand;
import dev.orrery.cli.shell.Table;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import dev.orrery.proto.graph.v1.ListWorkloadsRequest;
import dev.orrery.proto.graph.v1.ListWorkloadsResponse;
import dev.orrery.proto.graph.v1.Workload;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "list", description = "List the stored workloads.", footer = "%nExample:%n  orrery graph list")
final class ListCommand extends StoreCommand {

    @Override
    protected void run() throws IOException {
        var graph = GraphServiceGrpc.newBlockingStub(channel("graph"));
        List<Workload> all = allPages(
                token -> graph.listWorkloads(
                        ListWorkloadsRequest.newBuilder().setPageToken(token).build()),
                ListWorkloadsResponse::getWorkloadsList,
                ListWorkloadsResponse::getNextPageToken);
        Table table = new Table("name", "format", ">ranks", ">instructions");
        for (Workload each : all) {
            table.row(each.getName(), each.getFormat(), each.getRankCount(), Units.count(each.getInstructionCount()));
        }
        print(ListWorkloadsResponse.newBuilder().addAllWorkloads(all).build(), table::print);
    }
}
