package dev.orrery.cli.trace;

import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Quantities;
import dev.orrery.pages.TraceTable;
import dev.orrery.proto.tracing.v1.Metric;
import dev.orrery.proto.tracing.v1.Profile;
import dev.orrery.proto.tracing.v1.ProfileTraceRequest;
import dev.orrery.proto.tracing.v1.RenderReportRequest;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "profile",
        description = "Rank the causes of lost time, and show where the rest went.",
        footer = "%nExample:%n  orrery trace profile run/jacobi.sts --from 2s --pes 0-15 --report jacobi.html")
final class ProfileCommand extends AnalysisCommand {
    @Parameters(paramLabel = "TRACE", description = TraceArgument.HELP)
    String trace = "";

    @Option(names = "--callpaths", order = 40, description = "Also list the timers under their callers.")
    boolean callpaths;

    @Option(
            names = "--metric",
            paramLabel = "NAME",
            order = 41,
            description = "List only this metric, or a formula such as PAPI_TOT_INS/PAPI_TOT_CYC (default: all).")
    String metric = "";

    @Option(names = "--top", paramLabel = "N", order = 42, description = "Rows in each table (default: 12).")
    int top = 12;

    @Option(names = "--bin", paramLabel = "TIME", order = 43, description = "The width of the bins of use over time.")
    String bin = "0";

    @Option(names = "--per-pe", order = 44, description = "With --json, add each rank's own timers and bins.")
    boolean perPe;

    @Override
    List<String> traces() {
        return List.of(trace);
    }

    @Override
    void analyse(RenderReportRequest.Builder request) throws IOException {
        if (top < 1) {
            throw Problem.badInput("BAD_TOP", "--top is " + top + ". Give 1 or more.");
        }
        request.getClustersBuilder().setMetric(metric);
        Profile profile = profile(
                        request,
                        ProfileTraceRequest.newBuilder()
                                .setBinSeconds(Quantities.seconds(bin))
                                .setPerPe(perPe)
                                .setMetric(metric))
                .setTrace(trace)
                .build();
        List<Metric> metrics = metric.isEmpty()
                ? profile.getMetricsList()
                : List.of(Names.choose("metric", metric, profile.getMetricsList(), Metric::getName));
        warn(profile.getWarningsList());
        csv.write(TraceTable.of(profile));
        print(profile, out -> new ProfileText(profile, top, out).print(metrics, callpaths || timers.asksForPaths()));
    }
}
