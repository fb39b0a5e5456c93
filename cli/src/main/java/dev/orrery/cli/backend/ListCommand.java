package dev.orrery.cli.backend;

import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.Table;
import dev.orrery.cli.shell.Uses;
import dev.orrery.proto.simulator.v1.BackendServiceGrpc;
import dev.orrery.proto.simulator.v1.ListBackendsRequest;
import dev.orrery.proto.simulator.v1.ListBackendsResponse;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
        name = "list",
        description = "List the registered back ends, with their health.",
        footer = "%nExample:%n  orrery backend list --server 127.0.0.1:7600")
@Uses("--backend")
final class ListCommand extends ClientCommand {
    @Override
    protected void run() throws IOException {
        ListBackendsResponse found = BackendServiceGrpc.newBlockingStub(channel("simulator"))
                .listBackends(ListBackendsRequest.getDefaultInstance());
        Table table = new Table("name", "health", "detail");
        found.getBackendsList()
                .forEach(each -> table.row(each.getName(), each.getHealthy() ? "ok" : "BROKEN", each.getDetail()));
        print(found, out -> {
            if (found.getBackendsCount() == 0) {
                out.println("No back end is registered. Give --backend NAME=ADDRESS where the simulator runs.");
            } else {
                table.print(out);
            }
        });
    }
}
