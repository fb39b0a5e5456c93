package dev.orrery.simulator.calibration;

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

/** Reads the output of nccl-tests as it is pasted: any release, any launcher's prefixes, other lines in between. */
public final class NcclTestsLog {
    /** The labels of srun, mpirun and torchrun. */
    private static final Pattern PREFIX = Pattern.compile("^\\s*(?:\\d+:(?=\\s|#)|\\[[\\w,]+](?:<std\\w+>)?:)?\\s*");

    private static final Pattern PROGRAM = Pattern.compile("\\b([a-z_]{1,20})_perf(?:_mpi)?\\b");
    private static final Pattern RANK = Pattern.compile(
            "#\\s*Rank\\s+(\\d{1,7})(?:\\s+Group\\s+(\\d+))?\\s+Pid\\s+\\d+\\s+on\\s+(\\S+)\\s+device\\s+\\d+\\s*(?:\\[[^]]*])?(.*)");
    private static final Pattern ROW = Pattern.compile("\\d{1,18}\\s+\\d+\\s+[a-z]\\w*(?:\\s.*)?");
    /** A time, two rates and a count of errors, out of place and then in place. */
    private static final int USUAL_COLUMNS = 8;

    private static final int NAMING_COLUMNS = 3;

    private final InputFile file;
    private final Warnings warnings;
    private final List<Sweep> sweeps = new ArrayList<>();
    private final List<Sweep.Row> rows = new ArrayList<>();
    private final Map<Integer, String> hosts = new TreeMap<>();
    private @Nullable String program;
    private String gpu = "";
    private String leftOut = "";
    private int columnsFromTime = USUAL_COLUMNS;
    private int line;
    private int firstRow;

    private NcclTestsLog(InputFile file, Warnings warnings) {
        this.file = file;
        this.warnings = warnings;
    }

    public static List<Sweep> read(InputFile file, Warnings warnings) {
        NcclTestsLog log = new NcclTestsLog(file, warnings);
        file.text().lines().forEach(log::accept);
        log.endTable();
        if (log.sweeps.isEmpty() && !log.leftOut.isEmpty()) {
            throw Problem.badInput(
                    "NO_MEASUREMENTS",
                    log.leftOut + " Nothing else remains. Give a collective's table as it was printed.");
        }
        if (log.sweeps.isEmpty()) {
            throw Problem.badInput(
                    "NO_MEASUREMENTS",
                    file.name()
                            + ": there is no table of nccl-tests here. Give what all_reduce_perf and its like print.");
        }
        return log.sweeps;
    }

    private void accept(String raw) {
        line++;
        String text = PREFIX.matcher(raw).replaceFirst("").strip();
        List<String> words = List.of(text.replaceFirst("^#\\s*", "").split("\\s+", -1));
        Matcher rank = RANK.matcher(text);
        Matcher named = PROGRAM.matcher(text);
        if (ROW.matcher(text).matches()) {
            addRow(words);
        } else if (rank.matches()) {
            addRank(rank);
        } else if (words.get(0).equals("size") && words.contains("time")) {
            endTable();
            columnsFromTime = words.size() - words.indexOf("time");
        } else if (words.get(0).equals("nThread")) {
            endTable();
        } else if (named.find() && !text.contains("concluded") && !text.contains("NCCL ")) {
            endTable();
            program = named.group(1);
        }
    }

    private void addRank(Matcher rank) {
        endTable();
        if (rank.group(2) != null && !rank.group(2).equals("0")) {
            throw Problem.badInput(
                    "SPLIT_LOG", place(line) + ": the ranks were split into groups. Run without NCCL_TESTS_SPLIT.");
        }
        int number = Integer.parseInt(rank.group(1));
        if (hosts.containsKey(number)) {
            // A run that failed before its first row leaves its list behind.
            hosts.clear();
        }
        hosts.put(number, rank.group(3));
        gpu = rank.group(4).strip();
    }

    private void addRow(List<String> words) {
        long bytes = Long.parseLong(words.get(0));
        int time = words.size() - columnsFromTime;
        if (bytes == 0) {
            return;
        }
        Sweep.Row row = time < NAMING_COLUMNS || columnsFromTime < 4
                ? null
                : new Sweep.Row(
                        bytes, number(words.get(time)) / 1e6, number(words.get(time + 1)), number(words.get(time + 2)));
        // Times are printed to three digits or more, so a size over its time must give the printed rate.
        if (row == null
                || !(row.seconds() > 0
                        && row.busRate() >= 0
                        && Double.isFinite(row.seconds() + row.busRate())
                        && Math.abs((double) bytes / row.seconds() / 1e9 - row.algorithmRate())
                                <= 2 * Sweep.ROUNDING + 0.01 * row.algorithmRate())) {
            leaveOut(line, "this row is cut short or garbled");
        } else if (words.get(time + 3).matches("[1-9]\\d*")) {
            leaveOut(line, "this size gave wrong values");
        } else {
            if (!rows.isEmpty() && bytes < rows.get(rows.size() - 1).bytes() && program == null) {
                // With the headers cut away, sizes that start again are all that tells two tables apart.
                endTable();
            }
            firstRow = rows.isEmpty() ? line : firstRow;
            rows.add(row);
        }
    }

    private void endTable() {
        if (rows.isEmpty()) {
            return;
        }
        Map<String, Long> ranksByHost =
                hosts.values().stream().collect(Collectors.groupingBy(host -> host, Collectors.counting()));
        boolean listed = !hosts.isEmpty() && Collections.max(hosts.keySet()) == hosts.size() - 1;
        if (listed && ranksByHost.values().stream().distinct().count() > 1) {
            throw Problem.badInput(
                    "UNEVEN_LOG",
                    place(firstRow) + ": the nodes have different numbers of ranks. Run with as many on each.");
        }
        int nodes = listed ? ranksByHost.size() : 0;
        try {
            Opcode kind = program == null ? null : CollectiveTimer.kindNamed(program);
            sweeps.add(
                    new Sweep(place(firstRow), kind, nodes, listed ? hosts.size() / nodes : 0, gpu, List.copyOf(rows)));
        } catch (Problem unknown) {
            leaveOut(firstRow, program + "_perf is not modelled");
        }
        rows.clear();
        hosts.clear();
        program = null;
    }

    private void leaveOut(int number, String why) {
        leftOut = place(number) + ": " + why + ", and is left out.";
        warnings.add(leftOut);
    }

    private String place(int number) {
        return file.name() + ":" + number;
    }

    private static double number(String word) {
        return word.matches("\\d+(\\.\\d*)?([eE][-+]?\\d+)?") ? Double.parseDouble(word) : Double.NaN;
    }
}
