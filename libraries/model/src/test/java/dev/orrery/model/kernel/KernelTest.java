package dev.orrery.model.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KernelTest {
    /** The bits for each weight that each format's definition gives. */
    @ParameterizedTest
    @CsvSource({"bf16,16", "FP8-row,8", "mxfp8,8.25", "nvfp4,4.5", "mxfp4,4.25", "int4,4.125"})
    void weightsComeWithTheirScales(String type, double bits) {
        assertThat(8 * new Gemm(0, 128, 128, 1).bytes(NumberType.named(type), 2))
                .isEqualTo(bits * 128 * 128);
    }

    @Test
    void decodingReadsOnlyTheWindowAndMlaOnlyTheLatent() {
        assertThat(new Attention(1, 1, 9000, 8, 2, 64, 64, 128, false, false).bytes(NumberType.FP8, false))
                .isEqualTo(2 * 8 * 128 + 128 * 2 * 128);
        assertThat(new Attention(1, 1, 1000, 16, 1, 576, 512, 0, false, false).bytes(NumberType.BF16, true))
                .isEqualTo(2 * 16 * 1088 + 1000 * 576 * 2);
    }

    @Test
    void evenRoutingTouchesAnExpertForEachRowUntilAllHaveSome() {
        assertThat(Routing.EVEN.busiest(4, 8, 256, 1, 5, 6).experts()).isEqualTo(new Gemm(1, 5, 6, 32));
        assertThat(Routing.EVEN.busiest(1024, 8, 256, 8, 5, 6).experts()).isEqualTo(new Gemm(32, 5, 6, 32));
    }

    /** Against drawing every token's 8 of 256 experts. */
    @ParameterizedTest
    @CsvSource({
        "RANDOM,1,1",
        "RANDOM,16,1",
        "RANDOM,64,8",
        "RANDOM,256,32",
        "SKEWED,1,1",
        "SKEWED,16,1",
        "SKEWED,128,1",
        "SKEWED,256,8"
    })
    void theBusiestRankIsThatOfASimulation(Routing routing, int tokens, int ranks) {
        Random random = new Random(1);
        int trials = 100;
        int own = 256 / ranks;
        double rows = 0;
        double touched = 0;
        for (int trial = 0; trial < trials; trial++) {
            int[] counts = draw(random, routing, tokens);
            int[] busiest = {};
            for (int first = 0; first < 256; first += own) {
                int[] rank = Arrays.copyOfRange(counts, first, first + own);
                busiest = Arrays.stream(rank).sum() > Arrays.stream(busiest).sum() ? rank : busiest;
            }
            rows += Arrays.stream(busiest).sum() / (double) trials;
            touched +=
                    (double) Arrays.stream(busiest).filter(count -> count > 0).count() / trials;
        }
        Gemm gemm = routing.busiest(tokens, 8, 256, ranks, 1, 1).experts();
        assertThat((double) gemm.batch()).isCloseTo(touched, withinPercentage(8));
        // The mean is rounded to whole rows.
        assertThat((double) gemm.m()).isBetween(0.92 * rows / touched - 0.5, 1.08 * rows / touched + 0.5);
    }

    private static int[] draw(Random random, Routing routing, int tokens) {
        double[] popularity = random.doubles(256)
                .map(u -> routing == Routing.SKEWED ? -Math.log(u) : 1)
                .toArray();
        Arrays.parallelPrefix(popularity, Double::sum);
        int[] counts = new int[256];
        for (int token = 0; token < tokens; token++) {
            random.doubles()
                    .mapToInt(u -> -1 - Arrays.binarySearch(popularity, u * popularity[255]))
                    .distinct()
                    .limit(8)
                    .forEach(expert -> counts[expert]++);
        }
        return counts;
    }
}
