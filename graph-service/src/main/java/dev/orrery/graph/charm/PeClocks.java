package dev.orrery.graph.charm;

import dev.orrery.graph.charm.PeLog.Mark;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;

/** Sets the PEs' clocks forward by the least that puts no message before its send (Bellman and Ford's method). */
final class PeClocks {
    /** Clocks that drift apart never settle, and the rounds must not grow with the PEs. */
    private static final int MOST_ROUNDS = 64;

    private record Link(int source, int destination) {}

    private PeClocks() {}

    /** Leaves the logs as they are if no constant shifts will do. */
    static void align(SortedMap<Integer, PeLog> logs, Warnings warnings, Progress progress) {
        Map<Link, Long> quickest = quickestFlights(logs, progress);
        if (quickest.values().stream().allMatch(micros -> micros >= 0)) {
            return;
        }
        Map<Integer, Long> shifts = new HashMap<>();
        for (int round = 0; round < MOST_ROUNDS; round++) {
            Map<Integer, Long> before = new HashMap<>(shifts);
            quickest.forEach((link, micros) -> shifts.merge(
                    link.destination, Math.max(0, shifts.getOrDefault(link.source, 0L) - micros), Math::max));
            if (shifts.equals(before)) {
                logs.forEach((pe, log) -> log.shift(shifts.getOrDefault(pe, 0L)));
                warnings.add(
                        "The PEs' clocks differ by " + Units.seconds((double) Collections.max(shifts.values()) / 1e6)
                                + " or more, and were aligned by their messages.");
                return;
            }
        }
    }

    /** Constructors carry stale numbers, and old runtimes name another entry, so the sizes must agree. */
    private static Map<Link, Long> quickestFlights(SortedMap<Integer, PeLog> logs, Progress progress) {
        Map<Link, Long> quickest = new LinkedHashMap<>();
        logs.forEach((pe, log) -> {
            progress.report("aligning clocks", pe, logs.lastKey() + 1L);
            for (Mark begin : log.marks) {
                PeLog sender = begin.source() == pe ? null : logs.get(begin.source());
                Mark send = sender == null ? null : sender.send(begin.message());
                if (send != null
                        && send.bytes() == begin.bytes()
                        && (send.bytes() > 0 || send.entry() == begin.entry())) {
                    quickest.merge(new Link(begin.source(), pe), begin.time() - send.time(), Math::min);
                }
            }
        });
        return quickest;
    }
}
