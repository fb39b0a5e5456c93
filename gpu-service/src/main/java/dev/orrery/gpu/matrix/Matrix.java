package dev.orrery.gpu.matrix;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import dev.orrery.model.problem.Warnings;

/** A matrix of values as they were given, before rounding, in row-major order. */
public final class Matrix {
    /** A loop over elements reports its progress once in so many. */
    public static final int BETWEEN_REPORTS = 1 << 16;

    private final String name;
    private final int rows;
    private final int columns;
    private final Elements values;
    private final boolean held;

    /** An element by its row and column. */
    @FunctionalInterface
    public interface Elements {
        double at(int row, int column);
    }

    public Matrix(String name, int rows, int columns, double[] values) {
        this(name, rows, columns, (row, column) -> values[row * columns + column], true);
    }

    /** A matrix too large to hold, whose elements are worked out when they are needed. */
    public static Matrix computed(String name, int rows, int columns, Elements values) {
        return new Matrix(name, rows, columns, values, false);
    }

    private Matrix(String name, int rows, int columns, Elements values, boolean held) {
        this.held = held;
        this.name = name;
        this.rows = rows;
        this.columns = columns;
        this.values = values;
    }

    /** Reads a {@code .npy} file or a table of numbers; the content decides which. */
    public static Matrix read(InputFile file, Warnings warnings, Progress progress) {
        return Npy.isNpy(file) ? Npy.read(file, warnings, progress).toMatrix() : CsvMatrix.read(file, warnings);
    }

    /** Refuses a shape that is empty or would not fit in memory, and returns its elements. */
    public static int checkedSize(String name, long rows, long columns) {
        if (rows < 1 || columns < 1) {
            throw Problem.badInput("BAD_SHAPE", name + ": the shape " + rows + " x " + columns + " holds no values.");
        }
        long most = Math.min(1 << 28, Runtime.getRuntime().maxMemory() / 96);
        if (rows > most / columns) {
            throw Problem.overLimit(
                    "OVER_LIMIT",
                    name + ": the shape " + rows + " x " + columns + " is over the limit of " + most
                            + " elements. Use a smaller one; up to 2^28, the limit grows with the JVM's -Xmx.");
        }
        return (int) (rows * columns);
    }

    /** An array for the values of a shape, if there is room for it. */
    static double[] room(String name, long rows, long columns) {
        int size = checkedSize(name, rows, columns);
        Reservation.reserve((long) size * Double.BYTES);
        return new double[size];
    }

    public String name() {
        return name;
    }

    public int rows() {
        return rows;
    }

    public int columns() {
        return columns;
    }

    public double get(int row, int column) {
        return values.at(row, column);
    }

    public boolean isHeld() {
        return held;
    }

    public Matrix transposed() {
        return new Matrix(name, columns, rows, (row, column) -> get(column, row), held);
    }

    public Matrix dividedBy(double scale) {
        return scale == 1 ? this : new Matrix(name, rows, columns, (row, column) -> get(row, column) / scale, held);
    }

    /** What one step of int8 stands for: 1 if the values are int8 already, and otherwise the largest over 127. */
    public double int8Scale() {
        double largest = 0;
        boolean fits = true;
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                double value = get(row, column);
                if (!Double.isFinite(value)) {
                    throw Problem.badInput(
                            "BAD_MATRIX",
                            name + " holds " + value + ", which int8 cannot. Use a floating-point format.");
                }
                largest = Math.max(largest, Math.abs(value));
                fits &= value == (byte) value;
            }
        }
        return fits ? 1 : largest / Byte.MAX_VALUE;
    }

    /** The largest magnitude. */
    public double largest() {
        double largest = 0;
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                largest = Math.max(largest, Math.abs(get(row, column)));
            }
        }
        return largest;
    }

    @Override
    public String toString() {
        return name + " (" + rows + " x " + columns + ")";
    }
}
