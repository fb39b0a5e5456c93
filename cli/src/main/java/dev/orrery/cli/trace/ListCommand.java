package dev.orrery.cli.trace;

import dev.orrery.cli.shell.StoreCommand;
import dev.orrery.cli.shell.Table;
import dev.orrery.model.quantity.Units;
import dev.orrery.pages.TraceTable;
import dev.orrery.proto.tracing.v1.ListTracesRequest;
import dev.orrery.proto.tracing.v1.ListTracesResponse;
import dev.orrery.proto.tracing.v1.Trace;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "list", description = "List the stored traces.", footer = "%nExample:%n  orrery trace list")
final class ListCommand extends StoreCommand {
    @Mixin
    CsvFlags csv = new CsvFlags();

    static Table table(List<Trace> traces) {
        Table table = new Table("name", "format", ">ranks", ">events");
        traces.forEach(each -> table.row(
                each.getName(), each.getFormat(), Units.count(each.getPeCount()), Units.count(each.getEventCount())));
        return table;
    }

    @Override
    protected void run() throws IOException {
        csv.open(this);
        List<Trace> all = allPages(
                token -> TraceCommand.service(this)
                        .listTraces(ListTracesRequest.newBuilder()
                                .setPageToken(token)
                                .build()),
                ListTracesResponse::getTracesList,
                ListTracesResponse::getNextPageToken);
        csv.write(TraceTable.of(all));
        print(ListTracesResponse.newBuilder().addAllTraces(all).build(), table(all)::print);
    }
}
