package dev.orrery.cli.shell;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.orrery.pages.TraceTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --csv}, for a command whose result is a list of messages. */
public final class CsvFlag {
    @Option(
            names = "--csv",
            paramLabel = "FILE.csv",
            order = 44,
            description = "Also write the results, one to a row, with the fields of --json as columns.")
    private @Nullable Path path;

    private @Nullable CsvFile file;

    public boolean isGiven() {
        return path != null;
    }

    /** Checks the place, before any long work. */
    public void open(ClientCommand command) {
        if (path != null && command.detaches()) {
            command.warn(List.of("--detach writes no file."));
        } else if (path != null) {
            file = new CsvFile(command, path);
        }
    }

    public void write(List<? extends Message> results) throws IOException {
        if (file != null) {
            List<Map<String, Object>> rows =
                    results.stream().map(each -> cells("", each)).toList();
            List<String> columns = rows.stream()
                    .flatMap(row -> row.keySet().stream())
                    .distinct()
                    .toList();
            file.write(new TraceTable(
                    "results",
                    columns,
                    () -> rows.stream()
                            .map(row -> columns.stream()
                                    .map(column -> row.getOrDefault(column, ""))
                                    .toList())));
        }
    }

    /** Nested fields are named with dots. Lists fit no cell, and are left out. */
    private static Map<String, Object> cells(String prefix, Message message) {
        Map<String, Object> cells = new LinkedHashMap<>();
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            if (field.isRepeated() || (field.hasPresence() && !message.hasField(field))) {
                continue;
            }
            if (message.getField(field) instanceof Message inner) {
                cells.putAll(cells(prefix + field.getName() + ".", inner));
            } else {
                cells.put(prefix + field.getName(), message.getField(field));
            }
        }
        return cells;
    }
}
