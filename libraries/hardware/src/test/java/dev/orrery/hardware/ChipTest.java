package dev.orrery.hardware;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.kernel.Attention;
import dev.orrery.model.kernel.Gemm;
import dev.orrery.model.kernel.GroupedGemm;
import dev.orrery.model.kernel.Kernel;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.kernel.Peak;
import dev.orrery.model.kernel.Recorded;
import dev.orrery.model.kernel.Scan;
import dev.orrery.model.kernel.Shape;
import dev.orrery.model.problem.Warnings;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChipTest {
    private static double seconds(String gpu, long m, long n, long k) {
        return Chips.named(gpu)
                .price(gemm(new Gemm(m, n, k, 1), NumberType.FP16))
                .seconds();
    }

    private static Kernel gemm(Gemm gemm, NumberType type) {
        return Kernel.of(gemm, type, gemm.bytes(type, Math.max(2, type.bytes())));
    }

    private static Chip chip(String yaml) {
        return Chip.read(Chips.config(InputFile.of("mine.yaml", yaml)));
    }

    @Test
    void noKernelBeatsThePeaks() {
        Random random = new Random(1);
        for (int i = 0; i < 1000; i++) {
            double peak = Math.pow(10, 11 + 6 * random.nextDouble());
            double rate = Math.pow(10, 10 + 4 * random.nextDouble());
            NumberType type = List.of(NumberType.values()).get(i % NumberType.values().length);
            Chip chip = chip("{matrix: {" + type.arithmetic().label() + ": " + peak
                    + " FLOP/s}, vector: {fp32: 1 FLOP/s}, memory: 1 GB, memory_rate: " + rate
                    + " B/s, kernels: {like: "
                    + List.of("v100", "a100", "h100", "b200", "l40s").get(i % 5) + ", sms: "
                    + (1 + random.nextInt(300)) + "}}");
            long[] sides =
                    random.doubles(4).mapToLong(u -> (long) Math.pow(2, 18 * u)).toArray();
            Gemm shape = new Gemm(sides[0], sides[1], sides[2], i % 2 == 0 ? 1 : sides[3]);
            double bytes = (double) (sides[0] * sides[2] + sides[1] * sides[2] + sides[0] * sides[1])
                    * Math.min(type.bytes(), type.weightBytes())
                    * (double) shape.batch();
            assertThat(chip.price(gemm(shape, type)).seconds())
                    .isFinite()
                    .isGreaterThan(Math.max(shape.flops() / peak, bytes / rate));
        }
    }

    @Test
    void noAttentionBeatsThePeaks() {
        Random random = new Random(3);
        for (int i = 0; i < 2000; i++) {
            Chip chip =
                    Chips.named(List.of("a100", "h200", "b200", "h20", "mi300x").get(i % 5));
            int[] sizes =
                    random.doubles(5).mapToInt(u -> (int) Math.pow(2, 10 * u)).toArray();
            Attention shape = new Attention(
                    sizes[0],
                    sizes[1],
                    sizes[1] * (long) sizes[2],
                    64,
                    1 << random.nextInt(7),
                    sizes[3],
                    sizes[4],
                    128L * random.nextInt(2),
                    random.nextBoolean(),
                    false);
            NumberType type = random.nextBoolean() ? NumberType.BF16 : NumberType.FP8;
            Kernel kernel = Kernel.of(random.nextBoolean() ? shape : shape.served(), type, shape.bytes(type, false));
            assertThat(chip.price(kernel).seconds())
                    .isFinite()
                    .isGreaterThan(kernel.flops() / chip.peaks().gemmRate(type))
                    .isGreaterThan(kernel.bytes() / chip.peaks().memoryRate());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "h100,fp8_block,",
        "b200,nvfp4,",
        "h200,bf16,scaled from measurements of H100",
        "mi300x,bf16,no kernel timings",
        "b200,mxfp8,scaled from measurements of fp8",
        "b200,mxfp4,scaled from measurements of nvfp4",
        "h100,mxfp4,weights only",
        "a100,fp8_row,has no fp8_row rate"
    })
    void whatWasNotTimedIsTold(String chip, String type, String told) {
        Warnings warnings = new Warnings();
        Chips.named(chip).warnOf(gemm(new Gemm(512, 512, 512, 1), NumberType.named(type)), warnings);
        if (told == null) {
            assertThat(warnings.toList()).isEmpty();
        } else {
            assertThat(warnings.toList()).anyMatch(warning -> warning.contains(told));
        }
    }

    /** The measured rate drops at each of these places, although the product has grown. */
    @Test
    void wavesShowAsSteps() {
        for (int n : new int[] {1536, 2304, 3072}) {
            assertThat(seconds("a100", 2304, n + 64, 4096) / seconds("a100", 2304, n, 4096))
                    .as("n = " + n)
                    .isGreaterThan(1.03 * (n + 64) / n);
        }
        assertThat(seconds("h100", 1040, 4096, 4096) / seconds("h100", 1024, 4096, 4096))
                .isCloseTo(65.0 / 49, withinPercentage(15));
    }

    /** A row's length decides the widest load, so each halving of its alignment costs more. */
    @Test
    void misalignedRowsAreSlow() {
        assertThat(IntStream.of(0, 8, 4, 1)
                        .mapToObj(odd -> seconds("a100", 4096, 4096, 8192 + odd))
                        .toList())
                .isSorted()
                .doesNotHaveDuplicates();
        assertThat(seconds("a100", 4096, 4096, 8193)).isGreaterThan(2 * seconds("a100", 4096, 4096, 8192));
    }

    @Test
    void eachCauseIsATermOfItsOwn() {
        Chip chip = chip("""
                matrix: {bf16: 100 TFLOP/s}
                vector: {fp32: 1 TFLOP/s}
                memory: 1 GB
                memory_rate: 1 TB/s
                matrix_efficiency: 80%
                memory_efficiency: 50%
                launch: 3 us
                sustained_clock: 50%
                overlap_passes: 2
                """);
        Kernel small = gemm(new Gemm(1000, 1000, 5000, 1), NumberType.BF16);
        assertThat(chip.price(small).seconds()).isCloseTo(3e-6 + 1e10 / 80e12, withinPercentage(1e-9));
        assertThat(chip.sustainedSeconds(small)).isCloseTo(3e-6 + 1e10 / 40e12, withinPercentage(1e-9));
        assertThat(chip.sustainedSeconds(Kernel.pointwise(1e9))).isCloseTo(3e-6 + 2e-3, withinPercentage(1e-9));
        assertThat(chip.price(Kernel.pointwise(8)).bound()).isEqualTo(Price.Bound.LAUNCH);
        assertThat(chip.overlapSeconds(1e9)).isCloseTo(4e-3, withinPercentage(1e-9));
        assertThat(chip.price(new Recorded(0.3, Peak.MATRIX, 25e12).kernel()).seconds())
                .isCloseTo(0.075, withinPercentage(1e-9));
    }

    /** Counts the scores one by one. */
    @Test
    void attentionCountsTheScoresThatItsMaskLeaves() {
        Random random = new Random(2);
        for (int i = 0; i < 200; i++) {
            int queries = 1 + random.nextInt(40);
            int keys = queries + random.nextInt(40);
            int window = random.nextInt(3) == 0 ? 0 : 1 + random.nextInt(60);
            long scores = IntStream.rangeClosed(keys - queries + 1, keys)
                    .map(seen -> window == 0 ? seen : Math.min(seen, window))
                    .sum();
            assertThat(new Attention(2, queries, keys, 3, 1, 5, 7, window, false, false).flops())
                    .isCloseTo(2.0 * scores * 2 * 3 * (5 + 7), withinPercentage(1e-9));
        }
    }

    @Test
    void everyShippedChipPricesEveryKindOfKernel() {
        List<Shape> shapes = List.of(
                new Gemm(512, 512, 512, 1),
                new GroupedGemm(new Gemm(64, 512, 512, 8)),
                new Attention(1, 512, 512, 8, 8, 64, 64, 0, true, true),
                new Attention(1, 512, 512, 8, 8, 64, 64, 0, true, false),
                new Attention(4, 1, 512, 8, 1, 64, 64, 0, false, false).served(),
                new Scan(1, 512, 8, 64, 128, false, false));
        assertThat(Chips.FILES.names()).contains("h100", "tpu-v4");
        for (String name : Chips.FILES.names()) {
            Chip chip = Chips.named(name);
            for (Shape shape : shapes) {
                assertThat(chip.price(Kernel.of(shape, NumberType.BF16, 1e6)).seconds())
                        .as(name)
                        .isFinite()
                        .isGreaterThan(shape.flops() / chip.peaks().gemmRate(NumberType.BF16));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "NVIDIA A100-SXM4-80GB,a100",
        "NVIDIA A100-SXM4-40GB,a100-40gb",
        "NVIDIA A100 80GB PCIe,a100-pcie",
        "NVIDIA H100 80GB HBM3,h100",
        "NVIDIA H100 PCIe,h100-pcie",
        "NVIDIA H200,h200",
        "NVIDIA GH200 120GB,gh200",
        "NVIDIA GB200,gb200",
        "NVIDIA GB300,gb300",
        "NVIDIA B300 SXM6 AC,b300",
        "NVIDIA RTX PRO 6000 Blackwell Server Edition,rtx-pro-6000",
        "NVIDIA H20,h20",
        "AMD Instinct MI300X,mi300x"
    })
    void aDevicesNameFindsItsChip(String device, String chip) {
        assertThat(Chips.ofDevice(device)).contains(chip);
    }
}
