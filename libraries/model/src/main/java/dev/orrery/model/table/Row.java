package dev.orrery.model.table;

import dev.orrery.model.problem.Problem;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** One row of a user's table. Every error names the file and the line. */
public final class Row {
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,4})?");
    private static final Pattern DIGITS = Pattern.compile("\\d{1,18}");

    private final String file;
    private final long line;
    private final Map<String, Integer> columns;
    private final List<String> cells;
    private final NumberMarks marks;

    Row(String file, long line, Map<String, Integer> columns, List<String> cells, NumberMarks marks) {
        this.file = file;
        this.line = line;
        this.columns = columns;
        this.cells = cells;
        this.marks = marks;
    }

    /** The line in the file, from 1. */
    public long line() {
        return line;
    }

    /** The cells, stripped of spaces, without the empty ones at the end. */
    public List<String> cells() {
        return cells;
    }

    /** The header's names, in lower case and with {@code _} between words. */
    public List<String> columns() {
        return List.copyOf(columns.keySet());
    }

    /** The cell, unless it is empty or the table has no such column. */
    public Optional<String> find(String column) {
        int index = columns.getOrDefault(canonical(column), cells.size());
        return index < cells.size() ? Optional.of(cells.get(index)).filter(cell -> !cell.isEmpty()) : Optional.empty();
    }

    public String text(String column) {
        return find(column).orElseThrow(() -> problem("the column \"" + column + "\" is empty. Fill it in."));
    }

    public double number(String column) {
        return numberIn(text(column));
    }

    /** Reads a cell's text as a finite number. A decimal comma is taken where commas do not separate the cells,
     * and marks between thousands where they can mean nothing else. */
    public double numberIn(String cell) {
        String plain = marks.plain(cell.replace('\u2212', '-'), this);
        double value = NUMBER.matcher(plain).matches() ? Double.parseDouble(plain) : Double.NaN;
        if (!Double.isFinite(value)) {
            throw problem("\"" + cell + "\" is not a number.");
        }
        return value;
    }

    public long whole(String column, long least, long most) {
        String cell = text(column);
        if (NumberMarks.UNCLEAR_POINT.matcher(cell).matches()) {
            throw NumberMarks.unclearPoint(cell, this);
        }
        double value = numberIn(cell);
        if (value != Math.rint(value) || value < (double) least || value > (double) most) {
            throw problem(column + " is \"" + cell + "\". Use a whole number from " + least + " to " + most + ".");
        }
        return DIGITS.matcher(cell).matches() ? Long.parseLong(cell) : (long) value;
    }

    public String place() {
        return file + ":" + line;
    }

    public Problem problem(String message) {
        return Problem.badInput("BAD_ROW", place() + ": " + message).with("line", line);
    }

    static String canonical(String column) {
        return column.replace('\u00a0', ' ')
                .strip()
                .toLowerCase(Locale.ROOT)
                .replace('-', '_')
                .replace(' ', '_');
    }
}
