package dev.orrery.cli.model;

import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.Table;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import dev.orrery.proto.graph.v1.ListModelsRequest;
import dev.orrery.proto.graph.v1.ListModelsResponse;
import dev.orrery.proto.graph.v1.ModelSummary;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(name = "list", description = "List the models that have names.", footer = "%nExample:%n  orrery model list")
final class ListCommand extends ClientCommand {
    @Override
    protected void run() throws IOException {
        ListModelsResponse all =
                GraphServiceGrpc.newBlockingStub(channel("graph")).listModels(ListModelsRequest.getDefaultInstance());
        Table table = new Table("name", ">parameters", ">active", ">layers", ">training flops a token", ">KV a token");
        for (ModelSummary model : all.getModelsList()) {
            table.row(
                    model.getName(),
                    ShowCommand.billions(model.getParameterCount()),
                    ShowCommand.billions(model.getActiveParameterCount()),
                    model.getLayerCount(),
                    Units.flops(model.getFlopsPerToken()),
                    Units.bytes(model.getKvBytesPerToken()));
        }
        print(all, table::print);
    }
}
