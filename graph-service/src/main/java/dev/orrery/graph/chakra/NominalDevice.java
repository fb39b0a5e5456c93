package dev.orrery.graph.chakra;

import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.NumberType;

/**
 * An H100, in round figures. ASTRA-sim prices every computation by its duration or every one by its work, and a
 * workload has no machine, so this gives a computation whichever of the two it lacks.
 */
final class NominalDevice {
    static final String NAME = "an H100";

    /** Dense bf16, which is what ASTRA-sim's {@code peak-perf} would be. */
    static final double PEAK = 989e12;

    private static final double VECTOR_PEAK = 67e12;
    private static final double MATRIX_EFFICIENCY = 0.6;
    private static final double MEMORY_RATE = 0.7 * 3350e9;
    private static final double LAUNCH_SECONDS = 2e-6;

    private NominalDevice() {}

    static double seconds(Instruction computation) {
        double bytes = computation.bytesIn() + computation.bytesOut();
        return LAUNCH_SECONDS + Math.max(computation.flops() / rate(computation), bytes / MEMORY_RATE);
    }

    private static double rate(Instruction computation) {
        NumberType type = computation.type();
        if (type == null) {
            return MATRIX_EFFICIENCY * PEAK;
        }
        if (!computation.matrix()) {
            return type == NumberType.FP64 ? VECTOR_PEAK / 2 : VECTOR_PEAK;
        }
        return type == NumberType.FP64 || type == NumberType.FP32
                ? MATRIX_EFFICIENCY * VECTOR_PEAK
                : MATRIX_EFFICIENCY * PEAK * 2 / Math.max(1, type.bytes());
    }
}
