package dev.orrery.simulator.calibration;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Warnings;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the output of nccl-tests as it is pasted: any release, any launcher's labels, other lines in between. */
public final class NcclTestsLog {
    /** The label that mpirun, mpiexec or torchrun puts before each write, of which a row takes several. */
    private static final Pattern TAG = Pattern.compile("\\[[\\w,]+](?:<std\\w+>)?:?");

    /** That, or srun's. */
    private static final Pattern PREFIX = Pattern.compile("^\\s*(?:\\d+:(?=\\s|#)|" + TAG.pattern() + ")?\\s*");

    /** What {@code -S 1} adds to the heading and to each row. */
    private static final Pattern TIMESTAMP =
            Pattern.compile("(?:timestamp|\\d{4}-\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d:\\d\\d)$");

    private static final Pattern RANK = Pattern.compile(
            "#\\s*Rank\\s+(\\d{1,7})(?:\\s+Group\\s+(\\d+))?\\s+Pid\\s+\\d+\\s+on\\s+(\\S+)\\s+device\\s+\\d+\\s*(?:\\[[^]]*])?(.*)");
    private static final Pattern ROW = Pattern.compile("\\d{1,18}\\s+\\d+\\s+[a-z]\\w*(?:\\s.*)?");
    private static final Pattern NUMBER = Pattern.compile("\\d+(\\.\\d*)?([eE][-+]?\\d+)?");

    /** A time, two rates and a count of errors, out of place and then in place. */
    private static final int USUAL_COLUMNS = 8;

    private static final int NAMING_COLUMNS = 3;

    private final String file;
    private final SweepCollector collector;
    private int columnsFromTime = USUAL_COLUMNS;
    private int line;

    private NcclTestsLog(String file, SweepCollector collector) {
        this.file = file;
        this.collector = collector;
    }

    /** Reads what nccl-tests printed, or the JSON that it wrote. */
    public static List<Sweep> read(InputFile file, Warnings warnings) {
        SweepCollector collector = new SweepCollector(warnings);
        String text = file.text();
        if (NcclTestsJson.recognises(text)) {
            NcclTestsJson.read(file.name(), text, collector);
        } else {
            text.lines().forEach(new NcclTestsLog(file.name(), collector)::accept);
        }
        return collector.sweeps(file);
    }

    private void accept(String raw) {
        String place = file + ":" + ++line;
        String text = PREFIX.matcher(raw).replaceFirst("").strip();
        String cells = TIMESTAMP
                .matcher(TAG.matcher(text).replaceAll(" ").strip())
                .replaceFirst("")
                .strip();
        List<String> words = List.of(cells.replaceFirst("^#\\s*", "").split("\\s+", -1));
        Matcher rank = RANK.matcher(text);
        if (ROW.matcher(text).matches()) {
            addRow(place, words);
        } else if (rank.matches()) {
            boolean split = rank.group(2) != null && !rank.group(2).equals("0");
            collector.addRank(place, Integer.parseInt(rank.group(1)), split, rank.group(3), rank.group(4));
        } else if (words.get(0).equals("size") && words.contains("cputime")) {
            throw SweepCollector.hostTimes(place);
        } else if (words.get(0).equals("size") && words.contains("time")) {
            collector.endTable();
            columnsFromTime = words.size() - words.indexOf("time");
        } else if (words.get(0).equals("nThread")) {
            collector.endTable();
        } else if (!text.contains("concluded") && !text.contains("NCCL ")) {
            collector.addProgram(text);
        }
    }

    /** Releases differ in the columns before the time, so it is found from the right. */
    private void addRow(String place, List<String> words) {
        int time = words.size() - columnsFromTime;
        List<String> figures =
                time < NAMING_COLUMNS || columnsFromTime < 4 ? List.of("", "", "", "") : words.subList(time, time + 4);
        collector.addRow(
                place,
                new Sweep.Row(
                        Long.parseLong(words.get(0)),
                        number(figures.get(0)) / 1e6,
                        number(figures.get(1)),
                        number(figures.get(2))),
                number(figures.get(3)) >= 1);
    }

    private static double number(String word) {
        return NUMBER.matcher(word).matches() ? Double.parseDouble(word) : Double.NaN;
    }
}
