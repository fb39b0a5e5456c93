package dev.orrery.cli.study;

import dev.orrery.cli.shell.Table;
import dev.orrery.model.quantity.Units;
import dev.orrery.pages.BestPoint;
import dev.orrery.proto.simulator.v1.ClusterSize;
import dev.orrery.proto.simulator.v1.Evaluation;
import dev.orrery.proto.simulator.v1.Objective;
import dev.orrery.proto.simulator.v1.Rejection;
import dev.orrery.proto.simulator.v1.Sizing;
import dev.orrery.proto.simulator.v1.Study;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A study for people. */
record StudyText(Study study, int top, PrintWriter out) {
    private static final int MOST_METRICS = 6;
    private static final Map<String, String> DEGREES = Map.of(
            "parallel.tensor",
            "TP",
            "parallel.pipeline",
            "PP",
            "parallel.virtual_stages",
            "VPP",
            "parallel.context",
            "CP",
            "parallel.data",
            "DP",
            "parallel.expert",
            "EP");
    private static final List<String> SERVING_METRICS = List.of(
            "cost", "ttft_seconds", "tpot_seconds", "tokens_per_second", "tokens_per_second_per_device", "devices");
    private static final List<String> LAYOUT_METRICS =
            List.of("seconds", "utilisation", "memory_bytes", "goodput", "days", "cost", "deadline_chance");

    private static final List<String> USUAL_METRICS = List.of(
            "cost",
            "days",
            "deadline_chance",
            "devices",
            "memory_bytes",
            "seconds",
            "tokens_per_second",
            "utilisation");
    private static final List<String> NETWORK_METRICS =
            List.of("cost", "seconds", "links", "switches", "bisection", "exposed_communication");

    static void list(List<Study> studies, PrintWriter out) {
        if (studies.isEmpty()) {
            out.println("No studies are stored.");
            return;
        }
        Table table = new Table("name", "started", "state", "strategy", ">evaluations", "best", "title");
        for (Study study : studies) {
            String metric = study.getObjectives(0).getMetric();
            table.row(
                    study.getName(),
                    study.getStartTime(),
                    study.getFinished() ? "finished" : "unfinished",
                    study.getStrategy(),
                    Units.count(study.getEvaluationCount()),
                    study.hasBest() ? heading(study, metric) + " " + metric(study.getBest(), metric) : "",
                    study.getTitle());
        }
        table.print(out);
    }

    void print() {
        out.println(Table.printable(study.getTitle()) + ": " + Units.count(study.getEvaluationCount(), "evaluation")
                + " by " + study.getStrategy() + " in " + Units.seconds(study.getElapsedSeconds()) + ". " + ending());
        if (study.getSizing().getSizesCount() > 1 || study.getSizing().getDeadlineDays() > 0) {
            sizes();
        }
        if (study.getParetoFrontCount() > 0) {
            points(
                    "Pareto front (" + Units.count(study.getParetoFrontCount(), "point") + ")",
                    study.getParetoFrontList());
        } else if (study.hasBest() && study.getSizing().getSizesCount() <= 1) {
            points(study.hasSizing() ? "Fastest layouts" : "Best points", study.getRankingList());
        }
        if (study.hasImportance()) {
            importance();
        }
        if (study.hasBest() && study.getAssumptionsCount() > 0) {
            out.println();
            study.getAssumptionsList().forEach(out::println);
        }
        if (study.hasBest()) {
            out.println("\nBest"
                    + (study.getObjectivesCount() > 1
                            ? " by " + heading(study, study.getObjectives(0).getMetric())
                            : "")
                    + ": " + Table.printable(new BestPoint(study).keys()));
            if (study.getBestRemeasured()) {
                remeasured();
            }
            new BestPoint(study)
                    .command()
                    .ifPresent(command -> out.println("To repeat it: " + Table.printable(command)));
        }
        if (study.getRejectionsCount() > 0) {
            out.println("\nRejected: " + Units.count(study.getInfeasibleCount()) + " infeasible, "
                    + Units.count(study.getFailedCount()) + " failed");
            Table table = new Table(">", "");
            for (Rejection each : study.getRejectionsList()) {
                table.row(Units.count(each.getCount()), each.getExample().getReason())
                        .row("", "first at " + settings(each.getExample()));
            }
            table.print(out);
        }
        // The cores of one machine are all alike.
        if (study.getDevicesCount() > 1
                && !study.getDevicesList().stream()
                        .allMatch(each -> each.getDevice().startsWith("local/core"))) {
            out.println();
            Table table = new Table("device", ">evaluations", ">busy");
            study.getDevicesList()
                    .forEach(each -> table.row(
                            each.getDevice(), Units.count(each.getTaskCount()), Units.seconds(each.getSeconds())));
            table.print(out);
        }
    }

    private void importance() {
        out.println("\nWhat moves " + heading(study, study.getObjectives(0).getMetric()) + " (by a model that explains "
                + Units.percent(study.getImportance().getExplained()) + " of its variance)");
        Table table = new Table("parameter", ">share");
        study.getImportance()
                .getParametersList()
                .forEach(each -> table.row(each.getName(), Units.percent(each.getShare())));
        table.print(out);
    }

    private void remeasured() {
        Evaluation best = study.getBest();
        out.println("Measured " + best.getMeasurementCount() + " more times, with standard errors: "
                + study.getObjectivesList().stream()
                        .map(Objective::getMetric)
                        .map(name -> heading(study, name) + " " + metric(best, name) + " +/- "
                                + amount(name, best.getStandardErrorsOrDefault(name, 0)))
                        .collect(Collectors.joining(", "))
                + ". The values in the table were chosen for being good, and flatter.");
    }

    private String ending() {
        return switch (study.getStopReason()) {
            case "" -> "It is running, or was interrupted.";
            case "target" -> "It reached its target.";
            case "budget" -> "Its budget is spent.";
            case "time" -> "Its time is up.";
            case "shortlist" -> "No other layout looks likely to win.";
            default -> "It has no points left to try.";
        };
    }

    private void sizes() {
        Sizing sizing = study.getSizing();
        List<Evaluation> bests = sizing.getSizesList().stream()
                .filter(ClusterSize::hasBest)
                .map(ClusterSize::getBest)
                .toList();
        List<String> parameters =
                varying(bests).stream().filter(name -> !name.equals("nodes")).toList();
        Table table = new Table(join(List.of(">nodes", ">devices"), headings(parameters), List.of(">scaling", ""))
                .toArray(String[]::new));
        for (ClusterSize size : sizing.getSizesList()) {
            String remark = size.getLayoutCount() == 0
                    ? "no layout fits"
                    : !size.hasBest() && size.getEvaluatedCount() > 0
                            ? "all rejected"
                            : size.getMeetsDeadline() ? "in time" : "";
            table.row(join(
                            List.of(Units.count(size.getNodeCount()), metric(size.getBest(), "devices")),
                            cells(size.getBest(), parameters),
                            List.of(size.hasBest() ? Units.percent(size.getScalingEfficiency()) : "", remark))
                    .toArray());
        }
        out.println();
        table.print(out);
        if (sizing.getSmallestNodeCount() > 0) {
            out.println("\nThe smallest of these that finishes in " + Units.number(sizing.getDeadlineDays())
                    + (sizing.getDeadlineDays() == 1 ? " day" : " days") + " has "
                    + Units.count(sizing.getSmallestNodeCount(), "node")
                    + (study.getBest().containsMetrics("deadline_chance")
                            ? ", with a chance of " + metric(study.getBest(), "deadline_chance")
                            : "")
                    + ".");
        }
    }

    private void points(String title, List<Evaluation> points) {
        List<Evaluation> shown = points.stream().limit(top).toList();
        List<String> parameters = study.hasSizing() ? varying(shown) : study.getParametersList();
        Table table = new Table(headings(parameters).toArray(String[]::new));
        shown.forEach(point -> table.row(cells(point, parameters).toArray()));
        out.println("\n" + title);
        table.print(out);
    }

    /** A layout has many keys. The degrees that make up the devices are shown, and keys that follow from them never. */
    private List<String> varying(List<Evaluation> points) {
        return study.getParametersList().stream()
                .filter(name -> !name.matches(".*\\.(schedule|sequence_parallel|expert_tensor)"))
                .filter(name -> name.matches(".*\\.(tensor|pipeline|data)")
                        || (name.matches(".*\\.(context|expert)")
                                && points.stream()
                                        .anyMatch(point -> !point.getParametersOrDefault(name, "1")
                                                .equals("1")))
                        || points.stream()
                                        .map(point -> point.getParametersOrDefault(name, ""))
                                        .distinct()
                                        .count()
                                > 1)
                .toList();
    }

    private List<String> metrics() {
        Evaluation best = study.getBest();
        if (study.hasSizing()) {
            return LAYOUT_METRICS.stream()
                    .filter(metric -> best.containsMetrics(metric.equals("cost") ? "days" : metric))
                    .toList();
        }
        if (best.containsMetrics("tpot_p99_seconds")) {
            return Stream.concat(
                            study.getObjectivesList().stream().map(Objective::getMetric),
                            SERVING_METRICS.stream().filter(best::containsMetrics))
                    .distinct()
                    .toList();
        }
        boolean simulated = best.containsMetrics("exposed_communication");
        boolean networksDiffer = Stream.of("links", "switches", "bisection")
                        .anyMatch(name -> study.getRankingList().stream()
                                        .map(point -> metric(point, name))
                                        .distinct()
                                        .count()
                                > 1)
                && study.getParametersList().stream().anyMatch(name -> name.matches("machine|network\\..*"));
        Stream<String> own = study.getRankingList().stream()
                .flatMap(point -> point.getMetricsMap().keySet().stream())
                .filter(name -> !simulated || name.startsWith("backend."));
        return Stream.of(
                        study.getObjectivesList().stream().map(Objective::getMetric),
                        own,
                        (networksDiffer ? NETWORK_METRICS : USUAL_METRICS)
                                .stream().filter(best::containsMetrics))
                .flatMap(names -> names)
                .distinct()
                .limit(Math.max(networksDiffer ? MOST_METRICS + 1 : MOST_METRICS, study.getObjectivesCount()))
                .toList();
    }

    private List<String> headings(List<String> parameters) {
        return Stream.concat(
                        parameters.stream()
                                .map(name -> study.hasSizing()
                                        ? DEGREES.getOrDefault(name, name.replaceFirst(".*\\.", ""))
                                        : name),
                        metrics().stream().map(name -> heading(study, name)))
                .map(name -> ">" + name)
                .toList();
    }

    private List<String> cells(Evaluation point, List<String> parameters) {
        return Stream.concat(
                        parameters.stream().map(name -> point.getParametersOrDefault(name, "")),
                        metrics().stream().map(name -> metric(point, name)))
                .toList();
    }

    private String settings(Evaluation point) {
        return study.getParametersList().stream()
                .map(name -> name + "=" + point.getParametersOrDefault(name, ""))
                .collect(Collectors.joining(" "));
    }

    /** Only a model's utilisation is its MFU. */
    private static String heading(Study study, String metric) {
        return Table.printable(
                switch (metric) {
                    case "seconds" -> "time";
                    case "utilisation" -> study.getBest().containsMetrics("tokens_per_second") ? "MFU" : metric;
                    case "deadline_chance" -> "chance";
                    default -> metric.replaceAll("_(bytes|joules|seconds)$", "");
                });
    }

    private static String metric(Evaluation point, String name) {
        return point.containsMetrics(name) ? amount(name, point.getMetricsOrThrow(name)) : "";
    }

    private static String amount(String metric, double value) {
        return switch (metric.replaceFirst("^\\w+\\.bisection$", "bisection")) {
            case "seconds", "exposed_communication" -> Units.seconds(value);
            case "bisection" -> Units.bytesPerSecond(value);
            case "utilisation", "goodput", "deadline_chance" -> Units.percent(value);
            case "energy_joules" -> Units.energy(value);
            case "memory_bytes" -> Units.bytes(value);
            default -> metric.endsWith("_seconds") ? Units.seconds(value) : Units.figure(value);
        };
    }

    private static Stream<String> join(List<String> first, List<String> middle, List<String> last) {
        return Stream.of(first, middle, last).flatMap(List::stream);
    }
}
