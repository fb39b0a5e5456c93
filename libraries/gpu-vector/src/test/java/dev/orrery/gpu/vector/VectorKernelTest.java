package dev.orrery.gpu.vector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.orrery.gpu.arithmetic.Arithmetics;
import dev.orrery.gpu.gemm.HalfKernel;
import dev.orrery.gpu.gemm.Operands;
import dev.orrery.gpu.gemm.Product;
import dev.orrery.gpu.gemm.ScalarKernel;
import dev.orrery.gpu.gemm.Tiling;
import dev.orrery.gpu.matrix.Matrix;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VectorKernelTest {
    @Test
    void itIsFoundWhenTheJvmHasTheVectorApi() {
        assertThat(HalfKernel.best()).isInstanceOf(VectorKernel.class);
    }

    /** From products that vanish, through subnormals, to sums that overflow. */
    @Test
    void bothKernelsGiveTheBitsOfThePlainDpu() {
        Random random = new Random(2);
        for (int round = 0; round < 240; round++) {
            Tiling tiling = new Tiling(
                    1 + random.nextInt(9),
                    1 + random.nextInt(140),
                    16 + 16 * random.nextInt(3) - round % 2 * random.nextInt(16),
                    16,
                    16,
                    16);
            int scale = round % 24 - 15;
            Operands operands = new Operands(
                    Arithmetics.named(round / 24 % 2 == 0 ? "tree_adders" : "fma_early", "", "", new Warnings()),
                    tiling,
                    drawn(tiling.m(), tiling.k(), scale, random),
                    drawn(tiling.k(), tiling.n(), scale, random),
                    drawn(tiling.m(), tiling.n(), 2 * scale, random),
                    new Warnings(),
                    Progress.NONE);
            int[] plain = IntStream.range(0, tiling.m() * tiling.n())
                    .map(i -> operands.element(i / tiling.n(), i % tiling.n()))
                    .toArray();
            assertThat(Product.of(operands, new VectorKernel(), Progress.NONE)).isEqualTo(plain);
            assertThat(Product.of(operands, new ScalarKernel(), Progress.NONE)).isEqualTo(plain);
        }
    }

    @Test
    void aSumOfNegativeZerosKeepsItsSign() {
        float[] sums = new float[HalfKernel.WIDTH];
        Arrays.fill(sums, -0f);
        float[] panel = new float[4 * HalfKernel.WIDTH];
        Arrays.fill(panel, -0x1p-20f);
        new VectorKernel().accumulate(new float[] {0x1p-20f, 0, 0, 0}, 0, panel, 4, sums, false);
        assertThat(Float.floatToRawIntBits(sums[0])).isEqualTo(Integer.MIN_VALUE);
    }

    private static Matrix drawn(int rows, int columns, int scale, Random random) {
        double[] values = new double[rows * columns];
        Arrays.setAll(values, i -> random.nextInt(3000) == 0 ? Double.NaN : Math.scalb(random.nextGaussian(), scale));
        return new Matrix("drawn", rows, columns, values);
    }
}
