package dev.orrery.gpu.schedule;

import dev.orrery.gpu.gemm.Tiling;
import dev.orrery.model.problem.Progress;

/** Places CTAs on SMs: a built-in policy, or a user's own schedule. */
public interface CtaScheduler {
    String label();

    /** The name of its schedule files, without an extension. */
    String fileName();

    /** Whether the seed can change the schedule. */
    boolean isSeeded();

    /** The schedule, and its times. A clocked policy gives each later CTA to the SM that has room first. */
    TimedSchedule run(Gpu gpu, Tiling tiling, long seed, boolean clocked, Progress progress);
}
