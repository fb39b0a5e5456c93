package dev.orrery.tracing.module;

import dev.orrery.model.quantity.Picos;
import dev.orrery.proto.tracing.v1.EntryBins;
import dev.orrery.proto.tracing.v1.EntryTotal;
import dev.orrery.proto.tracing.v1.PeProfile;
import dev.orrery.proto.tracing.v1.PeSummary;
import dev.orrery.tracing.event.Accounting;
import dev.orrery.tracing.event.Activity;
import dev.orrery.tracing.event.Chore;
import dev.orrery.tracing.event.Event;
import dev.orrery.tracing.event.Glossary;
import dev.orrery.tracing.event.Kind;
import dev.orrery.tracing.event.Topic;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.EnumSet;
import java.util.Set;

/** The module that keeps a PE's use in bins. When they run out, neighbours merge and the width doubles. */
public final class Summary implements TableModule {
    private final Accounting clock;
    private final Glossary glossary;
    private final long origin;
    private final int mostBins;
    private final Int2ObjectOpenHashMap<Account> entries = new Int2ObjectOpenHashMap<>();
    private final LongArrayList busy = new LongArrayList();
    private final LongArrayList idle = new LongArrayList();
    private long width;
    private int bin = -1;
    private long binEnd;
    private Account running = new Account();

    public Summary(Accounting clock, Glossary glossary, long origin, long width, int mostBins) {
        this.clock = clock;
        this.glossary = glossary;
        this.origin = origin;
        this.width = width;
        this.mostBins = mostBins;
    }

    /** With Charm++'s settings: 60,000 bins, of a millisecond at first. */
    public static Summary standard(Accounting clock, Glossary glossary) {
        return new Summary(clock, glossary, 0, 1000 * Event.MICROSECOND, 60_000);
    }

    @Override
    public Set<Topic> topics() {
        return EnumSet.of(Topic.TIME, Topic.MESSAGES, Topic.EXECUTION, Topic.REGIONS);
    }

    @Override
    public void elapse(long from, long to, Activity activity, Chore chore, int entry) {
        if (activity == Activity.BUSY && (chore == Chore.PACK || chore == Chore.UNPACK)) {
            running.packing += to - from;
        }
        for (long at = from; at < to; ) {
            moveTo(at);
            long length = Math.min(to, binEnd) - at;
            if (activity == Activity.BUSY) {
                busy.elements()[bin] += length;
                running.add(bin, length, 0);
            } else if (activity == Activity.IDLE) {
                idle.elements()[bin] += length;
            }
            at += length;
        }
    }

    @Override
    public void creation(Event send) {
        if (send.kind == Kind.CREATION && clock.activity() == Activity.BUSY && clock.counted()) {
            running.sending += send.duration;
        }
    }

    @Override
    public void beginExecute(Event begin) {
        running = entries.computeIfAbsent(begin.id, id -> new Account());
        if (clock.counted()) {
            moveTo(clock.now());
            running.add(bin, 0, begin.resumed ? 0 : 1);
        }
    }

    @Override
    public void span(Event span) {
        if (span.isHiddenExecution() && clock.counted()) {
            moveTo(clock.now());
            entries.computeIfAbsent(span.id, id -> new Account()).add(bin, 0, 1);
        }
    }

    @Override
    public void endExecute(Event begin, long picos) {
        running.longest = Math.max(running.longest, picos);
    }

    @Override
    public void fill(PeProfile.Builder tables) {
        PeSummary.Builder summary =
                tables.getSummaryBuilder().setBeginPicos(origin).setBinPicos(width);
        for (int i = 0; i < busy.size(); i++) {
            summary.addBusyPicos(busy.getLong(i)).addIdlePicos(idle.getLong(i));
        }
        entries.keySet().intStream().sorted().forEach(id -> describe(id, entries.get(id), summary));
    }

    private void describe(int id, Account account, PeSummary.Builder summary) {
        if (account.cells.isEmpty()) {
            return;
        }
        EntryBins.Builder bins = EntryBins.newBuilder().setEntry(id);
        long picos = 0;
        long calls = 0;
        long[] cells = account.cells.elements();
        for (int at = 0; at < account.cells.size(); at += 3) {
            bins.addBins((int) cells[at]).addTimePicos(cells[at + 1]).addCallCounts(cells[at + 2]);
            picos += cells[at + 1];
            calls += cells[at + 2];
        }
        summary.addEntryBins(bins)
                .addEntries(EntryTotal.newBuilder()
                        .setEntry(id)
                        .setName(glossary.entryName(id))
                        .setCallCount(calls)
                        .setSeconds(Picos.toSeconds(picos))
                        .setPackingSeconds(Picos.toSeconds(account.packing))
                        .setSendSeconds(Picos.toSeconds(Math.min(account.sending, picos - account.packing)))
                        .setLongestSeconds(Picos.toSeconds(account.longest)));
    }

    private void moveTo(long time) {
        if (time < binEnd) {
            return;
        }
        while ((time - origin) / width >= mostBins) {
            width *= 2;
            halve(busy);
            halve(idle);
            entries.values().forEach(Account::halve);
        }
        bin = (int) ((time - origin) / width);
        binEnd = origin + (bin + 1) * width;
        while (busy.size() <= bin) {
            busy.add(0);
            idle.add(0);
        }
    }

    private static void halve(LongArrayList bins) {
        for (int i = 0; i < bins.size(); i += 2) {
            bins.set(i / 2, bins.getLong(i) + (i + 1 < bins.size() ? bins.getLong(i + 1) : 0));
        }
        bins.size((bins.size() + 1) / 2);
    }

    private static final class Account {
        /** A bin, its picoseconds and its calls, for each bin that has any. */
        LongArrayList cells = new LongArrayList();

        long packing;
        long sending;
        long longest;

        void add(long bin, long picos, long calls) {
            int size = cells.size();
            if (size > 0 && cells.getLong(size - 3) == bin) {
                cells.elements()[size - 2] += picos;
                cells.elements()[size - 1] += calls;
            } else {
                cells.add(bin);
                cells.add(picos);
                cells.add(calls);
            }
        }

        void halve() {
            LongArrayList old = cells;
            cells = new LongArrayList();
            for (int at = 0; at < old.size(); at += 3) {
                add(old.getLong(at) / 2, old.getLong(at + 1), old.getLong(at + 2));
            }
        }
    }
}
