package dev.orrery.hardware;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.orrery.model.kernel.Attention;
import dev.orrery.model.kernel.Gemm;
import dev.orrery.model.kernel.GroupedGemm;
import dev.orrery.model.kernel.Kernel;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.kernel.Routing;
import dev.orrery.model.kernel.Scan;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Microseconds of the median engine in ai-dynamo/aiconfigurator 095f58a5, systems/data, unless a test says otherwise. */
class MeasuredKernelsTest {
    private static final Percentage CLOSE = withinPercentage(20);

    private static double micros(String chip, Kernel kernel) {
        return 1e6 * Chips.named(chip).price(kernel).seconds();
    }

    @ParameterizedTest
    @CsvSource({
        "a100,bf16,1,80.21",
        "a100,bf16,4096,1879.69",
        "a100,int4,1,37.89",
        "a100,int4,4096,1912.83",
        "h100,bf16,1,44.8",
        "h100,bf16,4096,600.05",
        "h100,fp8,1,26.65",
        "h100,fp8_row,4096,409.95",
        "h100,fp8_block,4096,432.67",
        "b200,bf16,1,23.84",
        "b200,bf16,4096,316.72",
        "b200,fp8,4096,206.91",
        "b200,nvfp4,1,14.21",
        "b200,nvfp4,4096,108.22"
    })
    void aLinearLayer(String chip, String name, long tokens, double measured) {
        NumberType type = NumberType.named(name);
        Gemm gemm = new Gemm(tokens, 7168, 8192, 1);
        double cast = 1e6 * Chips.named(chip).castSeconds(gemm, type);
        assertThat(cast + micros(chip, Kernel.of(gemm, type, gemm.bytes(type, 2))))
                .isCloseTo(measured, CLOSE);
    }

    @ParameterizedTest
    @CsvSource({"h100,bf16,187.45", "h100,fp8,113.62", "h200,bf16,136.06", "b200,bf16,83.56", "b200,fp8,47.6"})
    void decoding(String chip, String cache, double measured) {
        NumberType type = NumberType.named(cache);
        Attention shape = new Attention(64, 1, 2048, 32, 8, 128, 128, 0, false, false).served();
        assertThat(micros(chip, Kernel.of(shape, type, shape.bytes(type, false))))
                .isCloseTo(measured, CLOSE);
    }

    @Test
    void decodingWithMla() {
        Attention shape = new Attention(64, 1, 8192, 128, 1, 576, 512, 0, false, false).served();
        assertThat(micros("b200", Kernel.of(shape, NumberType.BF16, shape.bytes(NumberType.BF16, true))))
                .isCloseTo(132.16, CLOSE);
    }

    /** NVIDIA/cudnn-frontend 3929da2e, benchmark/sdpa_benchmark_training. */
    @ParameterizedTest
    @CsvSource({"false,1708", "true,5083"})
    void attentionInTraining(boolean backward, double measured) {
        Attention shape = new Attention(1, 8192, 8192, 64, 8, 128, 128, 0, backward, false);
        assertThat(micros("h200", Kernel.of(shape, NumberType.BF16, shape.bytes(NumberType.BF16, false))))
                .isCloseTo(measured, CLOSE);
    }

    /** DeepSeek-V3's 256 experts, for 16 tokens. */
    @ParameterizedTest
    @CsvSource({"EVEN,3755.74", "SKEWED,2487.14"})
    void experts(Routing routing, double measured) {
        GroupedGemm up = routing.busiest(16, 8, 256, 1, 2 * 2048, 7168);
        double sum = 0;
        for (GroupedGemm each : new GroupedGemm[] {up, up.by(7168, 2048)}) {
            sum += micros(
                    "h100", Kernel.of(each, NumberType.BF16, each.experts().bytes(NumberType.BF16, 2)));
        }
        assertThat(sum).isCloseTo(measured, CLOSE);
    }

    /** Gated DeltaNet in flash-linear-attention's README, on a GB200. No constant was fitted to that table. */
    @ParameterizedTest
    @CsvSource({"1,8192,96,1265,4738", "2,16384,16,1029,3616", "4,4096,64,1581,5964"})
    void aScan(int sequences, int tokens, int heads, double forward, double both) {
        double sum = 0;
        for (boolean backward : new boolean[] {false, true}) {
            Scan shape = new Scan(sequences, tokens, heads, 128, 128, true, backward);
            sum += micros("gb200", Kernel.of(shape, NumberType.BF16, shape.bytes(NumberType.BF16)));
            assertThat(sum).isCloseTo(backward ? both : forward, CLOSE);
        }
    }

    /** cuDNN's RMS norm: NVIDIA/cudnn-frontend 3929da2e, benchmark/norms. */
    @Test
    void aNorm() {
        assertThat(micros("h200", Kernel.pointwise(4.0 * 16384 * 4096))).isCloseTo(72, CLOSE);
    }
}
