package dev.orrery.tracing.format.projections;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.file.LineWarnings;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Reservation;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Picos;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.tracing.v1.EntryBins;
import dev.orrery.proto.tracing.v1.EntryTotal;
import dev.orrery.proto.tracing.v1.PeProfile;
import dev.orrery.proto.tracing.v1.PeSummary;
import dev.orrery.tracing.event.Event;
import dev.orrery.tracing.event.Glossary;
import dev.orrery.tracing.module.Summaries;
import it.unimi.dsi.fastutil.longs.Long2LongMap;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reads one PE's {@code .sum} (versions 3.0 to 7.1) and {@code .sumd}. */
final class SummaryReader {
    private static final Pattern SETTING = Pattern.compile("(\\w+):(\\S+)");
    /** An entry's totals and timer take about as much memory as so many values. */
    private static final int ENTRY_SIZE = 16;

    private static final int MOST_BINS = 10_000_000;

    private static final int MOST_ENTRIES = 1_000_000;
    private static final Pattern VALUES = Pattern.compile("(-?\\d{1,18})(?:\\+(\\d{1,15}))?");

    /** The memory that one run's summaries may take. A few bytes of run lengths can stand for millions of values. */
    static final class Room {
        private final long most = Runtime.getRuntime().maxMemory() / 32;
        private final AtomicLong taken = new AtomicLong();

        void take(long values, String file) {
            if (taken.addAndGet(values) > most) {
                throw Problem.overLimit(
                        "OVER_LIMIT",
                        file + ": the run's summaries hold over " + Units.count(most)
                                + " values. Use fewer PEs or wider bins; the limit grows with the JVM's -Xmx.");
            }
            Reservation.reserve(values * 2 * Long.BYTES);
        }
    }

    private record Line(long number, String text) {}

    /** Takes so many equal values, from a place in their list. */
    private interface Runs {
        void take(long first, long count, long value);
    }

    private final String name;
    private final Glossary glossary;
    private final Room room;
    private final LineWarnings faults;
    private final List<Line> lines = new ArrayList<>();
    private final Map<String, String> settings = new HashMap<>();

    private SummaryReader(InputFile file, Glossary glossary, Room room) {
        name = file.name();
        this.room = room;
        this.glossary = glossary;
        faults = new LineWarnings(file.name() + ":");
        long number = 0;
        try (BufferedReader in = file.reader()) {
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                number++;
                if (!line.isBlank()) {
                    lines.add(new Line(number, line.strip()));
                }
            }
        } catch (IOException e) {
            faults.add(number + 1, "the file is cut short or damaged here, and the rest is lost");
        }
        for (Matcher setting =
                        SETTING.matcher(lines.isEmpty() ? "" : lines.get(0).text());
                setting.find(); ) {
            settings.put(setting.group(1), setting.group(2));
        }
    }

    /** Either file may be absent. The tables are empty if neither can be read. */
    static PeProfile read(
            @Nullable InputFile sum, @Nullable InputFile detail, Glossary glossary, Room room, Warnings warnings) {
        PeSummary.Builder summary = PeSummary.newBuilder();
        if (sum != null) {
            SummaryReader reader = new SummaryReader(sum, glossary, room);
            reader.readSum(summary);
            warnings.addAll(reader.faults.toList());
        }
        if (detail != null) {
            SummaryReader reader = new SummaryReader(detail, glossary, room);
            reader.readDetail(summary);
            warnings.addAll(reader.faults.toList());
        }
        return summary.getBinPicos() == 0
                ? PeProfile.getDefaultInstance()
                : Summaries.tablesOf(summary.build(), glossary);
    }

    private void readSum(PeSummary.Builder summary) {
        int bins = (int) setting("count", MOST_BINS);
        int entries = (int) setting("ep", MOST_ENTRIES);
        long width = binWidth("interval", bins);
        if (width <= 0 || lines.size() < 2 || setting("count", Double.MAX_VALUE) > bins) {
            faults.add(1, "the file has no header with count, ep and interval, or nothing after it, and is skipped");
            return;
        }
        room.take(bins, name);
        summary.setBinPicos(width);
        Arrays.stream(values(lines.get(1), bins))
                .forEach(percent -> summary.addBusyPicos(Math.min(percent, 100) * width / 100));
        boolean labelled = lines.stream().anyMatch(line -> line.text().startsWith("EP"));
        long[] times = values(labelled ? labelled("EPExeTime:") : unlabelled(2), entries);
        long[] calls = values(labelled ? labelled("EPCallTime:") : unlabelled(3), entries);
        long[] longest = values(labelled("MaxEPTime:"), entries);
        if (lines.size() < 4 && !settings.containsKey("numTracedPE")) {
            faults.add(lines.get(lines.size() - 1).number(), "the file stops before the entries' times and calls");
        }
        for (int id = 0; id < entries; id++) {
            if (times[id] > 0 || calls[id] > 0) {
                room.take(ENTRY_SIZE, name);
                summary.addEntries(
                        entry(id, calls[id], (double) times[id] / 1e6).setLongestSeconds((double) longest[id] / 1e6));
            }
        }
        Line marks = labelled ? labelled("NumMarks:") : unlabelled(4);
        summary.setMarks(marks == null ? "" : marks.text());
        Line idle = labelled("IdlePercent:");
        if (idle != null) {
            long[] percents = values(idle, bins);
            for (int i = 0; i < bins; i++) {
                long picos = Math.min(percents[i], 101) * width / 100;
                if (picos + summary.getBusyPicos(i) > width) {
                    faults.add(idle.number(), "a bin is over 100% busy and idle, so its idle time is cut");
                }
                summary.addIdlePicos(Math.min(picos, width - summary.getBusyPicos(i)));
            }
        }
        lines.stream()
                .filter(line -> line.text().startsWith("["))
                .forEach(line -> faults.add(line.number(), "the totals of a summary's phases are not read"));
    }

    private void readDetail(PeSummary.Builder summary) {
        int bins = (int) setting("numIntervals", MOST_BINS);
        long cells = bins * (long) setting("numEPs", MOST_ENTRIES);
        long width = binWidth("intervalSize", bins);
        Line times = labelled("ExeTimePerEPperInterval");
        Line calls = labelled("EPCallTimePerInterval");
        if (width <= 0 || times == null || (summary.getBinPicos() != 0 && summary.getBinPicos() != width)) {
            faults.add(
                    1,
                    "the file has no header or no times, or its bins are not those of the .sum file, and is skipped");
            return;
        }
        Long2LongMap micros = new Long2LongOpenHashMap();
        Long2LongMap counts = new Long2LongOpenHashMap();
        decode(times, cells, into(micros));
        if (calls == null) {
            faults.add(times.number(), "the file stops before the calls");
        } else {
            decode(calls, cells, into(counts));
        }
        SortedMap<Integer, EntryBins.Builder> entries = new TreeMap<>();
        LongStream.concat(
                        micros.keySet().longStream(),
                        counts.keySet().longStream().filter(cell -> !micros.containsKey(cell)))
                .sorted()
                .forEach(cell -> entries.computeIfAbsent((int) (cell / bins), id -> {
                            room.take(ENTRY_SIZE, name);
                            return EntryBins.newBuilder().setEntry(id);
                        })
                        .addBins((int) (cell % bins))
                        .addTimePicos(
                                Math.min(micros.get(cell), Picos.MOST / Event.MICROSECOND / bins) * Event.MICROSECOND)
                        .addCallCounts(counts.get(cell)));
        entries.values().forEach(summary::addEntryBins);
        if (summary.getBinPicos() == 0) {
            fillFromDetail(summary.setBinPicos(width), bins);
        }
    }

    private void fillFromDetail(PeSummary.Builder summary, int bins) {
        room.take(bins, name);
        long[] busy = new long[bins];
        for (EntryBins each : summary.getEntryBinsList()) {
            long picos = 0;
            long calls = 0;
            for (int i = 0; i < each.getBinsCount(); i++) {
                picos += each.getTimePicos(i);
                calls += each.getCallCounts(i);
                busy[each.getBins(i)] += Summaries.isPacking(glossary, each.getEntry()) ? 0 : each.getTimePicos(i);
            }
            summary.addEntries(entry(each.getEntry(), calls, Picos.toSeconds(picos)));
        }
        Arrays.stream(busy).forEach(picos -> summary.addBusyPicos(Math.min(picos, summary.getBinPicos())));
    }

    private Runs into(Long2LongMap table) {
        return (first, count, value) -> {
            if (value != 0) {
                room.take(2 * count, name);
                LongStream.range(first, first + count).forEach(cell -> table.put(cell, value));
            }
        };
    }

    /** 0 unless all the bins fit the clock, and a hundred of them do. */
    private long binWidth(String key, int bins) {
        return Picos.of(setting(key, Picos.toSeconds(Picos.MOST) / Math.max(101, bins)));
    }

    private EntryTotal.Builder entry(int id, long calls, double seconds) {
        return EntryTotal.newBuilder()
                .setEntry(id)
                .setName(glossary.entryName(id))
                .setCallCount(calls)
                .setSeconds(seconds);
    }

    /** 0 if it is absent or out of range. */
    private double setting(String key, double most) {
        try {
            double value = Double.parseDouble(settings.getOrDefault(key, "0"));
            return value >= 0 && value <= most ? value : 0;
        } catch (NumberFormatException e) {
            return 0;
        }
    }

    private @Nullable Line labelled(String label) {
        return lines.stream()
                .filter(line -> line.text().startsWith(label))
                .map(line -> new Line(
                        line.number(), line.text().substring(label.length()).strip()))
                .findFirst()
                .orElse(null);
    }

    private @Nullable Line unlabelled(int place) {
        return place < lines.size() ? lines.get(place) : null;
    }

    private long[] values(@Nullable Line line, int count) {
        long[] values = new long[count];
        if (line != null) {
            decode(
                    line,
                    count,
                    (first, length, value) -> Arrays.fill(values, (int) first, (int) (first + length), value));
        }
        return values;
    }

    /** {@code v+n} is n values in all. */
    private void decode(Line line, long expected, Runs runs) {
        long place = 0;
        for (String word : line.text().split("\\s+", -1)) {
            Matcher parts = VALUES.matcher(word);
            if (!parts.matches()) {
                break;
            }
            long value = Long.parseLong(parts.group(1));
            long count = parts.group(2) == null ? 1 : Long.parseLong(parts.group(2));
            if (value < 0) {
                faults.add(line.number(), "a negative value is read as 0");
            }
            if (place < expected) {
                runs.take(place, Math.min(count, expected - place), Math.max(0, value));
            }
            place = Math.min(place + count, Long.MAX_VALUE / 2);
        }
        if (place != expected) {
            faults.add(line.number(), "the line has " + place + " values where the header says " + expected);
        }
    }
}
