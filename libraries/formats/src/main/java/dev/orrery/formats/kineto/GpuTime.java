package dev.orrery.formats.kineto;

import dev.orrery.formats.kineto.RankTrace.Activity;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/**
 * Where a rank's GPU spent the recorded time, in nanoseconds. Work on several streams at once counts once.
 *
 * @param overlap the time in which both compute and communication kernels ran
 */
public record GpuTime(long span, long idle, long compute, long communication, long overlap) {
    public static GpuTime of(RankTrace trace) {
        List<Activity> all = trace.activities().stream()
                .sorted(Comparator.comparingLong(Activity::start))
                .toList();
        long span = all.stream().mapToLong(Activity::end).max().orElseThrow()
                - all.get(0).start();
        long compute = union(all, each -> each.kernel() && each.communication() == null);
        long communication = union(all, each -> each.communication() != null);
        return new GpuTime(
                span,
                span - union(all, each -> true),
                compute,
                communication,
                compute + communication - union(all, each -> each.kernel() || each.communication() != null));
    }

    private static long union(List<Activity> byStart, Predicate<Activity> counted) {
        long total = 0;
        long reached = Long.MIN_VALUE;
        for (Activity each : byStart) {
            if (each.end() > reached && counted.test(each)) {
                total += each.end() - Math.max(reached, each.start());
                reached = each.end();
            }
        }
        return total;
    }
}
