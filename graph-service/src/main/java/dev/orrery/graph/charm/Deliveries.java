package dev.orrery.graph.charm;

import dev.orrery.formats.projections.Symbols;
import dev.orrery.graph.charm.PeLog.Mark;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;

/** The messages between PEs. A send does not name its destination, so they are found from the executions they start. */
final class Deliveries {
    /**
     * One message. The marks from {@code waitFrom} up to {@code waitTo} were spent waiting for it.
     *
     * @param micros from its send to its arrival
     */
    record Delivery(
            int source, int destination, long tag, int entry, long bytes, long micros, int waitFrom, int waitTo) {}

    private record Place(int pe, int mark) {}

    private final Map<Place, List<Delivery>> sent = new HashMap<>();
    private final Map<Place, Delivery> received = new HashMap<>();
    private final int workers;
    private long unexplained;
    private long early;

    /** The PEs from {@code workers} on are communication threads. */
    Deliveries(SortedMap<Integer, PeLog> logs, int workers, Symbols symbols, Warnings warnings, Progress progress) {
        this.workers = workers;
        logs.headMap(workers).forEach((pe, log) -> find(pe, log.marks, logs, symbols, progress));
        if (unexplained > 0) {
            warnings.add(
                    "Some executions (" + unexplained
                            + " in all) name a message that no log sends. They keep their place on their PE, and any idling before them.");
        }
        if (early > 0) {
            warnings.add("Some messages (" + early
                    + " in all) arrive before they were sent, however the PEs' clocks are shifted, and are left out.");
        }
    }

    List<Delivery> sentAt(int pe, int mark) {
        return sent.getOrDefault(new Place(pe, mark), List.of());
    }

    Optional<Delivery> receivedAt(int pe, int mark) {
        return Optional.ofNullable(received.get(new Place(pe, mark)));
    }

    private void find(int pe, List<Mark> marks, Map<Integer, PeLog> logs, Symbols symbols, Progress progress) {
        Set<Place> delivered = new HashSet<>();
        for (int i = 0; i < marks.size(); i++) {
            progress.report("matching messages", i, marks.size());
            Mark begin = marks.get(i);
            Symbols.Entry entry = symbols.entries().get(begin.entry());
            if (begin.source() < 0
                    || begin.source() == pe
                    || (entry != null && entry.name().equals("dummy_thread_ep"))) {
                continue;
            }
            Mark first = asFirstSent(begin, logs);
            PeLog sender = logs.getOrDefault(first.source(), new PeLog());
            int at = first.source() < workers ? sender.sends.getOrDefault(first.message(), -1) : -1;
            Place origin = new Place(first.source(), at);
            // Constructors carry stale numbers, and old runtimes send to an entry that only delivers.
            if (at < 0
                    || (sender.marks.get(at).entry() != begin.entry()
                            && sender.marks.get(at).bytes() != begin.bytes())) {
                unexplained++;
            } else if (sender.marks.get(at).time() > begin.time()) {
                early++;
            } else if (first.source() != pe && delivered.add(origin)) {
                Delivery delivery = deliver(origin, sender.marks.get(at), pe, marks, i);
                sent.computeIfAbsent(origin, unseen -> new ArrayList<>(1)).add(delivery);
                received.put(new Place(pe, i), delivery);
            }
        }
    }

    /** The begin that names a worker's send: a message passes the communication threads of up to two nodes. */
    private Mark asFirstSent(Mark begin, Map<Integer, PeLog> logs) {
        Mark named = begin;
        for (int hop = 0; hop < 2 && named.source() >= workers; hop++) {
            PeLog relay = logs.getOrDefault(named.source(), new PeLog());
            int at = relay.sends.getOrDefault(named.message(), -1);
            while (at >= 0 && relay.marks.get(at).sends()) {
                at--;
            }
            named = at < 0 ? named : relay.marks.get(at);
        }
        return named;
    }

    /** A PE waited if it idled, or if it was free before the message left. Otherwise the arrival is not recorded. */
    private Delivery deliver(Place origin, Mark send, int pe, List<Mark> marks, int begin) {
        int free = begin;
        int firstIdle = -1;
        int lastIdle = -1;
        while (free > 0 && !marks.get(free - 1).sends() && marks.get(free - 1).entry() < 0) {
            if (marks.get(--free).entry() == PeLog.IDLE) {
                firstIdle = free;
                lastIdle = Math.max(lastIdle, free);
            }
        }
        int to = lastIdle >= 0 && marks.get(lastIdle + 1).time() >= send.time() ? lastIdle + 1 : begin;
        int from = firstIdle >= 0 ? firstIdle : free > 0 && marks.get(free).time() <= send.time() ? free : begin;
        long micros = from == begin ? 1 : Math.max(1, marks.get(to).time() - send.time());
        // Each message has a tag of its own, as the scheduler may run them in any order.
        return new Delivery(
                origin.pe, pe, received.size() + 1L, marks.get(begin).entry(), send.bytes(), micros, from, to);
    }
}
