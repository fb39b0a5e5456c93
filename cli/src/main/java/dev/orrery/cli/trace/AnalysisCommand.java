package dev.orrery.cli.trace;

import com.google.common.collect.Comparators;
import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.Uses;
import dev.orrery.model.quantity.Quantities;
import dev.orrery.proto.tracing.v1.RenderReportRequest;
import dev.orrery.proto.tracing.v1.Selection;
import dev.orrery.proto.tracing.v1.Trace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that analyses a part of one or more traces, and can write a page about them. */
@Uses("--data")
abstract class AnalysisCommand extends ClientCommand {
    @Option(
            names = "--from",
            paramLabel = "TIME",
            order = 10,
            description = "The start of the time range, as in 1.5ms.")
    private String from = "0";

    @Option(names = "--to", paramLabel = "TIME", order = 11, description = "The end of the time range.")
    private @Nullable String to;

    @Option(
            names = {"--pes", "--ranks"},
            paramLabel = "PES",
            order = 12,
            description = "Only these ranks (PEs in Charm++), as in 0-3,8,16-64:16.")
    private String pes = "";

    @Option(names = "--phase", paramLabel = "PHASE", order = 13, description = "Only this phase, by name or number.")
    private String phase = "";

    @Option(names = "--summary", order = 14, description = "Read the run's summary files although it has logs too.")
    private boolean summary;

    @Option(
            names = "--report",
            paramLabel = "FILE.html",
            order = 20,
            description = "Write one page that works offline.")
    @Nullable
    Path report;

    @Mixin
    private KernelFlags kernels = new KernelFlags();

    /** The traces, as the user gave them. */
    abstract List<String> traces();

    /** Does the command's own work. What it adds to the request shapes the page. */
    abstract void analyse(RenderReportRequest.Builder request) throws IOException;

    @Override
    protected final boolean usesStoredData() {
        return traces().stream().anyMatch(text -> new TraceArgument(text).isStored());
    }

    @Override
    protected final void run() throws IOException {
        RenderReportRequest.Builder request = RenderReportRequest.newBuilder();
        Selection.Builder selection = request.getSelectionBuilder();
        selection
                .setBeginSeconds(Quantities.seconds(from))
                .setPes(pes)
                .setPhase(phase)
                .setSummary(summary);
        if (to != null) {
            selection.setEndSeconds(Quantities.seconds(to));
        }
        ReportFile page = report == null ? null : new ReportFile(this, report);
        boolean distinct =
                traces().stream().map(TraceArgument::titleOf).distinct().count() == traces().size();
        List<Trace> runs = new ArrayList<>();
        for (String text : traces()) {
            runs.add(new TraceArgument(text)
                    .resolve(
                            this,
                            kernels.options()
                                    .setTitle(distinct ? TraceArgument.titleOf(text) : text)
                                    .build()));
        }
        // A wildcard puts run-16 before run-2, which is nobody's choice of baseline.
        if (Comparators.isInOrder(traces(), Comparator.naturalOrder())) {
            runs.sort(Comparator.comparingInt(Trace::getPeCount));
        }
        runs.forEach(run -> request.addNames(run.getName()));
        analyse(request);
        if (page != null) {
            page.write(request.build());
        }
    }
}
