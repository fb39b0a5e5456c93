package dev.orrery.tracing.format.otf2;

import dev.orrery.formats.otf2.Collective;
import dev.orrery.formats.otf2.Envelope;
import dev.orrery.formats.otf2.Listener;
import dev.orrery.formats.otf2.Region;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Warnings;
import dev.orrery.tracing.event.Accounting;
import dev.orrery.tracing.event.Activity;
import dev.orrery.tracing.event.Event;
import dev.orrery.tracing.event.Kind;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** One location's enters and leaves as a PE's events: a region for each call, and an execution for the routine on top. */
final class CallStack implements Listener {
    /** Phase 1 and the one after any region's are what lies between the marked ones. */
    static final int BETWEEN_PHASES = 1;

    record PhaseEnd(long picos, int phase) {}

    final List<PhaseEnd> phaseEnds = new ArrayList<>();
    final Warnings warnings = new Warnings();
    final Set<String> unread = new TreeSet<>();

    /** The ends of waits: a time, and the PE that was late. */
    final LongArrayList handovers = new LongArrayList();

    long unmatched;
    private final int rank;
    private final boolean worker;
    private final Deque<PhaseEnd> inherited;
    private final boolean marksPhases;
    private final Accounting clock;
    private final Departures departures;
    private final int[] columns;
    private final long[] readings;
    private final List<Region> stack = new ArrayList<>();
    private final Object2IntOpenHashMap<Envelope> received = new Object2IntOpenHashMap<>();
    private final Int2IntOpenHashMap called = new Int2IntOpenHashMap();
    private final Event event = new Event();
    private boolean hasReadings;
    private boolean started;
    private long now;
    private long sent;
    private int phaseDepth = -1;

    /**
     * @param worker whether it idles outside its regions, as an OpenMP thread or a stream does
     * @param inherited the phases of its process's first thread, which a worker goes through too
     * @param columns each metric's place among those of timers, or -1 for one that is only sampled
     */
    CallStack(
            int rank,
            boolean worker,
            List<PhaseEnd> inherited,
            Accounting clock,
            Departures departures,
            int[] columns) {
        this.inherited = new ArrayDeque<>(inherited);
        marksPhases = inherited.isEmpty();
        this.rank = rank;
        this.worker = worker;
        this.clock = clock;
        this.departures = departures;
        this.columns = columns;
        readings = new long[clock.metricCount() - 1];
    }

    static int phaseOf(Region region) {
        return 2 * region.number() + 2;
    }

    @Override
    public void time(long picos) {
        if (!started) {
            started = true;
            now = Math.max(now, picos);
            emit(Kind.BEGIN_COMPUTATION, 0);
            resume(false);
        }
        while (!inherited.isEmpty() && inherited.element().picos <= picos) {
            PhaseEnd end = inherited.remove();
            now = Math.max(now, end.picos);
            endPhase(end.phase);
        }
        now = Math.max(now, picos);
    }

    @Override
    public void enter(Region region) {
        if (stack.size() >= Limit.NESTING.value()) {
            throw Limit.NESTING.exceededBy("The call of " + region.name());
        }
        suspend();
        if (marksPhases && region.phase() && phaseDepth < 0) {
            phaseDepth = stack.size();
            endPhase(BETWEEN_PHASES);
        }
        stack.add(region);
        emit(Kind.BEGIN_REGION, region.number());
        resume(false);
    }

    @Override
    public void leave(Region region) {
        int depth = stack.lastIndexOf(region);
        if (depth < 0) {
            clock.accept(fresh(Kind.END_REGION, region.number()));
            return;
        }
        suspend();
        emit(Kind.END_REGION, stack.remove(depth).number());
        if (depth == phaseDepth) {
            phaseDepth = -1;
            endPhase(phaseOf(region));
        }
        resume(true);
    }

    @Override
    public void send(Envelope message, long bytes, long request) {
        fresh(Kind.CREATION, stack.isEmpty() ? 0 : top().number()).message = sent++;
        event.bytes = bytes;
        clock.accept(event);
    }

    @Override
    public void receive(Envelope message, long bytes, long request) {
        Departures.Departure send = departures.send(message, received.addTo(message, 1));
        if (send == null || !isExecuting()) {
            unmatched++;
            return;
        }
        waitFor(send);
        emit(Kind.END_EXECUTE, top().number());
        fresh(Kind.BEGIN_EXECUTE, top().number()).resumed = true;
        event.source = send.pe();
        event.message = send.number();
        event.bytes = bytes;
        clock.accept(event);
    }

    @Override
    public void collective(Collective call, long request) {
        if (Departures.meets(call, request)) {
            Departures.Departure last = departures.lastCall(call.communicator(), called.addTo(call.communicator(), 1));
            if (isExecuting() && (!call.kind().isToRoot() || call.root() == rank)) {
                waitFor(last);
            }
        }
    }

    @Override
    public void metric(int number, double value) {
        if (columns[number] >= 0) {
            readings[columns[number]] = (long) value;
            hasReadings = true;
        } else {
            fresh(Kind.COUNTER, number).value = value;
            clock.accept(event);
        }
    }

    @Override
    public void flush(long untilPicos) {
        emit(Kind.BEGIN_FLUSH, 0);
        now = Math.max(now, untilPicos);
        emit(Kind.END_FLUSH, 0);
    }

    @Override
    public void other(String kind) {
        unread.add(kind);
    }

    @Override
    public void doubt(String warning) {
        warnings.add(warning);
    }

    void finish() {
        if (started) {
            suspend();
            inherited.forEach(end -> endPhase(end.phase));
            emit(Kind.END_COMPUTATION, 0);
        }
        clock.finish();
    }

    private void endPhase(int phase) {
        phaseEnds.add(new PhaseEnd(now, phase));
        emit(Kind.END_PHASE, phase);
    }

    /** The call idles from its last event until its partner's. */
    private void waitFor(Departures.Departure partner) {
        long end = now;
        long until = Math.min(end, partner.picos());
        if (until > clock.now()) {
            now = clock.now();
            emit(Kind.END_EXECUTE, top().number());
            emit(Kind.BEGIN_IDLE, top().number() + 1);
            now = until;
            emit(Kind.END_IDLE, top().number() + 1);
            resume(true);
            now = end;
            handovers.add(until);
            handovers.add(partner.pe());
        }
    }

    private void suspend() {
        if (clock.activity() != Activity.OVERHEAD) {
            emit(
                    clock.activity() == Activity.BUSY ? Kind.END_EXECUTE : Kind.END_IDLE,
                    stack.isEmpty() ? 0 : top().number());
        }
    }

    private void resume(boolean resumed) {
        if (isExecuting()) {
            fresh(Kind.BEGIN_EXECUTE, top().number()).resumed = resumed;
            clock.accept(event);
        } else if (worker || !stack.isEmpty()) {
            emit(Kind.BEGIN_IDLE, 0);
        }
    }

    private boolean isExecuting() {
        return !stack.isEmpty() && !top().threadWait();
    }

    private Region top() {
        return stack.get(stack.size() - 1);
    }

    /** New readings go with the first event that follows them. */
    private void emit(Kind kind, int id) {
        fresh(kind, id);
        if (hasReadings) {
            event.setMetrics(readings, readings.length);
            hasReadings = false;
        }
        clock.accept(event);
    }

    private Event fresh(Kind kind, int id) {
        event.kind = kind;
        event.id = id;
        event.time = now;
        event.line = now / 1000;
        event.source = Event.NO_PE;
        event.message = event.bytes = 0;
        event.metricCount = 0;
        event.resumed = false;
        return event;
    }
}
