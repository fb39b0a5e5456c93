package dev.orrery.cli.trace;

import dev.orrery.kit.access.OwnPages;
import dev.orrery.kit.access.SocketTable;
import dev.orrery.model.problem.Problem;
import dev.orrery.pages.TraceTable;
import dev.orrery.pages.ViewServer;
import dev.orrery.proto.tracing.v1.GetReportRequest;
import dev.orrery.proto.tracing.v1.GetTraceRequest;
import dev.orrery.proto.tracing.v1.GetWindowRequest;
import dev.orrery.proto.tracing.v1.ProfileTraceRequest;
import dev.orrery.proto.tracing.v1.RenderReportRequest;
import dev.orrery.proto.tracing.v1.Report;
import dev.orrery.proto.tracing.v1.Selection;
import dev.orrery.proto.tracing.v1.Trace;
import dev.orrery.proto.tracing.v1.Window;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "view",
        description = "Serve a trace to your browser on this machine, or with --report write its page.",
        footer = "%nExample:%n  orrery trace view run/jacobi.sts")
final class ViewCommand extends AnalysisCommand {
    @Parameters(
            paramLabel = "TRACE",
            arity = "1..*",
            description = TraceArgument.HELP + " Any after the first are compared with it.")
    List<String> traces = new ArrayList<>();

    @Option(
            names = "--port",
            paramLabel = "PORT",
            order = 40,
            description = "The port on 127.0.0.1 (default: any free one).")
    int port;

    @Override
    List<String> traces() {
        return traces;
    }

    @Override
    void analyse(RenderReportRequest.Builder request) throws IOException {
        if (csv.isWanted()) {
            csv.write(TraceTable.of(
                    profile(request, ProfileTraceRequest.newBuilder()).build()));
        }
        var tracing = TraceCommand.service(this);
        Trace trace = tracing.getTrace(GetTraceRequest.newBuilder()
                        .setName(request.getNames(0))
                        .build())
                .getTrace();
        warn(trace.getWarningsList());
        if (report != null) {
            print(trace, out -> {});
            return;
        }
        ByteArrayOutputStream page = new ByteArrayOutputStream();
        for (var pieces = tracing.renderReport(request.setServed(true).build()); pieces.hasNext(); ) {
            pieces.next().getChunk().getData().writeTo(page);
        }
        try (ViewServer server = listen(
                page.toByteArray(),
                window -> tracing.getWindow(
                                window.toBuilder().setName(trace.getName()).build())
                        .getWindow(),
                range -> reportOf(request.build(), range))) {
            out().println("Open " + server.address() + " in a browser. Ctrl-C stops it.");
            out().flush();
            new CountDownLatch(1).await();
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    /** The first trace within a range, and with the rest of its selection. */
    private Report reportOf(RenderReportRequest whole, Selection range) {
        RenderReportRequest.Builder page = whole.toBuilder();
        page.getSelectionsBuilder(0).setBeginSeconds(range.getBeginSeconds()).setEndSeconds(range.getEndSeconds());
        Report.Builder merged = Report.newBuilder();
        TraceCommand.service(this)
                .getReport(GetReportRequest.newBuilder().setPage(page).build())
                .forEachRemaining(part -> merged.mergeFrom(part.getReport()));
        return merged.build();
    }

    private ViewServer listen(
            byte[] page, Function<GetWindowRequest, Window> windows, Function<Selection, Report> reports) {
        if (!SocketTable.SYSTEM.exists()) {
            throw Problem.badInput(
                    "UNKNOWN_USERS",
                    "This system cannot say which user asks for a page, so anyone on it could read yours. Write the page to"
                            + " a file with --report.");
        }
        try {
            return new ViewServer(port, new OwnPages(SocketTable.SYSTEM), page, windows, reports);
        } catch (IOException | IllegalArgumentException e) {
            throw Problem.badInput(
                            "CANNOT_LISTEN",
                            "Cannot listen on port " + port + " (" + e.getMessage() + "). Choose another with --port.")
                    .causedBy(e);
        }
    }
}
