package dev.orrery.tracing.format.projections;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Picos;
import dev.orrery.proto.tracing.v1.EntryBins;
import dev.orrery.proto.tracing.v1.EntryTotal;
import dev.orrery.proto.tracing.v1.PeProfile;
import dev.orrery.proto.tracing.v1.PeSummary;
import dev.orrery.tracing.event.Accounting;
import dev.orrery.tracing.event.Scope;
import dev.orrery.tracing.format.TraceWriter;
import dev.orrery.tracing.log.Run;
import dev.orrery.tracing.log.Timeline;
import dev.orrery.tracing.module.Summary;
import java.io.IOException;
import java.io.Writer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Writes Projections summaries of version 7.1: a {@code .sum} and a {@code .sumd} for each PE. */
public final class SummaryWriter implements TraceWriter {
    @Override
    public String name() {
        return "summary";
    }

    @Override
    public void write(Job job) throws IOException {
        Run run = job.run();
        if (!run.hasEvents()
                && run.timelines().stream().noneMatch(each -> each.tables().hasSummary())) {
            throw Problem.badInput(
                    "NO_EVENTS", "This is a profile, which does not say when things happened. Write it as tau.");
        }
        SymbolTable symbols = new SymbolTable(run, job.progress());
        try (Writer out = job.text(job.base() + ".sum.sts")) {
            symbols.write(out, false);
        }
        for (int pe : run.pes().toArray()) {
            PeSummary summary = summaryOf(run.timeline(pe), job);
            String place = pe + "/" + run.declaredPeCount();
            try (Writer out = job.text(job.base() + "." + pe + ".sum")) {
                out.write(sum(summary, place, symbols));
            }
            if (summary.getEntryBinsCount() > 0 || !run.timeline(pe).tables().hasSummary()) {
                try (Writer out = job.text(job.base() + "." + pe + ".sumd")) {
                    out.write(detail(summary, place, symbols));
                }
            }
        }
    }

    private static PeSummary summaryOf(Timeline timeline, Job job) {
        if (timeline.tables().hasSummary()) {
            return timeline.tables().getSummary();
        }
        Accounting clock = job.run().accounting(Scope.ALL);
        Summary summary = clock.register(Summary.standard(clock, job.run().glossary()));
        timeline.replay(clock, job.progress());
        PeProfile.Builder tables = PeProfile.newBuilder();
        summary.fill(tables);
        return tables.getSummary();
    }

    private static String sum(PeSummary summary, String place, SymbolTable symbols) {
        long[][] columns = new long[3][symbols.entryCount()];
        for (EntryTotal entry : summary.getEntriesList()) {
            int number = symbols.numberOf(entry.getEntry());
            columns[0][number] = Math.round(entry.getSeconds() * 1e6);
            columns[1][number] = entry.getCallCount();
            columns[2][number] = Math.round(entry.getLongestSeconds() * 1e6);
        }
        // The viewer needs the idle line, so a summary that had none gets zeros.
        List<Long> idle = summary.getIdlePicosCount() > 0
                ? summary.getIdlePicosList()
                : Collections.nCopies(summary.getBusyPicosCount(), 0L);
        return String.format(
                Locale.ROOT,
                "ver:7.1 %s count:%d ep:%d interval:%e phases:0\n%s\nEPExeTime: %s\nEPCallTime: %s\nMaxEPTime: %s\nNumMarks: %s\nIdlePercent: %s\n",
                place,
                summary.getBusyPicosCount(),
                symbols.entryCount(),
                Picos.toSeconds(summary.getBinPicos()),
                percents(summary.getBusyPicosList(), summary.getBinPicos()),
                spaced(columns[0]),
                spaced(columns[1]),
                spaced(columns[2]),
                summary.getMarks().isEmpty() ? "0" : summary.getMarks(),
                percents(idle, summary.getBinPicos()));
    }

    private static String detail(PeSummary summary, String place, SymbolTable symbols) {
        long bins = summary.getBusyPicosCount();
        RunLengths times = new RunLengths(" %d");
        RunLengths calls = new RunLengths(" %d");
        for (EntryBins entry : summary.getEntryBinsList()) {
            long picos = 0;
            for (int i = 0; i < entry.getBinsCount() && entry.getBins(i) < bins; i++) {
                long cell = symbols.numberOf(entry.getEntry()) * bins + entry.getBins(i);
                // Rounding the running total keeps the bins' sum equal to the entry's time.
                long before = Math.round((double) picos / 1e6);
                picos += entry.getTimePicos(i);
                times.set(cell, Math.round((double) picos / 1e6) - before);
                calls.set(cell, entry.getCallCounts(i));
            }
        }
        return String.format(
                Locale.ROOT,
                "ver:7.1 cpu:%s numIntervals:%d numEPs:%d intervalSize:%e\nExeTimePerEPperInterval%s\nEPCallTimePerInterval%s\n",
                place,
                bins,
                symbols.entryCount(),
                Picos.toSeconds(summary.getBinPicos()),
                times.finish(bins * symbols.entryCount()),
                calls.finish(bins * symbols.entryCount()));
    }

    private static String percents(List<Long> picos, long width) {
        RunLengths line = new RunLengths("%4d");
        for (int i = 0; i < picos.size(); i++) {
            line.set(i, 100 * picos.get(i) / width);
        }
        return line.finish(picos.size());
    }

    private static String spaced(long[] values) {
        return Arrays.stream(values).mapToObj(value -> value + " ").collect(Collectors.joining());
    }

    /** A list that is 0 where it is not set, with n equal values v written as {@code v+n}. */
    private static final class RunLengths {
        private final StringBuilder text = new StringBuilder();
        private final String format;
        private long length;
        private long value;
        private long count;

        RunLengths(String format) {
            this.format = format;
        }

        void set(long place, long next) {
            add(0, place - length);
            add(next, 1);
        }

        String finish(long total) {
            add(0, total - length);
            endRun();
            return text.toString();
        }

        private void add(long next, long times) {
            if (times > 0 && next != value) {
                endRun();
                value = next;
            }
            count += times;
            length += times;
        }

        private void endRun() {
            if (count > 0) {
                text.append(String.format(Locale.ROOT, format, value)).append(count > 1 ? "+" + count : "");
            }
            count = 0;
        }
    }
}
