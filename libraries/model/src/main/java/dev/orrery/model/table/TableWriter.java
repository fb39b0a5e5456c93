package dev.orrery.model.table;

import com.google.common.base.CharMatcher;
import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;

/** Writes CSV as RFC 4180 has it. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
public final class TableWriter implements Closeable {
    /** Some spreadsheets split at semicolons and tabs too. */
    private static final CharMatcher QUOTED_FOR = CharMatcher.anyOf(",;\"").or(CharMatcher.inRange('\0', '\u001f'));

    private static final CSVFormat QUOTED =
            CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.ALL).get();

    private final Writer out;

    /** Closing this closes the stream. */
    public TableWriter(OutputStream out) {
        this.out = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8), 1 << 16);
    }

    /** A {@link Number} is written as it stands; anything else is text. */
    public TableWriter row(Object... cells) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < cells.length; i++) {
            line.append(i == 0 ? "" : ",")
                    .append(cells[i] instanceof Number ? cells[i].toString() : cell(cells[i].toString()));
        }
        out.append(line.append("\r\n"));
        return this;
    }

    @Override
    public void close() throws IOException {
        out.close();
    }

    /** Text as it stands in a file, for writers that build their own lines. */
    public static String cell(String cell) {
        String start = cell.stripLeading();
        String safe = !start.isEmpty() && "=+-@".indexOf(start.charAt(0)) >= 0 ? "'" + cell : cell;
        return QUOTED_FOR.matchesAnyOf(safe) ? QUOTED.format(safe) : safe;
    }
}
