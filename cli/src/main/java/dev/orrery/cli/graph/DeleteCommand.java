package dev.orrery.cli.graph;

import com.google.protobuf.Message;
import dev.orrery.cli.shell.DeletingCommand;
import dev.orrery.kit.transfer.RemoteWorkloads;
import picocli.CommandLine.Command;

@Command(
        name = "delete",
        description = "Delete a stored workload.",
        footer = "%nExample:%n  orrery graph delete transformer")
final class DeleteCommand extends DeletingCommand {
    @Override
    protected Message delete(String name) {
        return RemoteWorkloads.delete(channel("graph"), name);
    }
}
