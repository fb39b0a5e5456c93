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
    private final double[] values;

    public Matrix(String name, int rows, int columns, double[] values) {
        this.name = name;
        this.rows = rows;
        this.columns = columns;
        this.values = values;
    }

    /** Reads a {@code .npy} file or a table of numbers; the content decides which. */
    public static Matrix read(InputFile file, Warnings warnings, Progress progress) {
        return Npy.isNpy(file) ? Npy.read(file, warnings, progress) : CsvMatrix.read(file, warnings);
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
        return values[row * columns + column];
    }

    @Override
    public String toString() {
        return name + " (" + rows + " x " + columns + ")";
    }
}
