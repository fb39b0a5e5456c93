package dev.orrery.gpu.gemm;

import dev.orrery.gpu.arithmetic.Arithmetic;
import dev.orrery.gpu.arithmetic.Wires;
import dev.orrery.gpu.matrix.Matrix;
import dev.orrery.gpu.number.NumberFormat;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import org.jspecify.annotations.Nullable;

/** A, B and C, rounded and padded for one arithmetic. Each element of D depends on no other. Immutable. */
public final class Operands {
    private final Arithmetic arithmetic;
    private final Tiling tiling;
    private final int depth;
    // Rows of A and columns of B, so that both run along k.
    final int[] a;
    final int[] b;
    final int[] c;

    /** Without a C, it is zero. */
    public Operands(
            Arithmetic arithmetic,
            Tiling tiling,
            Matrix a,
            Matrix b,
            @Nullable Matrix c,
            Warnings warnings,
            Progress progress) {
        if (a.columns() != b.rows()) {
            throw Problem.badInput(
                    "MISMATCHED_SHAPES", a + " cannot multiply " + b + ". A needs as many columns as B has rows.");
        }
        if (c != null && (c.rows() != a.rows() || c.columns() != b.columns())) {
            throw Problem.badInput(
                    "MISMATCHED_SHAPES",
                    c + " cannot be added to a GEMM of " + a.rows() + " x " + b.columns() + ". C needs that shape.");
        }
        this.arithmetic = arithmetic;
        this.tiling = tiling;
        this.depth = tiling.paddedDepth(arithmetic.lanes());
        int aSize = Matrix.checkedSize("A, padded", a.rows(), depth);
        int bSize = Matrix.checkedSize("B, padded", depth, b.columns());
        int size = Matrix.checkedSize("D", a.rows(), b.columns());
        // With the product's own copy of A, and D with and without faults.
        Reservation.reserve(Integer.BYTES * (2L * aSize + bSize + 3L * size));
        this.a = round(a, arithmetic.input(), aSize, depth, 1, warnings, progress);
        this.b = round(b, arithmetic.input(), bSize, 1, depth, warnings, progress);
        this.c = c == null ? new int[size] : round(c, arithmetic.output(), size, c.columns(), 1, warnings, progress);
    }

    public Arithmetic arithmetic() {
        return arithmetic;
    }

    public Tiling tiling() {
        return tiling;
    }

    /** The padded K. The padding is really computed, since a fault acts on it too. */
    public int depth() {
        return depth;
    }

    /** The DPU steps that make one element. */
    public int steps() {
        return depth / arithmetic.lanes();
    }

    public int accumulator(int row, int column) {
        return c[row * tiling.n() + column];
    }

    /** Takes an element's accumulator through the steps from {@code from} up to {@code to}. */
    public int advance(int row, int column, int accumulator, int from, int to, Wires wires) {
        int lanes = arithmetic.lanes();
        int value = accumulator;
        for (int k = from * lanes; k < to * lanes; k += lanes) {
            value = arithmetic.step(a, row * depth + k, b, column * depth + k, value, wires);
        }
        return value;
    }

    /** An element of D without faults. */
    public int element(int row, int column) {
        return advance(row, column, accumulator(row, column), 0, steps(), Wires.SOUND);
    }

    private static int[] round(
            Matrix matrix,
            NumberFormat format,
            int size,
            int rowStride,
            int columnStride,
            Warnings warnings,
            Progress progress) {
        int[] patterns = new int[size];
        long lost = 0;
        for (int row = 0; row < matrix.rows(); row++) {
            for (int column = 0; column < matrix.columns(); column++) {
                if ((row * matrix.columns() + column) % Matrix.BETWEEN_REPORTS == 0) {
                    progress.report("rounding " + matrix.name(), row, matrix.rows());
                }
                double value = matrix.get(row, column);
                int pattern = format.encode(value);
                patterns[row * rowStride + column * columnStride] = pattern;
                lost += Double.isFinite(value) && !Double.isFinite(format.decode(pattern)) ? 1 : 0;
            }
        }
        if (lost > 0) {
            warnings.add(matrix.name() + ": " + Units.count(lost, "value") + " overflowed " + format.label() + ".");
        }
        return patterns;
    }
}
