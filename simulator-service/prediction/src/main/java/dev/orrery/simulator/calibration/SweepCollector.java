package dev.orrery.simulator.calibration;

import dev.orrery.model.file.BadStart;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Opcode;
import dev.orrery.simulator.prediction.CollectiveTimer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes sweeps of the programs, ranks and rows in a file of nccl-tests, and leaves out what is unsound. */
final class SweepCollector {
    private static final Pattern PROGRAM = Pattern.compile("\\b([a-z_]{1,20})_perf(?:_mpi)?\\b");

    private final Warnings warnings;
    private final List<Sweep> sweeps = new ArrayList<>();
    private final List<Sweep.Row> rows = new ArrayList<>();
    private final Map<Integer, String> hosts = new TreeMap<>();
    private @Nullable String program;
    private String gpu = "";
    private String leftOut = "";
    private String firstRow = "";

    SweepCollector(Warnings warnings) {
        this.warnings = warnings;
    }

    static Problem hostTimes(String place) {
        return Problem.badInput(
                "CPU_TIMES",
                place
                        + ": this table has cputime, which is the host's time to launch a collective and not the GPUs' time"
                        + " to run it. Run nccl-tests without -C 1.");
    }

    /** Starts a table, if the text names a program such as {@code all_reduce_perf}. */
    void addProgram(String text) {
        Matcher named = PROGRAM.matcher(text);
        if (named.find()) {
            endTable();
            program = named.group(1);
        }
    }

    void addRank(String place, int rank, boolean split, String host, String device) {
        endTable();
        if (split) {
            throw Problem.badInput(
                    "SPLIT_LOG", place + ": the ranks were split into groups. Run without NCCL_TESTS_SPLIT.");
        }
        if (hosts.containsKey(rank)) {
            // A run that failed before its first row leaves its list behind.
            hosts.clear();
        }
        hosts.put(rank, host);
        gpu = device.strip();
    }

    /** A figure that the row lacks is NaN. */
    void addRow(String place, Sweep.Row row, boolean wrongValues) {
        if (row.bytes() == 0) {
            return;
        }
        // Times are printed to three digits or more, so a size over its time must give the printed rate.
        if (!(row.seconds() > 0
                && row.busRate() >= 0
                && Double.isFinite(row.seconds() + row.busRate())
                && Math.abs((double) row.bytes() / row.seconds() / 1e9 - row.algorithmRate())
                        <= 2 * Sweep.ROUNDING + 0.01 * row.algorithmRate())) {
            leaveOut(place, "this row is cut short or garbled");
        } else if (wrongValues) {
            leaveOut(place, "this size gave wrong values");
        } else {
            if (!rows.isEmpty() && row.bytes() < rows.get(rows.size() - 1).bytes() && program == null) {
                // With the headers cut away, sizes that start again are all that tells two tables apart.
                endTable();
            }
            firstRow = rows.isEmpty() ? place : firstRow;
            rows.add(row);
        }
    }

    void endTable() {
        if (rows.isEmpty()) {
            return;
        }
        Map<String, Long> ranksByHost =
                hosts.values().stream().collect(Collectors.groupingBy(host -> host, Collectors.counting()));
        boolean listed = !hosts.isEmpty() && Collections.max(hosts.keySet()) == hosts.size() - 1;
        if (listed && ranksByHost.values().stream().distinct().count() > 1) {
            throw Problem.badInput(
                    "UNEVEN_LOG", firstRow + ": the nodes have different numbers of ranks. Run with as many on each.");
        }
        int nodes = listed ? ranksByHost.size() : 0;
        try {
            Opcode kind = program == null ? null : CollectiveTimer.kindNamed(program);
            sweeps.add(new Sweep(firstRow, kind, nodes, listed ? hosts.size() / nodes : 0, gpu, List.copyOf(rows)));
        } catch (Problem unknown) {
            leaveOut(firstRow, program + "_perf is not modelled");
        }
        rows.clear();
        hosts.clear();
        program = null;
    }

    /** Ends the file, which must have had a table. */
    List<Sweep> sweeps(InputFile file) {
        endTable();
        if (sweeps.isEmpty()) {
            BadStart.check(List.of(file));
            throw Problem.badInput(
                    "NO_MEASUREMENTS",
                    leftOut.isEmpty()
                            ? file.name()
                                    + ": there is no table of nccl-tests here. Give what all_reduce_perf and its like print."
                            : leftOut + " Nothing else remains. Give a collective's table as it was printed.");
        }
        return sweeps;
    }

    private void leaveOut(String place, String why) {
        leftOut = place + ": " + why + ", and is left out.";
        warnings.add(leftOut);
    }
}
