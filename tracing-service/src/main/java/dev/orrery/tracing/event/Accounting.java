package dev.orrery.tracing.event;

import dev.orrery.model.file.LineWarnings;
import dev.orrery.model.problem.Limit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns one PE's events into callbacks, and keeps the one account of its time that all modules share. The clock never
 * runs backwards, and each instant from the first event to the last is busy, idle or overhead. Events that break the
 * rules are repaired with a warning. One thread only; it allocates only for regions.
 */
@SuppressWarnings("EnumOrdinal") // Arrays by ordinal, as this runs for every event.
public final class Accounting {
    private final Scope scope;
    private final @Nullable LineWarnings repairs;
    private final List<TraceModule> all = new ArrayList<>();
    private final TraceModule[][] listeners = new TraceModule[Topic.values().length][0];
    private final long[] measured;
    private final long[] readings;
    private final Event running = new Event();
    private final List<Event> regions = new ArrayList<>();
    private final long deepest = Limit.NESTING.value();

    private Activity activity = Activity.OVERHEAD;
    private Chore chore = Chore.NONE;
    private long begin = -1;
    private long now;
    private long settled;
    private long ordinal;
    private long runningOrdinal;
    private long measuredAtBegin;
    private long unclosedOrdinal = -1;
    private long choreLine;
    private int regionsBeforeActivity;
    private int phase;
    private boolean phaseCounts;
    private boolean hasReadings;

    /** For a first reading, which tells of its repairs. Metric 0 is time, and so many more follow it. */
    public Accounting(int moreMetrics, LineWarnings repairs) {
        this(moreMetrics, Scope.ALL, repairs);
    }

    /** For a stored trace, whose repairs were told when it was read. */
    public Accounting(int moreMetrics, Scope scope) {
        this(moreMetrics, scope, null);
    }

    private Accounting(int moreMetrics, Scope scope, @Nullable LineWarnings repairs) {
        this.scope = scope;
        this.repairs = repairs;
        measured = new long[1 + moreMetrics];
        readings = new long[moreMetrics];
        phaseCounts = scope.phases().test(0);
    }

    public <M extends TraceModule> M register(M module) {
        all.add(module);
        for (Topic topic : module.topics()) {
            TraceModule[] before = listeners[topic.ordinal()];
            listeners[topic.ordinal()] = Arrays.copyOf(before, before.length + 1);
            listeners[topic.ordinal()][before.length] = module;
        }
        return module;
    }

    public Scope scope() {
        return scope;
    }

    /** The time of the first event. */
    public long begin() {
        return Math.max(0, begin);
    }

    public long now() {
        return now;
    }

    /** Whether this instant is in the selection. */
    public boolean counted() {
        return phaseCounts && now >= scope.from() && now < scope.to();
    }

    public int metricCount() {
        return measured.length;
    }

    /** How much of a metric has passed within the selection. It is up to date at every begin and end. */
    public long measured(int metric) {
        return measured[metric];
    }

    public Activity activity() {
        return activity;
    }

    /** The phases that have ended. */
    public int phase() {
        return phase;
    }

    /** The place of the current event among the PE's. */
    public long ordinal() {
        return ordinal;
    }

    /** The place of a last execution that never ended, or -1. */
    public long unclosedOrdinal() {
        return unclosedOrdinal;
    }

    /** Says ahead that the execution at this place never ends, so that it gets no time, as in Projections. */
    public void expectUnclosed(long place) {
        unclosedOrdinal = place;
    }

    /** Goes on from the middle of a run, once the events of a {@link #checkpoint} have been accepted. */
    public void resume(long nextOrdinal, int phasesEnded) {
        ordinal = nextOrdinal;
        phase = phasesEnded;
        phaseCounts = scope.phases().test(phase);
    }

    /** Brings the account up to now, and gives events that would lead a fresh one to the same state. */
    public List<Event> checkpoint() {
        settle();
        List<Event> open = new ArrayList<>(regions);
        if (activity != Activity.OVERHEAD) {
            open.add(Math.min(regionsBeforeActivity, open.size()), activity == Activity.BUSY ? running : idling());
        }
        if (chore != Chore.NONE) {
            Kind kind = switch (chore) {
                case PACK -> Kind.BEGIN_PACK;
                case UNPACK -> Kind.BEGIN_UNPACK;
                case FLUSH -> Kind.BEGIN_FLUSH;
                default -> Kind.TRACE_OFF;
            };
            open.add(chore == Chore.UNTRACED ? 0 : open.size(), at(kind, chore == Chore.UNTRACED ? begin : now));
        }
        if (begin >= 0) {
            open.add(0, at(Kind.BEGIN_COMPUTATION, begin));
        }
        return open;
    }

    public void accept(Event event) {
        for (TraceModule module : of(Topic.RECORDS)) {
            module.record(event);
        }
        Kind kind = event.kind;
        if (kind == Kind.END_COMPUTATION) {
            abandonExecution();
        }
        if (!kind.isSpan()) {
            advance(event);
        }
        switch (kind) {
            case CREATION -> {
                for (TraceModule module : of(Topic.MESSAGES)) {
                    module.creation(event);
                }
            }
            case BEGIN_EXECUTE -> beginExecute(event);
            case END_EXECUTE -> end(Activity.BUSY, event);
            case BEGIN_IDLE -> beginIdle(event);
            case END_IDLE -> end(Activity.IDLE, event);
            case BEGIN_PACK -> beginChore(Chore.PACK, event);
            case END_PACK -> endChore(Chore.PACK, event);
            case BEGIN_UNPACK -> beginChore(Chore.UNPACK, event);
            case END_UNPACK -> endChore(Chore.UNPACK, event);
            default -> acceptRare(event);
        }
        ordinal++;
    }

    /** Ends whatever is open, and tells every module that the computation is over. */
    public void finish() {
        abandonExecution();
        for (Event region : regions) {
            repair(region.line, "a region never ends, and lasts to the end");
        }
        closeAll();
        all.forEach(TraceModule::endComputation);
    }

    /** As {@link #finish}, where the reading stops after the selection and before the run's end. */
    public void stop() {
        closeAll();
        all.forEach(TraceModule::endComputation);
    }

    private void acceptRare(Event event) {
        switch (event.kind) {
            case BROADCAST, MULTICAST -> tell(Topic.MESSAGES, module -> module.creationMulticast(event));
            case BEGIN_FLUSH -> beginChore(Chore.FLUSH, event);
            case END_FLUSH -> endChore(Chore.FLUSH, event);
            case TRACE_OFF -> {
                closeAll();
                beginChore(Chore.UNTRACED, event);
            }
            case TRACE_ON -> closeChore();
            case BEGIN_REGION -> beginRegion(event);
            case END_REGION -> endRegion(event);
            case SPAN, SPAN_NOTE -> tell(Topic.REGIONS, module -> module.span(event));
            case USER_EVENT, NOTE -> tell(Topic.USER, module -> module.userEvent(event));
            case COUNTER, USER_VALUE, MEMORY -> tell(Topic.USER, module -> module.counter(event));
            case END_PHASE -> {
                settle();
                phaseCounts = scope.phases().test(++phase);
                tell(Topic.PHASES, module -> module.endPhase(event.id));
            }
            default -> {}
        }
    }

    private void advance(Event event) {
        if (begin < 0) {
            begin = settled = now = event.time;
        } else if (event.time >= now) {
            now = event.time;
        } else {
            repair(event.line, "time runs backwards, so the event is taken to follow the one before at once");
        }
        if (event.metricCount > 0 && event.metricCount == readings.length) {
            for (int i = 0; i < readings.length; i++) {
                measured[i + 1] += hasReadings && counted() ? Math.max(0, event.metrics[i] - readings[i]) : 0;
                readings[i] = event.metrics[i];
            }
            hasReadings = true;
        }
    }

    private void settle() {
        long from = Math.max(settled, scope.from());
        long to = Math.min(now, scope.to());
        settled = now;
        if (to > from && phaseCounts) {
            measured[0] += to - from;
            for (TraceModule module : of(Topic.TIME)) {
                module.elapse(from, to, activity, chore, running.id);
            }
        }
    }

    private void beginExecute(Event event) {
        interrupt();
        running.copyBeginning(event);
        runningOrdinal = ordinal;
        measuredAtBegin = measured[0];
        activity = Activity.BUSY;
        for (TraceModule module : of(Topic.EXECUTION)) {
            module.beginExecute(running);
        }
        if (ordinal == unclosedOrdinal) {
            closeActivity();
        }
    }

    private void beginIdle(Event event) {
        interrupt();
        running.time = event.time;
        running.id = event.id;
        running.line = event.line;
        activity = Activity.IDLE;
        for (TraceModule module : of(Topic.IDLING)) {
            module.beginIdle(event.id);
        }
    }

    private void interrupt() {
        if (activity != Activity.OVERHEAD) {
            repair(
                    running.line,
                    activity == Activity.BUSY
                            ? "an execution has no end, and lasts until the next thing begins"
                            : "an idle period has no end, and lasts until the next thing begins");
        }
        closeActivity();
        regionsBeforeActivity = regions.size();
    }

    private void end(Activity expected, Event event) {
        if (activity == expected) {
            closeActivity();
        } else {
            repair(
                    event.line,
                    expected == Activity.BUSY
                            ? "an execution ends that did not begin, and is ignored"
                            : "an idle period ends that did not begin, and is ignored");
        }
    }

    private void abandonExecution() {
        if (activity == Activity.BUSY) {
            repair(running.line, "the last execution never ends, and is given no time");
            unclosedOrdinal = runningOrdinal;
            closeActivity();
        }
    }

    private void closeActivity() {
        settle();
        if (chore != Chore.NONE) {
            if (chore != Chore.UNTRACED) {
                repair(choreLine, "packing, unpacking or a flush has no end, and lasts until the next begin or end");
            }
            closeChore();
        }
        Activity ended = activity;
        activity = Activity.OVERHEAD;
        if (ended == Activity.BUSY) {
            TraceModule[] modules = of(Topic.EXECUTION);
            for (int i = modules.length - 1; i >= 0; i--) {
                modules[i].endExecute(running, measured[0] - measuredAtBegin);
            }
        } else if (ended == Activity.IDLE) {
            for (TraceModule module : of(Topic.IDLING)) {
                module.endIdle();
            }
        }
    }

    private void beginChore(Chore begun, Event event) {
        closeChore();
        chore = begun;
        choreLine = event.line;
        for (TraceModule module : of(Topic.PACKING)) {
            module.beginChore(begun);
        }
    }

    private void endChore(Chore expected, Event event) {
        if (chore == expected) {
            closeChore();
        } else {
            repair(event.line, "packing, unpacking or a flush ends that did not begin, and is ignored");
        }
    }

    private void closeChore() {
        settle();
        if (chore != Chore.NONE) {
            for (TraceModule module : of(Topic.PACKING)) {
                module.endChore(chore);
            }
            chore = Chore.NONE;
        }
    }

    private void beginRegion(Event event) {
        if (regions.size() >= deepest) {
            repair(event.line, "regions nest deeper than ORRERY_MAX_NESTING, and this one is ignored");
            return;
        }
        settle();
        Event kept = new Event();
        kept.copyBeginning(event);
        regions.add(kept);
        tell(Topic.REGIONS, module -> module.beginRegion(kept));
    }

    private void endRegion(Event event) {
        for (int depth = regions.size() - 1; depth >= 0; depth--) {
            if (regions.get(depth).id == event.id && regions.get(depth).count == event.count) {
                closeRegion(depth);
                return;
            }
        }
        repair(event.line, "a region ends that did not begin, and is ignored");
    }

    private void closeRegion(int depth) {
        settle();
        Event region = regions.remove(depth);
        regionsBeforeActivity -= depth < regionsBeforeActivity ? 1 : 0;
        tell(Topic.REGIONS, module -> module.endRegion(region, depth));
    }

    private void closeAll() {
        closeActivity();
        while (!regions.isEmpty()) {
            closeRegion(regions.size() - 1);
        }
    }

    private TraceModule[] of(Topic topic) {
        return listeners[topic.ordinal()];
    }

    private void tell(Topic topic, Consumer<TraceModule> callback) {
        for (TraceModule module : of(topic)) {
            callback.accept(module);
        }
    }

    private void repair(long line, String what) {
        if (repairs != null) {
            repairs.add(line, what);
        }
    }

    private Event idling() {
        Event event = at(Kind.BEGIN_IDLE, running.time);
        event.id = running.id;
        return event;
    }

    private static Event at(Kind kind, long time) {
        Event event = new Event();
        event.kind = kind;
        event.time = time;
        return event;
    }
}
