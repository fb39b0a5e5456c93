package dev.orrery.cli.operator;

import com.google.longrunning.CancelOperationRequest;
import com.google.longrunning.GetOperationRequest;
import com.google.longrunning.ListOperationsRequest;
import com.google.longrunning.ListOperationsResponse;
import com.google.longrunning.Operation;
import com.google.longrunning.OperationsGrpc;
import com.google.protobuf.Any;
import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.JsonPrinter;
import dev.orrery.cli.shell.Services;
import dev.orrery.cli.shell.StoreCommand;
import dev.orrery.cli.shell.Table;
import dev.orrery.kit.hosting.Service;
import dev.orrery.model.problem.Names;
import dev.orrery.proto.type.v1.Progress;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code orrery operation}. */
@Command(
        description = "List, wait for and cancel long work on a server.",
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {OperationCommand.ListAll.class, OperationCommand.Wait.class, OperationCommand.Cancel.class})
public final class OperationCommand {
    @Command(
            name = "list",
            description = "List operations, running and finished.",
            footer = "%nExample:%n  orrery operation list --server 127.0.0.1:7600")
    static final class ListAll extends ClientCommand {
        @Override
        protected void run() throws IOException {
            ListOperationsResponse.Builder all = ListOperationsResponse.newBuilder();
            Table table = new Table("name", "state", "work");
            for (Service service :
                    Services.all().stream().filter(Service::keepsData).toList()) {
                all.addAllOperations(StoreCommand.allPages(
                        token -> OperationsGrpc.newBlockingStub(channel(service.name()))
                                .listOperations(ListOperationsRequest.newBuilder()
                                        .setName(service.name() + "/")
                                        .setPageToken(token)
                                        .build()),
                        ListOperationsResponse::getOperationsList,
                        ListOperationsResponse::getNextPageToken));
            }
            for (Operation operation : all.getOperationsList()) {
                Progress progress = operation.getMetadata().unpack(Progress.class);
                String state = operation.hasError() ? "failed" : operation.getDone() ? "done" : progress.getStage();
                table.row(operation.getName(), state, progress.getTitle());
            }
            print(all.build(), table::print);
        }
    }

    @Command(
            name = "wait",
            description = "Wait for an operation, and print its result as JSON.",
            footer = "%nExample:%n  orrery operation wait simulator/operations/ID --server 127.0.0.1:7600")
    static final class Wait extends Named {
        @Override
        protected void run() throws IOException {
            Any result = follow(operations()
                    .getOperation(GetOperationRequest.newBuilder().setName(name).build()));
            JsonPrinter.print(result, out());
        }
    }

    @Command(
            name = "cancel",
            description = "Stop an operation.",
            footer = "%nExample:%n  orrery operation cancel simulator/operations/ID --server 127.0.0.1:7600")
    static final class Cancel extends Named {
        @Override
        protected void run() throws IOException {
            print(
                    operations()
                            .cancelOperation(CancelOperationRequest.newBuilder()
                                    .setName(name)
                                    .build()),
                    out -> {});
        }
    }

    abstract static class Named extends ClientCommand {
        @Parameters(paramLabel = "NAME", description = "As --detach or \"orrery operation list\" printed it.")
        String name = "";

        OperationsGrpc.OperationsBlockingStub operations() {
            return OperationsGrpc.newBlockingStub(
                    channel(Names.choose("service", name.split("/", 2)[0], Services.all(), Service::name)
                            .name()));
        }
    }
}
