package dev.orrery.model.table;

import dev.orrery.model.problem.Problem;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The marks for decimals and thousands in one table. A cell such as 1.500 means what the table's other cells show it to. */
final class NumberMarks {
    static final Pattern UNCLEAR_POINT = Pattern.compile("[+-]?[1-9]\\d{0,2}\\.\\d{3}");

    private static final Pattern UNCLEAR_COMMA = Pattern.compile("[+-]?[1-9]\\d{0,2},\\d{3}");

    /** Thousands with one mark between them, and any fraction after another. */
    private static final Pattern GROUPED =
            Pattern.compile("[+-]?[1-9]\\d{0,2}([,. '\u202f])\\d{3}(?:\\1\\d{3}){0,5}(?:(?!\\1)([.,])\\d+)?");

    private final char separator;
    private final boolean headed;
    private @Nullable Problem unclearPoint;
    private boolean decimalPoints;
    private boolean decimalCommas;

    NumberMarks(char separator, boolean headed) {
        this.separator = separator;
        this.headed = headed;
    }

    static Problem unclearPoint(String cell, Row row) {
        return row.problem("the point in \"" + cell
                + "\" may mark thousands or decimals. Write thousands with no mark, or a fraction with another 0.");
    }

    /** The cell with a decimal point, and no other mark. */
    String plain(String cell, Row row) {
        if (UNCLEAR_COMMA.matcher(cell).matches()) {
            throw row.problem(
                    "the comma in \"" + cell + "\" may mark thousands or decimals. Remove it, or write a point.");
        }
        if (UNCLEAR_POINT.matcher(cell).matches()) {
            unclearPoint = unclearPoint == null ? unclearPoint(cell, row) : unclearPoint;
            return cell;
        }
        Matcher grouped = GROUPED.matcher(cell);
        // With no header to count cells by, a space may as well part two of them.
        if (grouped.matches() && (headed || !cell.contains(" "))) {
            decimalCommas |= grouped.group(1).equals(".") || ",".equals(grouped.group(2));
            decimalPoints |= grouped.group(1).equals(",") || ".".equals(grouped.group(2));
            return cell.replace(grouped.group(1), "").replace(',', '.');
        }
        decimalPoints |= cell.contains(".");
        decimalCommas |= cell.contains(",");
        return separator == ',' ? cell : cell.replace(',', '.');
    }

    /** Call it after the last row. Semicolons are the separator where the comma marks decimals. */
    void check() {
        if (unclearPoint != null && (decimalCommas || (separator == ';' && !decimalPoints))) {
            throw unclearPoint;
        }
    }
}
