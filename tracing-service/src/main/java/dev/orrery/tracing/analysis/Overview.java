package dev.orrery.tracing.analysis;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Reservation;
import dev.orrery.model.quantity.Picos;
import dev.orrery.proto.tracing.v1.EntryBins;
import dev.orrery.proto.tracing.v1.EntryTotal;
import dev.orrery.proto.tracing.v1.PeSummary;
import dev.orrery.proto.tracing.v1.Profile;
import dev.orrery.proto.tracing.v1.Utilisation;
import dev.orrery.tracing.module.Summaries;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The summaries of many PEs on one grid of bins: use over time, the heat map, and each entry's total. */
final class Overview {
    private static final int STANDARD_BINS = 200;
    private static final int MOST_BINS = 100_000;
    private static final int MOST_ROWS = 128;
    private static final int ENTRIES_SHOWN = 10;

    /** A bin of a row, with its copies in the modules and in the answer. */
    private static final long BIN_BYTES = 64;

    final long origin;
    final long width;
    final int bins;

    private final Part part;
    private final int pesPerRow;
    private final double[] busy;
    private final double[] idle;
    private final double[] communication;
    private final double[][] rows;
    private final Map<Integer, double[]> entryBins = new HashMap<>();
    private final Map<Integer, EntryTotal.Builder> entries = new TreeMap<>();
    private boolean summarised;

    Overview(Part part, double binSeconds) {
        this.part = part;
        long begin = part.begin();
        long end = Math.max(begin + 1, part.end());
        long wanted = binSeconds >= 0 ? Picos.of(binSeconds) : -1;
        if (wanted == 0 && !part.fromEvents) {
            long stored = Math.max(
                    1, part.run.timeline(part.pes[0]).tables().getSummary().getBinPicos());
            wanted = stored * (1 + (end - begin) / stored / STANDARD_BINS);
        }
        width = wanted > 0 ? wanted : (end - begin - 1) / STANDARD_BINS + 1;
        origin = wanted > 0 ? begin - begin % width : begin;
        long count = (end - origin - 1) / width + 1;
        if (wanted < 0 || count > MOST_BINS) {
            throw Problem.badInput(
                    "BAD_BINS", "Bins of that width would be more than 100,000. Make them wider, or select less time.");
        }
        bins = (int) count;
        pesPerRow = (part.pes.length - 1) / MOST_ROWS + 1;
        int rowCount = (part.pes.length - 1) / pesPerRow + 1;
        Reservation.reserve(bins * (rowCount + ENTRIES_SHOWN + 3L) * BIN_BYTES);
        busy = new double[bins];
        idle = new double[bins];
        communication = new double[bins];
        rows = new double[rowCount][bins];
    }

    void add(IntArrayList pes, PeSummary summary) {
        summarised = true;
        int weight = pes.size();
        double[] own = new double[bins];
        for (int i = 0; i < summary.getBusyPicosCount(); i++) {
            spread(own, summary, i, (double) summary.getBusyPicos(i));
        }
        for (int i = 0; i < summary.getIdlePicosCount(); i++) {
            spread(idle, summary, i, (double) summary.getIdlePicos(i) * weight);
        }
        double[] talking = new double[bins];
        for (EntryBins entry : summary.getEntryBinsList()) {
            for (int i = 0; i < entry.getBinsCount() && part.run.glossary().communicates(entry.getEntry()); i++) {
                spread(talking, summary, entry.getBins(i), (double) entry.getTimePicos(i));
            }
        }
        pes.intStream().forEach(pe -> {
            double[] row = rows[part.placeOf(pe) / pesPerRow];
            for (int bin = 0; bin < bins; bin++) {
                row[bin] += Math.max(0, own[bin] - talking[bin]);
                communication[bin] += talking[bin];
                busy[bin] += own[bin];
            }
        });
        for (EntryBins entry : summary.getEntryBinsList()) {
            double[] series = entryBins.computeIfAbsent(entry.getEntry(), id -> new double[bins]);
            for (int i = 0; i < entry.getBinsCount(); i++) {
                spread(series, summary, entry.getBins(i), (double) entry.getTimePicos(i) * weight);
            }
        }
        for (EntryTotal entry : summary.getEntriesList()) {
            EntryTotal.Builder sum = entries.computeIfAbsent(
                    entry.getEntry(), id -> EntryTotal.newBuilder().setEntry(id).setName(entry.getName()));
            sum.setCallCount(sum.getCallCount() + weight * entry.getCallCount())
                    .setSeconds(sum.getSeconds() + weight * entry.getSeconds())
                    .setPackingSeconds(sum.getPackingSeconds() + weight * entry.getPackingSeconds())
                    .setSendSeconds(sum.getSendSeconds() + weight * entry.getSendSeconds())
                    .setLongestSeconds(Math.max(sum.getLongestSeconds(), entry.getLongestSeconds()));
        }
    }

    void fill(Profile.Builder profile) {
        if (!summarised) {
            return;
        }
        entries.values().stream()
                .sorted(Comparator.comparingDouble(entry -> -entry.getSeconds()))
                .forEach(profile::addEntries);
        int count = part.pes.length;
        Utilisation.Builder use = profile.getUtilisationBuilder()
                .setBeginSeconds(Picos.toSeconds(origin))
                .setBinSeconds(Picos.toSeconds(width))
                .addAllBusyRatios(ratios(busy, count))
                .addAllCommunicationRatios(ratios(communication, count))
                .addAllIdleRatios(ratios(idle, count));
        for (EntryTotal entry : profile.getEntriesList()) {
            double[] series = entryBins.get(entry.getEntry());
            if (series != null
                    && use.getEntriesCount() < ENTRIES_SHOWN
                    && !part.run.glossary().communicates(entry.getEntry())
                    && !Summaries.isPacking(part.run.glossary(), entry.getEntry())) {
                use.addEntriesBuilder().setName(entry.getName()).addAllValues(ratios(series, count));
            }
        }
        for (int row = 0; row < rows.length; row++) {
            int first = row * pesPerRow;
            int last = Math.min(count, first + pesPerRow) - 1;
            use.addRowsBuilder()
                    .setName(part.pes[first] + (last > first ? "-" + part.pes[last] : ""))
                    .addAllValues(ratios(rows[row], last - first + 1));
        }
    }

    /** Adds the time in a summary's bin to the bins of the grid that it overlaps. */
    private void spread(double[] grid, PeSummary summary, int bin, double picos) {
        long from = summary.getBeginPicos() + bin * summary.getBinPicos() - origin;
        long to = from + summary.getBinPicos();
        for (long at = Math.max(0, from / width); picos > 0 && at < bins && at * width < to; at++) {
            long overlap = Math.min(to, (at + 1) * width) - Math.max(from, at * width);
            grid[(int) at] += picos * ((double) overlap / (double) summary.getBinPicos());
        }
    }

    private List<Double> ratios(double[] picos, int pes) {
        return Arrays.stream(picos)
                .map(each -> each / (double) width / pes)
                .boxed()
                .toList();
    }
}
