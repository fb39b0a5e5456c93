package dev.orrery.cli.trace;

import dev.orrery.cli.shell.Table;
import dev.orrery.model.quantity.Quantities;
import dev.orrery.model.quantity.Units;
import dev.orrery.pages.TraceTable;
import dev.orrery.proto.tracing.v1.ClusterTracesRequest;
import dev.orrery.proto.tracing.v1.Clustering;
import dev.orrery.proto.tracing.v1.Point;
import dev.orrery.proto.tracing.v1.RenderReportRequest;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "cluster",
        description = "Group the ranks of one run, or several runs, by where their time goes.",
        footer = "%nExample:%n  orrery trace cluster run-32 --clusters 2")
final class ClusterCommand extends AnalysisCommand {
    private static final int MEMBERS_SHOWN = 16;
    private static final int PAIRS_SHOWN = 5;

    private record Pair(String first, String second, double correlation) {}

    @Parameters(paramLabel = "TRACE", arity = "1..*", description = TraceArgument.HELP)
    List<String> traces = new ArrayList<>();

    @Option(
            names = {"--clusters", "-k"},
            paramLabel = "K",
            order = 40,
            description = "How many (default: the fewest that explain 90%% of the variance).")
    int clusters;

    @Option(
            names = "--top",
            paramLabel = "N",
            order = 41,
            description = "Keep so many of the largest timers (default: 10).")
    int top;

    @Option(
            names = "--least-share",
            paramLabel = "SHARE",
            order = 42,
            description = "Drop timers below this share, as in 1%%.")
    String leastShare = "0";

    @Option(
            names = "--metric",
            paramLabel = "NAME",
            order = 43,
            description = "The timers' metric, or a formula (default: time).")
    String metric = "";

    @Override
    List<String> traces() {
        return traces;
    }

    @Override
    void analyse(RenderReportRequest.Builder request) throws IOException {
        request.getClustersBuilder()
                .setMetric(metric)
                .setClusterCount(clusters)
                .setDimensionCount(top)
                .setLeastShareRatio(Quantities.ratio(leastShare));
        request.setClustersFirst(true);
        Clustering.Builder merged = Clustering.newBuilder();
        TraceCommand.service(this)
                .clusterTraces(ClusterTracesRequest.newBuilder()
                        .addAllNames(request.getNamesList())
                        .addAllSelections(request.getSelectionsList())
                        .setTimers(request.getTimers())
                        .setOptions(request.getClusters())
                        .build())
                .forEachRemaining(part -> merged.mergeFrom(part.getClustering()));
        Clustering clustering = merged.build();
        warn(clustering.getWarningsList());
        csv.write(TraceTable.of(clustering));
        print(clustering, out -> {
            members(clustering, out);
            centres(clustering, out);
            structure(clustering, out);
        });
    }

    private static void members(Clustering clustering, PrintWriter out) {
        Table table = new Table(">cluster", ">size", "members");
        for (int i = 0; i < clustering.getClustersCount(); i++) {
            int cluster = i;
            int size = clustering.getClusters(i).getPointCount();
            String names = clustering.getPointsList().stream()
                    .filter(point -> point.getCluster() == cluster)
                    .limit(MEMBERS_SHOWN)
                    .map(Point::getName)
                    .collect(Collectors.joining(" "));
            table.row(i + 1, Units.count(size), names + (size > MEMBERS_SHOWN ? " …" : ""));
        }
        table.print(out);
    }

    private static void centres(Clustering clustering, PrintWriter out) {
        out.println("\nMean exclusive " + Table.printable(clustering.getMetric().getName()));
        Table table = new Table(Stream.concat(
                        IntStream.rangeClosed(1, clustering.getClustersCount()).mapToObj(i -> ">cluster " + i),
                        Stream.of("timer"))
                .toArray(String[]::new));
        for (int i = 0; i < clustering.getDimensionsCount(); i++) {
            List<String> cells = new ArrayList<>();
            for (var cluster : clustering.getClustersList()) {
                cells.add(ProfileText.value(clustering.getMetric(), cluster.getCentre(i)));
            }
            cells.add(ProfileText.name(clustering.getDimensions(i)));
            table.row(cells.toArray());
        }
        table.print(out);
    }

    private static void structure(Clustering clustering, PrintWriter out) {
        if (clustering.getComponentsCount() == 0) {
            return;
        }
        out.println("\nThe principal components carry "
                + clustering.getComponentsList().stream()
                        .limit(3)
                        .map(each -> Units.percent(each.getShareRatio()))
                        .collect(Collectors.joining(", "))
                + " of the variance.\n\nStrongest correlations");
        List<Pair> pairs = new ArrayList<>();
        for (int a = 0; a < clustering.getDimensionsCount(); a++) {
            for (int b = 0; b < a; b++) {
                pairs.add(new Pair(
                        clustering.getDimensions(b),
                        clustering.getDimensions(a),
                        clustering.getCorrelations(a).getValues(b)));
            }
        }
        Table table = new Table(">", "");
        pairs.stream()
                .sorted(Comparator.comparingDouble(pair -> -Math.abs(pair.correlation())))
                .limit(PAIRS_SHOWN)
                .forEach(pair -> table.row(Units.number(pair.correlation()), ProfileText.name(pair.first()))
                        .row("", ProfileText.name(pair.second())));
        table.print(out);
    }
}
