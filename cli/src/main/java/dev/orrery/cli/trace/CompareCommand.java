package dev.orrery.cli.trace;

import dev.orrery.cli.shell.Table;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.tracing.v1.CompareTracesRequest;
import dev.orrery.proto.tracing.v1.ComparedRun;
import dev.orrery.proto.tracing.v1.Comparison;
import dev.orrery.proto.tracing.v1.RenderReportRequest;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "compare",
        description = "Set runs side by side, and show how they scale.",
        footer = "%nExample:%n  orrery trace compare run-8 run-16 run-32")
final class CompareCommand extends AnalysisCommand {
    private static final int TIMERS_SHOWN = 15;

    @Parameters(paramLabel = "TRACE", arity = "2..*", description = TraceArgument.HELP + " The first is the baseline.")
    List<String> traces = new ArrayList<>();

    @Option(names = "--metric", paramLabel = "NAME", order = 40, description = "The timers' metric (default: time).")
    String metric = "";

    @Override
    List<String> traces() {
        return traces;
    }

    @Override
    void analyse(RenderReportRequest.Builder request) throws IOException {
        request.getClustersBuilder().setMetric(metric);
        Comparison.Builder merged = Comparison.newBuilder();
        TraceCommand.service(this)
                .compareTraces(CompareTracesRequest.newBuilder()
                        .addAllNames(request.getNamesList())
                        .setSelection(request.getSelection())
                        .setMetric(metric)
                        .build())
                .forEachRemaining(part -> merged.mergeFrom(part.getComparison()));
        warn(merged.getWarningsList());
        Comparison comparison = merged.build();
        print(comparison, out -> describe(comparison, out));
    }

    private static void describe(Comparison comparison, PrintWriter out) {
        Table runs = new Table(
                ">", "run", ">PEs", ">time", ">speed-up", ">efficiency", ">balance", "first cause of lost time");
        int place = 0;
        for (ComparedRun run : comparison.getRunsList()) {

            String cause = run.getCausesCount() == 0
                    ? ""
                    : run.getCauses(0).getTitle() + ", "
                            + Units.percent(run.getCauses(0).getShareRatio());
            runs.row(
                    ++place + ".",
                    run.getTitle(),
                    Units.count(run.getPeCount()),
                    Units.seconds(run.getSeconds()),
                    Units.number(run.getSpeedupRatio()),
                    Units.percent(run.getEfficiencyRatio()),
                    Units.percent(run.getBalanceRatio()),
                    cause);
        }
        runs.print(out);
        out.println("\nExclusive " + Table.printable(comparison.getMetric().getName()) + ", as means over PEs");
        TimerColumns timers = new TimerColumns(comparison.getMetric(), "run", comparison.getRunsCount());
        comparison.getTimersList().stream()
                .limit(TIMERS_SHOWN)
                .forEach(timer -> timers.add(timer.getName(), timer.getExclusiveList().stream()));
        timers.table().print(out);
    }
}
