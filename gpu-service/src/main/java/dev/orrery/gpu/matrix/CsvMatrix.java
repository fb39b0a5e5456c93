package dev.orrery.gpu.matrix;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.table.Row;
import dev.orrery.model.table.TableReader;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A matrix as a table of numbers, a row a line. Lines of text above it are a title or a header. A header
 * whose first cell is empty, as pandas and R write it, puts row labels in the first column. */
final class CsvMatrix {
    private static final Pattern STARTS_AS_NUMBER = Pattern.compile("(?i)[+\\-\u2212]?([.,]?\\d.*|nan|inf|infinity)");

    private final DoubleArrayList values = new DoubleArrayList();
    private int columns;
    private boolean labelled;

    static Matrix read(InputFile file, Warnings warnings) {
        CsvMatrix table = new CsvMatrix();
        TableReader.readBare(file, row -> table.add(row, warnings));
        if (table.columns == 0) {
            throw Problem.badInput(
                    "BAD_MATRIX", file.name() + ": this is neither a .npy array nor a table of numbers.");
        }
        return new Matrix(
                file.name(), table.values.size() / table.columns, table.columns, table.values.toDoubleArray());
    }

    private void add(Row row, Warnings warnings) {
        if (columns == 0
                && !labelled
                && row.cells().get(0).isEmpty()
                && isHeader(row.cells().subList(1, row.cells().size()))) {
            labelled = true;
            warnings.add(
                    row.place() + ": this header starts with an empty cell, so the first column is read as labels.");
            return;
        }
        List<String> cells = row.cells().subList(labelled ? 1 : 0, row.cells().size());
        if (columns == 0) {
            if (isText(cells)) {
                return;
            }
            columns = cells.size();
            if (!labelled && columns > 1 && countsFromZero(cells)) {
                warnings.add(row.place() + ": this row counts from 0, like a header, but is read as values.");
            }
        }
        if (cells.size() != columns) {
            throw row.problem("the row has " + cells.size() + " values, but the first has " + columns + ".");
        }
        Matrix.checkedSize(row.place(), values.size() / columns + 1L, columns);
        for (String cell : cells) {
            values.add(
                    switch (cell.toLowerCase(Locale.ROOT)) {
                        case "nan", "-nan" -> Double.NaN;
                        case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
                        case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
                        case "" -> throw row.problem("a cell is empty. Give every element a number.");
                        default -> row.numberIn(cell);
                    });
        }
    }

    private static boolean isHeader(List<String> cells) {
        return isText(cells) || countsFromZero(cells);
    }

    private static boolean isText(List<String> cells) {
        return cells.stream().noneMatch(cell -> STARTS_AS_NUMBER.matcher(cell).matches());
    }

    private static boolean countsFromZero(List<String> cells) {
        return IntStream.range(0, cells.size()).allMatch(i -> cells.get(i).equals(Integer.toString(i)));
    }
}
