package dev.orrery.formats.kineto;

import dev.orrery.formats.kineto.RankTrace.Activity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The work of a run without a GPU: each thread's outermost operators that neither launch nor await communication. */
final class CpuOperators {
    private static final long FIRST_STREAM = 1L << 61;

    private record Operator(String name, long thread, long start, long end, boolean communicates) {}

    private final List<Operator> all = new ArrayList<>();

    boolean matters(RawEvent e) {
        return e.phase.equals("X")
                && (e.category.equals("cpu_op") || e.category.equals("Operator") || Labels.isHostCollective(e.name));
    }

    /** Takes an event that matters, unless its times are impossible. */
    boolean add(RawEvent e) {
        boolean communicates =
                e.name.contains("c10d") || e.name.equals("record_param_comms") || Labels.isHostCollective(e.name);
        if (!e.name.startsWith(Linker.STEP)) {
            // A send's range may outlast its call, and other work then runs beside it.
            all.add(new Operator(
                    e.name,
                    e.thread,
                    e.start,
                    Labels.isHostCollective(e.name) ? e.start : e.start + e.nanos,
                    communicates));
        }
        return e.isTimed();
    }

    List<Activity> activities(long base) {
        all.sort(Comparator.comparingLong(Operator::thread)
                .thenComparingLong(Operator::start)
                .thenComparingLong(each -> -each.end));
        List<Activity> work = new ArrayList<>();
        for (int i = 0; i < all.size(); ) {
            Operator outer = all.get(i);
            int after = i + 1;
            boolean wrapsCommunication = false;
            for (;
                    after < all.size() && all.get(after).thread == outer.thread && all.get(after).start < outer.end;
                    after++) {
                wrapsCommunication |= all.get(after).communicates;
            }
            if (!outer.communicates && !wrapsCommunication) {
                long start = base + outer.start;
                work.add(new Activity(
                        outer.name,
                        true,
                        true,
                        FIRST_STREAM | outer.thread,
                        start,
                        base + outer.end,
                        start,
                        null,
                        null));
            }
            i = wrapsCommunication && !outer.communicates ? i + 1 : after;
        }
        return work;
    }
}
