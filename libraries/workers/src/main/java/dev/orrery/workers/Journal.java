package dev.orrery.workers;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import dev.orrery.kit.storage.Page;
import dev.orrery.kit.storage.ResourceName;
import dev.orrery.kit.storage.Store;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.worker.v1.JournalEntry;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A job's results in the order of delivery, kept in a store as segments that are named by their first index. A crash
 * loses the last second or so, which is run again. A segment is never replaced, so of two processes that run one job,
 * one fails before anything is recorded twice.
 */
public final class Journal {
    /** Keeps nothing. */
    public static final Journal NONE = new Journal(null, "", null);

    private static final int SEGMENT_BYTES = 4 << 20;

    private final @Nullable Store store;
    private final String collection;
    private final @Nullable Earlier earlier;

    private record Earlier(Journal journal, Predicate<JournalEntry> stands) {}

    /** The ID is unique to the job, and has 56 characters at most. */
    public Journal(Store store, String id) {
        this(store, ResourceName.JOURNAL + id, null);
    }

    private Journal(@Nullable Store store, String collection, @Nullable Earlier earlier) {
        this.store = store;
        this.collection = collection;
        this.earlier = earlier;
    }

    /** This journal, for a job that runs again because some results in another do not stand. The rest are reused. */
    public Journal redoing(Journal first, Predicate<JournalEntry> stands) {
        return new Journal(store, collection, new Earlier(first, stands));
    }

    /** The earlier run's entries in order, with none in the place of one that does not stand. */
    IOSupplier<Optional<JournalEntry>> reusable() throws IOException {
        if (earlier == null) {
            return Optional::empty;
        }
        Reader reader = earlier.journal().reader(0);
        Predicate<JournalEntry> stands = earlier.stands();
        return () -> reader.next().filter(stands);
    }

    /** Reads what has been written by now, from an index on. */
    public Reader reader(long from) throws IOException {
        return new Reader(from);
    }

    /** The last segment goes first, so that what a crash leaves is still a journal. */
    public void delete() throws IOException {
        for (Store.Entry segment : Lists.reverse(segments())) {
            Objects.requireNonNull(store).delete(segment.name());
        }
    }

    Writer writer() throws IOException {
        List<Store.Entry> segments = segments();
        return new Writer(segments.isEmpty() ? 0 : endOf(segments.get(segments.size() - 1)));
    }

    private List<Store.Entry> segments() throws IOException {
        List<Store.Entry> all = new ArrayList<>();
        for (String token = ""; store != null; ) {
            Page<Store.Entry> page = store.list(collection, 1000, token);
            all.addAll(page.items());
            token = page.nextToken();
            if (token.isEmpty()) {
                break;
            }
        }
        return all;
    }

    private static long endOf(Store.Entry segment) {
        return Long.parseLong(segment.summary().toStringUtf8());
    }

    /** Holds one segment in memory. */
    public final class Reader {
        private final Iterator<Store.Entry> segments = segments().iterator();
        private final Deque<JournalEntry> entries = new ArrayDeque<>();
        private final long from;

        private Reader(long from) throws IOException {
            this.from = from;
        }

        public Optional<JournalEntry> next() throws IOException {
            while (entries.isEmpty() && segments.hasNext()) {
                Store.Entry segment = segments.next();
                if (endOf(segment) > from) {
                    load(segment);
                }
            }
            return Optional.ofNullable(entries.poll());
        }

        private void load(Store.Entry segment) throws IOException {
            try (InputStream stored = Objects.requireNonNull(store).open(segment)) {
                InputStream in = new ByteArrayInputStream(stored.readAllBytes());
                for (long index = Long.parseLong(segment.name().id()); in.available() > 0; index++) {
                    JournalEntry entry = JournalEntry.parseDelimitedFrom(in);
                    if (index >= from) {
                        entries.add(entry);
                    }
                }
            }
        }
    }

    /** Appends. Closing it writes what is left. */
    final class Writer implements Closeable {
        private final long recordedBefore;
        private final long startNanos = System.nanoTime();
        private final ByteArrayOutputStream unwritten = new ByteArrayOutputStream();
        private long first;
        private long end;
        private long flushNanos = startNanos;

        private Writer(long recorded) {
            recordedBefore = recorded;
            first = recorded;
            end = recorded;
        }

        long recordedBefore() {
            return recordedBefore;
        }

        void add(JournalEntry entry) throws IOException {
            if (store != null) {
                entry.writeDelimitedTo(unwritten);
                end++;
                flushIfDue();
            }
        }

        /** A long job writes less often, so that it has thousands of segments and not millions. */
        void flushIfDue() throws IOException {
            long now = System.nanoTime();
            if (unwritten.size() >= SEGMENT_BYTES || now - flushNanos > 500_000_000 + (now - startNanos) / 200) {
                flush();
            }
        }

        @Override
        public void close() throws IOException {
            flush();
        }

        private void flush() throws IOException {
            if (store == null || unwritten.size() == 0) {
                return;
            }
            try {
                store.put(new ResourceName(collection, String.format(Locale.ROOT, "%012d", first)), false, out -> {
                    unwritten.writeTo(out);
                    return ByteString.copyFromUtf8(Long.toString(end));
                });
            } catch (Problem problem) {
                throw problem.kind() != Problem.Kind.ALREADY_EXISTS
                        ? problem
                        : new Problem(
                                problem.kind(),
                                "RUNNING_ELSEWHERE",
                                "This is also being run elsewhere, and goes on there.");
            } finally {
                unwritten.reset();
            }
            first = end;
            flushNanos = System.nanoTime();
        }
    }
}
