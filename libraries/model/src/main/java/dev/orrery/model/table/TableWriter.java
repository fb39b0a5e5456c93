package dev.orrery.model.table;

import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;

/** Writes CSV as RFC 4180 has it. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
public final class TableWriter implements Closeable {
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
        for (int i = 0; i < safe.length(); i++) {
            char c = safe.charAt(i);
            // Some spreadsheets split at semicolons and tabs too.
            if (c == ',' || c == '"' || c == ';' || c < ' ') {
                return '"' + safe.replace("\"", "\"\"") + '"';
            }
        }
        return safe;
    }
}
