package dev.orrery.cli.trace;

import com.google.protobuf.Message;
import dev.orrery.cli.shell.DeletingCommand;
import dev.orrery.proto.tracing.v1.DeleteTraceRequest;
import picocli.CommandLine.Command;

@Command(name = "delete", description = "Delete a stored trace.", footer = "%nExample:%n  orrery trace delete jacobi")
final class DeleteCommand extends DeletingCommand {
    @Override
    protected Message delete(String name) {
        return TraceCommand.service(this)
                .deleteTrace(DeleteTraceRequest.newBuilder().setName(name).build());
    }
}
