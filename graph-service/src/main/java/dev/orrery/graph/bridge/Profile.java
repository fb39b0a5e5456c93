package dev.orrery.graph.bridge;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.table.Row;
import dev.orrery.model.table.TableReader;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The table of HLO operations that TensorBoard's profiler or XProf exports. */
final class Profile {
    static final Profile NONE = new Profile();

    /** A column: where ParaGraph reads it, and its headings in the profiler's releases, the best first. */
    private enum Column {
        CATEGORY(1, "HLO op category", "Category"),
        TEXT(2, "HLO op name", "HLO op text", "HLO op"),
        OCCURRENCES(4, "#Occurrences"),
        MICROSECONDS(8, "Avg. self time (us)"),
        GIGAFLOPS(12, "Measured GFLOP/s", "Model GFLOP/s", "GFLOP/s"),
        GIBIBYTES(13, "Measured Memory BW (GiB/s)", "GiB/s");

        private final int usual;

        @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
        private final List<String> headings;

        Column(int usual, String... headings) {
            this.usual = usual;
            this.headings = List.of(headings);
        }

        /** Its place among a header's plain cells, or -1. */
        int in(List<String> header) {
            return headings.stream()
                    .mapToInt(heading -> header.indexOf(plain(heading)))
                    .filter(place -> place >= 0)
                    .findFirst()
                    .orElse(-1);
        }
    }

    private static final Pattern NUMBER = Pattern.compile("[\\d.,]+([eE]\\+?\\d+)?");
    private static final Pattern OTHER_UNIT = Pattern.compile("avgselftime(?!us$).+");

    /** The costs are those of one occurrence. */
    record Entry(double occurrences, double seconds, double flops, double bytes) {}

    final Map<String, Entry> entries = new LinkedHashMap<>();
    private final Map<Column, Integer> named = new EnumMap<>(Column.class);
    private int width = Column.GIBIBYTES.usual + 1;
    private boolean pastHeader;

    private Profile() {}

    static Profile read(InputFile file) {
        Profile profile = new Profile();
        TableReader.readBare(file, profile::add);
        if (profile.entries.isEmpty()) {
            throw Problem.badInput(
                    "BAD_TABLE",
                    file.name() + ": this has no row of a profile. Export the profiler's HLO op stats as CSV.");
        }
        return profile;
    }

    private void add(Row row) {
        if (!pastHeader && (readHeader(row) || !isUnheadedData(row))) {
            return;
        }
        pastHeader = true;
        if (row.cells().size() < width) {
            throw row.problem(
                    "the row has " + row.cells().size() + " cells, and needs " + width + ". Export the profile again.");
        }
        if (cell(row, Column.CATEGORY).matches("(?i)unknown|(hlo op )?category")) {
            return;
        }
        String name = cell(row, Column.TEXT).replaceFirst("^%", "").split("\\s", 2)[0];
        if (name.isEmpty()) {
            throw row.problem("the row names no instruction. Export the profile again.");
        }
        double seconds = amount(row, Column.MICROSECONDS) * 1e-6;
        Entry entry = new Entry(
                amount(row, Column.OCCURRENCES),
                seconds,
                amount(row, Column.GIGAFLOPS) * 1e9 * seconds,
                amount(row, Column.GIBIBYTES) * (1 << 30) * seconds);
        Entry earlier = entries.putIfAbsent(name, entry);
        if (earlier != null && !earlier.equals(entry)) {
            throw row.problem("\"" + name + "\" has a second row. Keep only the rows of this module.");
        }
    }

    private boolean isUnheadedData(Row row) {
        return row.cells().size() >= width
                && NUMBER.matcher(cell(row, Column.OCCURRENCES)).matches();
    }

    /** A column with an unknown heading is where ParaGraph reads it, unless the header shows that others have moved. */
    private boolean readHeader(Row row) {
        List<String> header = row.cells().stream().map(Profile::plain).toList();
        for (Column column : Column.values()) {
            if (column.in(header) >= 0) {
                named.put(column, column.in(header));
            }
        }
        if (named.size() < 2) {
            named.clear();
            return false;
        }
        boolean moved = header.stream().anyMatch(OTHER_UNIT.asMatchPredicate())
                || named.keySet().stream().anyMatch(column -> placeOf(column) != column.usual);
        for (Column column : Column.values()) {
            if (moved && !named.containsKey(column)) {
                throw row.problem("the header has no column \"" + column.headings.get(0)
                        + "\". Export the profile with all its columns.");
            }
        }
        width = Arrays.stream(Column.values()).mapToInt(this::placeOf).max().orElseThrow() + 1;
        pastHeader = true;
        return true;
    }

    private static String plain(String heading) {
        return heading.toLowerCase(Locale.ROOT).replace('\u00b5', 'u').replaceAll("[^a-z]", "");
    }

    private String cell(Row row, Column column) {
        return row.cells().get(placeOf(column));
    }

    private int placeOf(Column column) {
        return named.getOrDefault(column, column.usual);
    }

    private double amount(Row row, Column column) {
        double value = row.numberIn(cell(row, column));
        if (value < 0) {
            throw row.problem("column " + (placeOf(column) + 1) + " is below zero. Correct it.");
        }
        return value;
    }
}
