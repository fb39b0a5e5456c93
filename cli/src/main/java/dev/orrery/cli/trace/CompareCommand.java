package dev.orrery.cli.trace;

import dev.orrery.model.problem.Problem;
import dev.orrery.pages.TraceTable;
import dev.orrery.proto.tracing.v1.CompareTracesRequest;
import dev.orrery.proto.tracing.v1.Comparison;
import dev.orrery.proto.tracing.v1.RenderReportRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "compare",
        description =
                "Set runs side by side, and rank the routines that stop scaling or show how far a prediction is off.",
        footer = "%nExample:%n  orrery trace compare run-8 run-16 run-32")
final class CompareCommand extends AnalysisCommand {

    @Parameters(
            paramLabel = "TRACE",
            arity = "2..*",
            description = TraceArgument.HELP
                    + " The first is the baseline; runs that are given in alphabetical order are sorted by size.")
    List<String> traces = new ArrayList<>();

    @Option(
            names = "--metric",
            paramLabel = "NAME",
            order = 40,
            description = "The timers' metric, or a formula (default: time).")
    String metric = "";

    @Option(names = "--top", paramLabel = "N", order = 41, description = "Timers to list one by one (default: 15).")
    int top = 15;

    @Option(
            names = "--weak",
            order = 42,
            description = "Weak scaling: the work grows with the ranks, so ideal times stay level.")
    boolean weak;

    @Override
    List<String> traces() {
        return traces;
    }

    @Override
    void analyse(RenderReportRequest.Builder request) throws IOException {
        if (top < 1) {
            throw Problem.badInput("BAD_VALUE", "--top is " + top + ". Give 1 or more.");
        }
        request.setWeakScaling(weak).getClustersBuilder().setMetric(metric);
        Comparison.Builder merged = Comparison.newBuilder();
        TraceCommand.service(this)
                .compareTraces(CompareTracesRequest.newBuilder()
                        .addAllNames(request.getNamesList())
                        .addAllSelections(request.getSelectionsList())
                        .setTimers(request.getTimers())
                        .setWeakScaling(weak)
                        .setMetric(metric)
                        .build())
                .forEachRemaining(part -> merged.mergeFrom(part.getComparison()));
        warn(merged.getWarningsList());
        Comparison comparison = merged.build();
        csv.write(TraceTable.of(comparison));
        print(comparison, out -> new CompareText(comparison, top, out).print());
    }
}
