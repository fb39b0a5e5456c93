package dev.orrery.gpu.campaign;

import dev.orrery.gpu.schedule.CtaScheduler;
import dev.orrery.gpu.schedule.Gpu;
import dev.orrery.gpu.schedule.Sm;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** One policy on one GPU with one faulty SM: the CTAs that meet the fault under each seed, and the mean run time. */
record Arm(Gpu gpu, Sm sm, CtaScheduler scheduler, List<int[]> queues, double seconds) {
    boolean placesLike(Arm other) {
        return IntStream.range(0, queues.size())
                .allMatch(seed -> Arrays.equals(queues.get(seed), other.queues.get(seed)));
    }
}
