package dev.orrery.graph.pytorch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.orrery.graph.Imported;
import dev.orrery.model.workload.Opcode;
import java.util.List;
import org.junit.jupiter.api.Test;

class PyTorchImporterTest {
    /** A GEMM of 900 us, a pointwise kernel of 100 us, and an all-reduce of 1,000 floats. */
    private static Imported read(String gpu, String... settings) {
        String trace = """
                {"deviceProperties": [{"name": "GPU"}], "distributedInfo": {"rank": 0, "world_size": 2}, "traceEvents": [
                {"ph": "X", "cat": "kernel", "name": "ampere_gemm", "pid": 0, "tid": 7, "ts": 1000, "dur": 900, "args": {"stream": 7}},
                {"ph": "X", "cat": "kernel", "name": "add", "pid": 0, "tid": 7, "ts": 1900, "dur": 100, "args": {"stream": 7}},
                {"ph": "X", "cat": "kernel", "name": "ncclDevKernel", "pid": 0, "tid": 7, "ts": 2000, "dur": 50, "args": {"stream": 7,
                 "Collective name": "allreduce", "In msg nelems": 1000, "dtype": "Float", "Process Group Ranks": "[0, 1]"}}]}
                """;
        return Imported.of(List.of(settings), "trace.json", trace.replace("GPU", gpu));
    }

    @Test
    void kernelsKeepTheirTimesAndACollectiveItsSize() {
        Imported trace = read("NVIDIA A100-SXM4-80GB");
        assertThat(trace.workload().rankCount()).isEqualTo(2);
        assertThat(trace.seconds(1)).isCloseTo(1e-3, within(1e-12));
        assertThat(trace.buffers(1, Opcode.ALL_REDUCE)).isEqualTo(4000);
    }

    /** The makers' peaks: 312 TFLOP/s and 2,039 GB/s for the A100, and 989 and 4,800 for the H200. */
    @Test
    void eachKernelFollowsItsOwnPeakToAnotherChip() {
        assertThat(read("NVIDIA A100-SXM4-80GB", "trace.gpu=h200").seconds(0))
                .isCloseTo(900e-6 * 312 / 989 + 100e-6 * 2039 / 4800, within(1e-12));
    }

    @Test
    void aChipThatIsNotKnownCannotBeScaled() {
        assertThatThrownBy(() -> read("Home-made", "trace.gpu=h200")).hasMessageContaining("trace.recorded_gpu");
    }
}
