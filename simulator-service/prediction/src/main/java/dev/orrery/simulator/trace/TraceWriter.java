package dev.orrery.simulator.trace;

import dev.orrery.proto.simulator.v1.TraceOptions;
import dev.orrery.proto.tracing.v1.RecordTraceRequest;
import dev.orrery.proto.tracing.v1.WaitKind;
import dev.orrery.proto.tracing.v1.WaitReason;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Consumer;

/** Gathers ranks' events into the messages that record a trace, and numbers the names of instructions as its entries. */
public final class TraceWriter {
    /** The execution, of no length, that a message's arrow points to. */
    static final int ARRIVAL = 0;

    private static final int EVENTS_A_MESSAGE = 2000;

    private record Name(String text, boolean communication) {}

    private final Consumer<RecordTraceRequest> out;
    private final Map<Name, Integer> entries = new HashMap<>();
    private final Map<WaitReason, Integer> waits = new HashMap<>();
    private final RecordTraceRequest.Builder request = RecordTraceRequest.newBuilder();

    /** Sends the first message, which may hold more already. */
    public TraceWriter(
            RecordTraceRequest.Builder opening, int rankCount, TraceOptions options, Consumer<RecordTraceRequest> out) {
        this.out = out;
        opening.getOptionsBuilder()
                .setPeCount(rankCount)
                .getStoreBuilder()
                .setName(options.getName())
                .setReplace(options.getReplace())
                .setTitle(options.getTitle());
        opening.getDefinitionsBuilder()
                .addEntriesBuilder()
                .setId(ARRIVAL)
                .setName("Message arrives")
                .setCommunication(true);
        out.accept(opening.build());
    }

    /** Sends all of one rank, whose activities come in the order of their beginning. It idles until the run's end. */
    public void write(int rank, Iterator<Activity> activities, long runEnd) {
        new RankEvents(this::entryOf, event -> {
                    if (request.addEvents(event).getEventsCount() == EVENTS_A_MESSAGE) {
                        flush(rank);
                    }
                })
                .write(activities, runEnd);
        flush(rank);
    }

    private void flush(int rank) {
        out.accept(request.setPe(rank).build());
        request.clear();
    }

    /** Spans take the same numbers as entries. Waits have their own. */
    private int entryOf(Activity activity) {
        String text = activity.name();
        if (activity.waits()) {
            return waitOf(activity.precedence(), text);
        }
        return entries.computeIfAbsent(new Name(text, activity.precedence() != Activity.COMPUTES), name -> {
            int id = entries.size() + 1;
            request.getDefinitionsBuilder()
                    .addEntriesBuilder()
                    .setId(id)
                    .setName(text)
                    .setCommunication(name.communication());
            request.getDefinitionsBuilder().addRegionsBuilder().setId(id).setName(text);
            return id;
        });
    }

    private int waitOf(int precedence, String name) {
        WaitReason.Builder reason = switch (precedence) {
            case Activity.AWAITS_PEER ->
                WaitReason.newBuilder().setKind(WaitKind.WAIT_KIND_PEER).setName(name);
            case Activity.AWAITS_HOST -> WaitReason.newBuilder().setKind(WaitKind.WAIT_KIND_HOST);
            default -> WaitReason.newBuilder().setKind(WaitKind.WAIT_KIND_DEVICE);
        };
        return waits.computeIfAbsent(reason.build(), unseen -> {
            request.getDefinitionsBuilder().addWaits(reason.setId(waits.size() + 1));
            return reason.getId();
        });
    }
}
