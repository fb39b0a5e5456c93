package dev.orrery.model.table;

import dev.orrery.model.file.BadStart;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads a user's table as people save it: with commas, semicolons, tabs or bars between the cells, a title above the
 * header, blank rows and {@code #} comments. Columns match in any letter case, with {@code _}, {@code -} or a space.
 */
public final class TableReader {

    private static final int HEAD_CHARS = 1 << 16;
    private static final Pattern SPREADSHEET_ERROR =
            Pattern.compile("(?m)^(N/A|NAME\\?|(REF|VALUE|NUM|NULL|DIV/0)!)(?=[,;|\\t]|$)");

    private record Layout(char separator, int skippedLines, List<String> header) {}

    private TableReader() {}

    /** Reads the rows below the first line that names all the required columns. */
    public static void read(InputFile file, List<String> required, Consumer<Row> rows) {
        Layout layout = findHeader(file, required);
        Map<String, Integer> columns = new LinkedHashMap<>();
        for (int i = 0; i < layout.header().size(); i++) {
            String name = layout.header().get(i);
            if (!name.isEmpty() && columns.put(name, i) != null) {
                throw Problem.badInput("BAD_TABLE", "the column \"" + name + "\" appears twice. Rename one.")
                        .at(file.name() + ":" + layout.skippedLines());
            }
        }
        parse(file, layout, columns, row -> {
            if (row.cells().size() > layout.header().size()) {
                throw row.problem("the row has " + row.cells().size() + " cells, but the header has "
                        + layout.header().size() + ". Quote any cell that holds the separator.");
            }
            if (!row.cells().stream().map(Row::canonical).toList().equals(layout.header())) {
                rows.accept(row);
            }
        });
    }

    /** Reads every row of a table that has no header. */
    public static void readBare(InputFile file, Consumer<Row> rows) {
        List<String> lines = file.headText(HEAD_CHARS)
                .lines()
                .filter(line -> !line.startsWith("#"))
                .toList();
        int hint = !lines.isEmpty() && lines.get(0).matches("(?i)sep=.") ? 1 : 0;
        parse(file, new Layout(separators(lines).get(0), hint, List.of()), Map.of(), rows);
    }

    /** The likeliest first. A comma may be a decimal mark, so another separator wins if it is on most lines. */
    private static List<Character> separators(List<String> lines) {
        List<String> filled = lines.stream()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .toList();
        ToLongFunction<Character> linesWith =
                mark -> filled.stream().filter(line -> line.indexOf(mark) >= 0).count();
        List<Character> likely = new ArrayList<>(List.of(';', '\t', '|'));
        likely.removeIf(mark -> 2 * linesWith.applyAsLong(mark) <= filled.size());
        likely.add(linesWith.applyAsLong(',') == 0 && linesWith.applyAsLong(' ') > 0 ? ' ' : ',');
        return likely;
    }

    private static Layout findHeader(InputFile file, List<String> required) {
        List<String> wanted = required.stream().map(Row::canonical).toList();
        List<String> lines = file.headText(HEAD_CHARS).lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i).replaceFirst("^#", "");
            if (!wanted.stream().allMatch(Row.canonical(line)::contains)) {
                continue;
            }
            // A header's words may have spaces between them, which the comma rules out as the separator.
            for (char separator : separators(List.of(line + ","))) {
                List<String> header = headings(line, separator);
                if (header.containsAll(wanted)) {
                    return new Layout(separator, i + 1, header);
                }
            }
        }
        BadStart.check(List.of(file));
        throw Problem.badInput(
                "BAD_TABLE",
                file.name() + ": no line names the columns " + String.join(", ", required) + ". Add that header.");
    }

    private static List<String> headings(String line, char separator) {
        try (CSVParser parser = CSVParser.parse(line, format(separator))) {
            return parser.stream()
                    .flatMap(CSVRecord::stream)
                    .map(Row::canonical)
                    .toList();
        } catch (IOException | UncheckedIOException notAHeader) {
            return List.of();
        }
    }

    private static void parse(InputFile file, Layout layout, Map<String, Integer> columns, Consumer<Row> rows) {
        long line = layout.skippedLines();
        NumberMarks marks = new NumberMarks(layout.separator(), !columns.isEmpty());
        try (BufferedReader in = file.reader()) {
            for (int i = 0; i < layout.skippedLines(); i++) {
                in.readLine();
            }
            CSVParser parser = CSVParser.parse(in, format(layout.separator()));
            for (CSVRecord record : parser) {
                checkComment(file, line + 1, record.getComment());
                line = layout.skippedLines() + parser.getCurrentLineNumber();
                List<String> cells = new ArrayList<>();
                record.forEach(cell -> cells.add(cell.replace('\u00a0', ' ').strip()));
                if (layout.separator() == ' ') {
                    cells.removeIf(String::isEmpty);
                }
                while (!cells.isEmpty() && cells.get(cells.size() - 1).isEmpty()) {
                    cells.remove(cells.size() - 1);
                }
                if (!cells.isEmpty()) {
                    rows.accept(new Row(file.name(), line, columns, cells, marks));
                }
            }
            checkComment(file, line + 1, parser.getTrailerComment());
            marks.check();
        } catch (IOException e) {
            throw file.unreadable(e);
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof org.apache.commons.csv.CSVException) {
                throw Problem.badInput("BAD_TABLE", "a quotation mark is misplaced or never closed. Correct it.")
                        .causedBy(e)
                        .at(file.name() + ":" + (line + 1));
            }
            throw file.unreadable(Objects.requireNonNull(e.getCause()));
        }
    }

    /** A row that starts with a spreadsheet's error looks like a comment, but must not be passed over. */
    private static void checkComment(InputFile file, long line, @Nullable String comment) {
        Matcher error = SPREADSHEET_ERROR.matcher(comment == null ? "" : comment);
        if (error.find()) {
            throw Problem.badInput(
                            "BAD_TABLE",
                            "the next row that starts with #" + error.group()
                                    + " is a spreadsheet's error. Give it a value, or remove it.")
                    .at(file.name() + ":" + line);
        }
    }

    private static CSVFormat format(char separator) {
        return CSVFormat.DEFAULT
                .builder()
                .setDelimiter(separator)
                .setCommentMarker('#')
                .setIgnoreSurroundingSpaces(separator != ' ')
                .get();
    }
}
