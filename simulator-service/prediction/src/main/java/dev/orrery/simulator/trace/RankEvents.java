package dev.orrery.simulator.trace;

import dev.orrery.model.quantity.Picos;
import dev.orrery.proto.tracing.v1.EventKind;
import dev.orrery.proto.tracing.v1.TraceEvent;
import dev.orrery.simulator.trace.Activity.Letter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One rank's overlapping activities as the events of a PE, which does one thing at a time. As in a prediction's breakdown,
 * computation comes before communication, and that before idling. Whatever is hidden, wholly or in part, is also a span.
 */
final class RankEvents {
    private static final int NOT_IDLE = -1;

    /** One execution: an activity, or the send and the receive of an exchange. */
    private static final class Call {
        final Activity first;
        int parts;
        long shown;

        Call(Activity first) {
            this.first = first;
        }
    }

    /** What the two halves share, whether they are one instruction or, as in a collective-permute, two. */
    private record Exchange(String name, long tag) {
        static Exchange of(Activity activity) {
            return new Exchange(activity.name(), activity.instruction().tag());
        }
    }

    private record Open(Activity activity, long place, Call call) {}

    private final ToIntFunction<Activity> entries;
    private final Consumer<TraceEvent.Builder> out;
    private final TreeSet<Open> open = new TreeSet<>(
            Comparator.comparingInt((Open each) -> each.activity.precedence()).thenComparingLong(each -> each.place));
    private final PriorityQueue<Open> ending = new PriorityQueue<>(
            Comparator.comparingLong((Open each) -> each.activity.end()).thenComparingLong(each -> each.place));
    /** Arrivals wait for the running execution to end, so as not to cut it in two. */
    private final List<Letter> arrived = new ArrayList<>();

    /** The sends and receives under way whose other half has not begun. */
    private final Map<Exchange, Call> halves = new HashMap<>();

    private @Nullable Call running;
    /** The number of the wait under way. */
    private int idle = NOT_IDLE;

    private long begun;
    private long now;

    RankEvents(ToIntFunction<Activity> entries, Consumer<TraceEvent.Builder> out) {
        this.entries = entries;
        this.out = out;
    }

    void write(Iterator<Activity> activities, long runEnd) {
        Activity coming = following(activities);
        out.accept(event(EventKind.EVENT_KIND_BEGIN_COMPUTATION));
        while (true) {
            for (; coming != null && coming.begin() == now; coming = following(activities)) {
                begin(coming);
            }
            while (!ending.isEmpty() && ending.element().activity.end() == now) {
                end(ending.remove());
            }
            long until = Math.min(
                    coming == null ? Picos.NEVER : coming.begin(),
                    ending.isEmpty() ? Picos.NEVER : ending.element().activity.end());
            until = until == Picos.NEVER ? runEnd : until;
            if (until <= now) {
                break;
            }
            runUntil(until);
        }
        stop();
        out.accept(event(EventKind.EVENT_KIND_END_COMPUTATION));
    }

    private static @Nullable Activity following(Iterator<Activity> activities) {
        return activities.hasNext() ? activities.next() : null;
    }

    private void begin(Activity activity) {
        Open fresh = new Open(activity, begun++, callOf(activity));
        fresh.call.parts++;
        open.add(fresh);
        ending.add(fresh);
        if (activity.sent() != null) {
            out.accept(message(EventKind.EVENT_KIND_CREATION, activity.sent()));
        }
    }

    private Call callOf(Activity activity) {
        if (activity.sent() == null && activity.received() == null) {
            return new Call(activity);
        }
        Call other = halves.remove(Exchange.of(activity));
        if (other != null && other.first.end() > now && (other.first.sent() == null) != (activity.sent() == null)) {
            return other;
        }
        Call call = new Call(activity);
        halves.put(Exchange.of(activity), call);
        return call;
    }

    private void end(Open ended) {
        Activity activity = ended.activity;
        Call call = ended.call;
        open.remove(ended);
        halves.remove(Exchange.of(activity), call);
        long duration = activity.end() - call.first.begin();
        if (--call.parts == 0 && duration > call.shown && !activity.waits()) {
            out.accept(event(EventKind.EVENT_KIND_SPAN)
                    .setId(entries.applyAsInt(activity))
                    .setTimePicos(call.first.begin())
                    .setHiddenPicos(duration - call.shown)
                    .setDurationPicos(duration));
        }
        if (activity.received() != null) {
            arrived.add(activity.received());
        }
    }

    private void runUntil(long until) {
        Open first = open.isEmpty() ? null : open.first();
        if (first == null || first.activity.waits()) {
            int reason = first == null ? 0 : entries.applyAsInt(first.activity);
            if (idle != reason || !arrived.isEmpty()) {
                stop();
                idle = reason;
                out.accept(event(EventKind.EVENT_KIND_BEGIN_IDLE).setId(reason));
            }
        } else {
            if (first.call != running) {
                stop();
                running = first.call;
                out.accept(event(EventKind.EVENT_KIND_BEGIN_EXECUTE)
                        .setId(entries.applyAsInt(first.activity))
                        .setResumed(first.call.shown > 0));
            }
            first.call.shown += until - now;
        }
        now = until;
    }

    private void stop() {
        if (running != null || idle != NOT_IDLE) {
            out.accept(event(running == null ? EventKind.EVENT_KIND_END_IDLE : EventKind.EVENT_KIND_END_EXECUTE));
        }
        running = null;
        idle = NOT_IDLE;
        for (Letter letter : arrived) {
            TraceEvent.Builder arrival = message(EventKind.EVENT_KIND_BEGIN_EXECUTE, letter);
            out.accept(letter.source() < 0 ? arrival.clearMessageId() : arrival.setSourcePe(letter.source()));
            out.accept(event(EventKind.EVENT_KIND_END_EXECUTE));
        }
        arrived.clear();
    }

    private TraceEvent.Builder message(EventKind kind, Letter letter) {
        return event(kind)
                .setId(TraceWriter.ARRIVAL)
                .setMessageId(letter.number())
                .setSizeBytes(letter.bytes());
    }

    private TraceEvent.Builder event(EventKind kind) {
        return TraceEvent.newBuilder().setKind(kind).setTimePicos(now);
    }
}
