package dev.orrery.cli.trace;

import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.CsvFile;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.pages.TraceTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a command's table goes as CSV. */
final class CsvFlags {
    @Option(
            names = "--csv",
            paramLabel = "FILE.csv",
            order = 21,
            description = "Also write a table of the result, with all its rows.")
    private @Nullable Path file;

    @Option(
            names = "--table",
            paramLabel = "NAME",
            order = 22,
            description = "Which table --csv writes, where there are several.")
    private String table = "";

    private @Nullable CsvFile csv;

    /** Checks the place, before any long work. */
    void open(ClientCommand command) {
        if (file != null) {
            csv = new CsvFile(command, file);
        } else if (!table.isEmpty()) {
            throw Problem.badInput("BAD_OPTIONS", "--table chooses what --csv writes. Give --csv FILE.csv too.");
        }
    }

    boolean isWanted() {
        return file != null;
    }

    void write(List<TraceTable> tables) throws IOException {
        if (csv != null) {
            csv.write(table.isEmpty() ? tables.get(0) : Names.choose("table", table, tables, TraceTable::name));
        }
    }
}
