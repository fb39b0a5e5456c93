package dev.orrery.cli.trace;

import dev.orrery.cli.shell.Table;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.tracing.v1.ComparedRun;
import dev.orrery.proto.tracing.v1.ComparedTimer;
import dev.orrery.proto.tracing.v1.Comparison;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A comparison for people: the runs, and then their largest timers. */
record CompareText(Comparison comparison, int top, PrintWriter out) {
    private record Column<T>(String heading, Function<T, String> cell) {}

    void print() {
        runs();
        timers();
    }

    private void runs() {
        List<ComparedRun> runs = comparison.getRunsList();
        List<Column<Integer>> columns = new ArrayList<>(List.of(
                new Column<>(">", i -> (i + 1) + "."),
                new Column<>("run", i -> runs.get(i).getTitle()),
                new Column<>(">" + units(), i -> Units.count(runs.get(i).getPeCount())),
                new Column<>(">time", i -> Units.seconds(runs.get(i).getSeconds()))));
        if (runs.stream().anyMatch(ComparedRun::hasErrorRatio)) {
            columns.add(new Column<>(
                    ">error",
                    i -> runs.get(i).hasErrorRatio() ? signed(runs.get(i).getErrorRatio()) : ""));
        }
        columns.addAll(List.of(
                new Column<>(">speed-up", i -> Units.number(runs.get(i).getSpeedupRatio())),
                new Column<>(">efficiency", i -> Units.percent(runs.get(i).getEfficiencyRatio())),
                new Column<>(">balance", i -> Units.percent(runs.get(i).getBalanceRatio())),
                new Column<>(
                        "first cause of lost time",
                        i -> runs.get(i).getCausesList().stream()
                                .findFirst()
                                .map(cause -> cause.getTitle() + ", " + Units.percent(cause.getShareRatio()))
                                .orElse(""))));
        print(columns, IntStream.range(0, runs.size()).boxed().toList());
    }

    private void timers() {
        List<ComparedTimer> all = comparison.getTimersList();
        List<ComparedTimer> rows = new ArrayList<>(all.subList(0, Math.min(top, all.size())));
        if (all.size() > top) {
            rows.add(sumOf(all.subList(top, all.size())));
        }
        List<Column<ComparedTimer>> columns = new ArrayList<>();
        for (int i = 0; i < comparison.getRunsCount(); i++) {
            int run = i;
            columns.add(new Column<>(
                    ">run " + (run + 1), timer -> ProfileText.value(comparison.getMetric(), timer.getExclusive(run))));
            if (comparison.getRuns(run).hasErrorRatio()) {
                columns.add(new Column<>(
                        ">error",
                        timer -> timer.containsErrorRatios(run) ? signed(timer.getErrorRatiosOrThrow(run)) : ""));
            }
        }
        boolean waits = rows.stream().anyMatch(timer -> timer.getWaitSecondsCount() > 0);
        for (int i = 0; waits && i < comparison.getRunsCount(); i++) {
            int run = i;
            columns.add(new Column<>(
                    ">wait " + (run + 1),
                    timer -> timer.getWaitSecondsCount() > 0 ? Units.seconds(timer.getWaitSeconds(run)) : ""));
        }
        columns.add(new Column<>("timer", timer -> ProfileText.name(timer.getName())));
        out.println("\nExclusive " + Table.printable(comparison.getMetric().getName()) + ", as means over " + units()
                + (waits
                        ? ". A collective's time is its exposed transfer, and its wait for other ranks is a part of Idle"
                        : ""));
        print(columns, rows);
    }

    private ComparedTimer sumOf(List<ComparedTimer> rest) {
        ComparedTimer.Builder sum =
                ComparedTimer.newBuilder().setName(Units.count(rest.size(), "other timer") + "; --top lists more");
        List<ComparedTimer> waiting =
                rest.stream().filter(timer -> timer.getWaitSecondsCount() > 0).toList();
        IntStream.range(0, comparison.getRunsCount()).forEach(run -> {
            sum.addExclusive(
                    rest.stream().mapToDouble(timer -> timer.getExclusive(run)).sum());
            if (!waiting.isEmpty()) {
                sum.addWaitSeconds(waiting.stream()
                        .mapToDouble(timer -> timer.getWaitSeconds(run))
                        .sum());
            }
        });
        return sum.build();
    }

    private <T> void print(List<Column<T>> columns, List<T> rows) {
        Table table = new Table(columns.stream().map(Column::heading).toArray(String[]::new));
        rows.forEach(row ->
                table.row(columns.stream().map(column -> column.cell.apply(row)).toArray()));
        table.print(out);
    }

    private static String signed(double ratio) {
        double rounded = Math.rint(ratio * 1000) / 1000;
        return (rounded > 0 ? "+" : rounded < 0 ? "-" : "") + Units.percent(Math.abs(rounded));
    }

    private String units() {
        return comparison.getRunsList().stream().allMatch(ComparedRun::getCharm) ? "PEs" : "ranks";
    }
}
