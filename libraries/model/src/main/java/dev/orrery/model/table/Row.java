package dev.orrery.model.table;

import dev.orrery.model.problem.Problem;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One row of a user's table. Every error names the file and the line. */
public final class Row {
    private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,4})?");
    private static final Pattern GROUPED_OR_DECIMAL = Pattern.compile("[+-]?[1-9]\\d{0,2},\\d{3}");
    private static final Pattern GROUPED_OR_WHOLE = Pattern.compile("[1-9]\\d{0,2}\\.\\d{3}");
    private static final Pattern GROUPED_OR_FRACTION = Pattern.compile("[+-]?\\d+\\.\\d+");
    /** Thousands with one mark between them, and any fraction after another. */
    private static final Pattern GROUPED =
            Pattern.compile("[+-]?[1-9]\\d{0,2}([,. '\u202f])\\d{3}(?:\\1\\d{3}){0,5}(?:(?!\\1)[.,]\\d+)?");

    private static final Pattern DIGITS = Pattern.compile("\\d{1,18}");

    private final String file;
    private final long line;
    private final Map<String, Integer> columns;
    private final List<String> cells;
    private final boolean decimalComma;

    Row(String file, long line, Map<String, Integer> columns, List<String> cells, boolean decimalComma) {
        this.file = file;
        this.line = line;
        this.columns = columns;
        this.cells = cells;
        this.decimalComma = decimalComma;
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
        if (GROUPED_OR_DECIMAL.matcher(cell).matches()) {
            throw problem("the comma in \"" + cell + "\" may mark thousands or decimals. Remove it, or write a point.");
        }
        String plain = withoutMarks(cell.replace('\u2212', '-'));
        double value = NUMBER.matcher(plain).matches() ? Double.parseDouble(plain) : Double.NaN;
        if (!Double.isFinite(value)) {
            throw problem("\"" + cell + "\" is not a number.");
        }
        return value;
    }

    public long whole(String column, long least, long most) {
        String cell = text(column);
        if (GROUPED_OR_WHOLE.matcher(cell).matches()) {
            throw problem("the point in \"" + cell + "\" may mark thousands or decimals. Write digits alone.");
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

    private String withoutMarks(String cell) {
        Matcher grouped = GROUPED.matcher(cell);
        // With no header to count cells by, a space may as well part two of them.
        if (grouped.matches()
                && !GROUPED_OR_FRACTION.matcher(cell).matches()
                && !(columns.isEmpty() && cell.contains(" "))) {
            return cell.replace(grouped.group(1), "").replace(',', '.');
        }
        return decimalComma ? cell.replace(',', '.') : cell;
    }

    static String canonical(String column) {
        return column.replace('\u00a0', ' ')
                .strip()
                .toLowerCase(Locale.ROOT)
                .replace('-', '_')
                .replace(' ', '_');
    }
}
