package dev.orrery.formats.projections;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A nested scheduler idles, or runs other entries, inside an entry. This rewrites that as Charm++ itself logs a nested
 * call: the outer entry ends, and begins again afterwards. An entry whose end never comes is left as it is.
 */
final class NestedEntries implements Consumer<LogRecord> {
    private record Begin(long line, int entry) {}

    private final Consumer<Consumer<LogRecord>> readAgain;
    private final Consumer<LogRecord> out;
    private final Deque<LogRecord> suspended = new ArrayDeque<>();
    private LogRecord running = new LogRecord();
    private boolean busy;
    /** The lines of the begins that are interrupted and later end. Few logs need the second reading that finds them. */
    private @Nullable LongSet resumable;

    NestedEntries(Consumer<Consumer<LogRecord>> readAgain, Consumer<LogRecord> out) {
        this.readAgain = readAgain;
        this.out = out;
    }

    @Override
    public void accept(LogRecord record) {
        switch (record.type) {
            case LogRecord.BEGIN_PROCESSING, LogRecord.BEGIN_IDLE -> {
                if (busy && resumable().contains(running.line)) {
                    tell(running, LogRecord.END_PROCESSING, record.time);
                    suspended.push(running);
                    running = new LogRecord();
                }
                busy = record.type == LogRecord.BEGIN_PROCESSING;
                if (busy) {
                    running.continueFrom(record);
                }
                out.accept(record);
            }
            case LogRecord.END_PROCESSING, LogRecord.END_IDLE -> {
                out.accept(record);
                boolean ends = record.type == LogRecord.END_PROCESSING;
                if (ends && !busy) {
                    suspended.poll();
                } else if (ends == busy) {
                    busy = !suspended.isEmpty();
                    if (busy) {
                        running = suspended.pop();
                        tell(running, LogRecord.BEGIN_PROCESSING, record.time);
                    }
                }
            }
            default -> out.accept(record);
        }
    }

    private void tell(LogRecord entry, int type, long time) {
        entry.type = type;
        entry.time = time;
        out.accept(entry);
    }

    private LongSet resumable() {
        if (resumable == null) {
            LongSet found = new LongOpenHashSet();
            Deque<Begin> open = new ArrayDeque<>();
            boolean[] interrupted = {false};
            readAgain.accept(record -> {
                if (record.type == LogRecord.BEGIN_PROCESSING) {
                    open.push(new Begin(record.line, record.id));
                    interrupted[0] = false;
                } else if (record.type == LogRecord.BEGIN_IDLE) {
                    interrupted[0] = true;
                } else if (record.type == LogRecord.END_PROCESSING
                        && !open.isEmpty()
                        && (!interrupted[0] || open.element().entry == record.id)) {
                    long line = open.pop().line;
                    if (interrupted[0]) {
                        found.add(line);
                    }
                    interrupted[0] = true;
                }
            });
            resumable = found;
        }
        return resumable;
    }
}
