package dev.orrery.benchmarks;

import com.google.common.math.Quantiles;
import dev.orrery.hardware.Chip;
import java.util.Collections;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * One shape, timed on one chip.
 *
 * @param set the kind of kernel and the source, such as "GEMM bf16"
 * @param series the shapes that differ only in their tokens, and so are left out of a fit together
 * @param engines the seconds that each engine took
 */
record KernelTiming(String chip, String set, String series, ToDoubleFunction<Chip> price, List<Double> engines) {
    double median() {
        return Quantiles.median().compute(engines);
    }

    double fastest() {
        return Collections.min(engines);
    }

    /** The median of two engines that are far apart is a time that neither takes. It is scored, but not fitted. */
    boolean isDisputed() {
        return engines.size() == 2 && Collections.max(engines) > 1.5 * fastest();
    }
}
