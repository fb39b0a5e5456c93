package dev.orrery.cli.graph;

import com.google.protobuf.Message;
import dev.orrery.cli.shell.DeletingCommand;
import dev.orrery.proto.graph.v1.DeleteWorkloadRequest;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import picocli.CommandLine.Command;

@Command(
        name = "delete",
        description = "Delete a stored workload.",
        footer = "%nExample:%n  orrery graph delete transformer")
final class DeleteCommand extends DeletingCommand {
    @Override
    protected Message delete(String name) {
        return GraphServiceGrpc.newBlockingStub(channel("graph"))
                .deleteWorkload(DeleteWorkloadRequest.newBuilder().setName(name).build());
    }
}
