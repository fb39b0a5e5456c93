package dev.orrery.graph.charm;

import dev.orrery.formats.projections.LogRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one PE's Projections log says of its messages and of how it spent the time between them, in microseconds. */
final class PeLog implements Consumer<LogRecord> {
    /** In place of an entry: the scheduler's own work, and idling. */
    static final int OVERHEAD = -1;

    static final int IDLE = -2;

    /**
     * From this time on the PE does something else, or it sends.
     *
     * @param entry what it does from now, or for a send, the entry that is asked for
     * @param source the sender of the message that starts this execution, or -1
     */
    record Mark(long time, boolean sends, int entry, int source, long message, long bytes) {}

    final List<Mark> marks = new ArrayList<>();
    /** The place of each send among the marks, by its number. */
    final Map<Long, Integer> sends = new HashMap<>();

    private long now;

    @Override
    public void accept(LogRecord record) {
        switch (record.type) {
            case LogRecord.CREATION, LogRecord.BROADCAST, LogRecord.MULTICAST -> {
                sends.put(record.event, marks.size());
                mark(record, true, record.id, -1);
            }
            case LogRecord.BEGIN_PROCESSING -> mark(record, false, Math.max(0, record.id), record.pe);
            case LogRecord.BEGIN_IDLE -> mark(record, false, IDLE, -1);
            case LogRecord.END_PROCESSING, LogRecord.END_IDLE, LogRecord.BEGIN_COMPUTATION, LogRecord.END_COMPUTATION ->
                mark(record, false, OVERHEAD, -1);
            default -> {}
        }
    }

    @Nullable
    Mark send(long message) {
        Integer place = sends.get(message);
        return place == null ? null : marks.get(place);
    }

    void shift(long micros) {
        marks.replaceAll(
                mark -> new Mark(mark.time + micros, mark.sends, mark.entry, mark.source, mark.message, mark.bytes));
    }

    private void mark(LogRecord record, boolean send, int entry, int source) {
        now = Math.max(now, record.time);
        marks.add(new Mark(now, send, entry, source, record.event, record.bytes));
    }
}
