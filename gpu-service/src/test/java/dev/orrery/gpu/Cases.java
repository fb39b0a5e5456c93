package dev.orrery.gpu;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.orrery.gpu.arithmetic.Arithmetics;
import dev.orrery.gpu.gemm.Operands;
import dev.orrery.gpu.gemm.Tiling;
import dev.orrery.gpu.matrix.Matrix;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.table.Row;
import dev.orrery.model.table.TableReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The reference data, which is not part of the project. Without it, a test is skipped. */
public final class Cases {
    private Cases() {}

    public static InputFile file(String name) {
        Path path = Path.of(System.getProperty("orrery.root", ".."))
                .resolve("../shared/gpu")
                .resolve(name);
        assumeTrue(Files.exists(path), "needs the reference data in ../shared");
        return InputFile.of(path);
    }

    public static List<Row> rows(String name, String someColumn) {
        List<Row> rows = new ArrayList<>();
        TableReader.read(file(name), List.of(someColumn), rows::add);
        return rows;
    }

    public static Matrix matrix(String name) {
        return Matrix.read(file("cases/" + name + ".npy"), new Warnings(), Progress.NONE);
    }

    public static Operands operands(String set, String format, String dpu) {
        Matrix a = matrix(set + "a");
        Matrix b = matrix(set + "b");
        Tiling tiling = new Tiling(a.rows(), b.columns(), a.columns(), 16, 16, 16);
        return new Operands(
                Arithmetics.named(dpu, format, "", new Warnings()),
                tiling,
                a,
                b,
                matrix(set + "c"),
                new Warnings(),
                Progress.NONE);
    }

    /** A file of bit patterns. */
    public static int[] patterns(String name) {
        Matrix d = matrix(name);
        return IntStream.range(0, d.rows() * d.columns())
                .map(i -> (int) d.get(i / d.columns(), i % d.columns()))
                .toArray();
    }

    public static int[] numbers(String text, int radix) {
        return text.equals("-")
                ? new int[0]
                : Stream.of(text.split("[ ,]", -1))
                        .mapToInt(n -> Integer.parseUnsignedInt(n, radix))
                        .toArray();
    }
}
