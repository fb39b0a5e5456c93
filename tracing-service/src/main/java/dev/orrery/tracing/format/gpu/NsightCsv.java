package dev.orrery.tracing.format.gpu;

import dev.orrery.formats.kineto.KernelNames;
import dev.orrery.kit.transfer.Spool;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.table.Row;
import dev.orrery.model.table.TableReader;
import dev.orrery.proto.tracing.v1.PeProfile;
import dev.orrery.proto.tracing.v1.StoredTrace;
import dev.orrery.proto.tracing.v1.Timer;
import dev.orrery.tracing.format.TraceReader;
import dev.orrery.tracing.log.Run;
import dev.orrery.tracing.log.Timeline;
import dev.orrery.tracing.module.TauTimers;
import dev.orrery.tracing.module.TimerNames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The CSV reports of {@code nsys stats}, with a file for each node or rank: {@code cuda_gpu_trace} is a timeline, and a
 * summary such as {@code cuda_gpu_kern_sum} is a flat profile.
 *
 * @param communication kernels whose names hold one of these count as communication too
 */
public record NsightCsv(List<String> communication) implements TraceReader {
    private static final int HEAD = 1 << 13;
    private static final Pattern START = timeColumn("Start");
    private static final Pattern DURATION = timeColumn("Duration");
    private static final Pattern TOTAL = timeColumn("Total[ _]Time");
    private static final Pattern STREAM = Pattern.compile("(?i)\\bStrm\\b");
    private static final Pattern CALLS = Pattern.compile("(?i)\\b(Instances|Num[ _]Calls|Count|Operations)\\b");
    private static final Pattern NAME = Pattern.compile("(?i)\\b(Name|Operation)\\b");
    private static final Pattern BYTES = Pattern.compile("(?i)\\bBytes ?\\((B|byte|[KMG]i?B)\\)");

    /** A column whose heading ends in its unit. */
    private record Column(String heading, double factor) {
        long of(Row row) {
            // Nanoseconds and bytes are whole, so a point in them would mark thousands.
            if (factor == 1) {
                return row.whole(heading, -(long) 1e18, (long) 1e18);
            }
            double value = row.number(heading) * factor;
            if (Math.abs(value) > 1e18) {
                throw row.problem(
                        heading + " is " + row.text(heading) + ", which is too much. Export the report again.");
            }
            return Math.round(value);
        }
    }

    @Override
    public String name() {
        return "nsight";
    }

    @Override
    public boolean recognises(List<InputFile> files) {
        return files.stream()
                .anyMatch(
                        file -> traceHeader(file).or(() -> summaryHeader(file)).isPresent());
    }

    @Override
    public Run read(List<InputFile> all, Spool spool, Warnings warnings, Progress progress) {
        List<InputFile> traces =
                all.stream().filter(file -> traceHeader(file).isPresent()).toList();
        if (traces.isEmpty()) {
            return profiles(
                    all.stream()
                            .filter(file -> summaryHeader(file).isPresent())
                            .sorted(Comparator.comparing(InputFile::name, Names.BY_NUMBERS))
                            .toList(),
                    warnings,
                    progress);
        }
        NsightGpus gpus = new NsightGpus(communication);
        traces.forEach(file -> readTrace(file, gpus, progress));
        warnings.add(
                "A CSV report has no launch times, so all of a GPU's idling is put down to its host, and it lacks CUDA graphs that were traced whole. The SQLite export has both.");
        return gpus.run(traces, spool, warnings, progress);
    }

    private static void readTrace(InputFile file, NsightGpus gpus, Progress progress) {
        String header = traceHeader(file).orElseThrow();
        Column start = nanos(START, header);
        Column duration = nanos(DURATION, header);
        Optional<Column> bytes = BYTES.matcher(header)
                .results()
                .findFirst()
                .map(found -> new Column(found.group(), bytesIn(found.group(1))));
        TableReader.read(file, List.of(start.heading, duration.heading, "Strm", "Name"), row -> {
            progress.report("reading " + file.baseName(), row.line(), 0);
            String name = row.text("Name").intern();
            long nanos = duration.of(row);
            if (nanos < 0) {
                throw row.problem("the duration is negative. Export the report again.");
            }
            boolean copies = name.regionMatches(true, 0, "[CUDA memcpy", 0, 12);
            gpus.add(
                    new NsightGpus.Gpu(file.name(), row.find("Device").orElse(""), 0),
                    NsightGpus.range(name, start.of(row), start.of(row) + nanos),
                    !name.startsWith("[CUDA"),
                    // Stream 0 is written as an empty cell.
                    row.find("Strm").isPresent() ? row.whole("Strm", 0, Integer.MAX_VALUE) : 0,
                    null,
                    bytes.filter(column -> copies && row.find(column.heading).isPresent())
                            .map(column -> column.of(row))
                            .orElse(-1L));
        });
    }

    private Run profiles(List<InputFile> files, Warnings warnings, Progress progress) {
        String header = summaryHeader(files.get(0)).orElseThrow();
        Column total = nanos(TOTAL, header);
        String calls = CALLS.matcher(header).results().findFirst().orElseThrow().group();
        String name = NAME.matcher(header).results().findFirst().orElseThrow().group();
        KernelNames kernels = new KernelNames(communication);
        List<Timeline> timelines = new ArrayList<>();
        for (InputFile file : files) {
            if (!summaryHeader(file).orElseThrow().equals(header)) {
                throw Problem.badInput(
                        "SEVERAL_RUNS",
                        files.get(0).name() + " and " + file.name()
                                + " are different reports. Name one, or give one kind for each rank.");
            }
            Map<String, Timer> timers = new LinkedHashMap<>();
            TableReader.read(file, List.of(total.heading, calls, name), row -> {
                progress.report("reading " + file.baseName(), row.line(), 0);
                double micros = (double) total.of(row) / 1e3;
                if (micros < 0) {
                    throw row.problem("the time is negative. Export the report again.");
                }
                String timer = row.text(name).replace("=>", "->");
                timers.merge(
                        timer,
                        Timer.newBuilder()
                                .setName(timer)
                                .setGroups(kernels.communicates(timer) ? "TAU_MESSAGE" : "TAU_DEFAULT")
                                .setCallCount((double) row.whole(calls, 0, Long.MAX_VALUE))
                                .addExclusive(micros)
                                .addInclusive(micros)
                                .build(),
                        TimerNames::add);
            });
            if (timers.isEmpty()) {
                throw Problem.badInput("NO_EVENTS", file.name() + ": the report has no rows. Export it again.");
            }
            List<Timer> own = List.copyOf(timers.values());
            timelines.add(Timeline.of(
                    timelines.size(),
                    PeProfile.newBuilder()
                            .addAllTimers(own)
                            .setTotals(TauTimers.totalsOf(own, false))
                            .build()));
        }
        warnings.add(
                "A summary of Nsight Systems has no idling or overlap, so a rank's time is the sum of its rows. The SQLite export has both.");
        return new Run(StoredTrace.getDefaultInstance(), timelines);
    }

    private static Optional<String> traceHeader(InputFile file) {
        return header(file, START, DURATION, STREAM);
    }

    private static Optional<String> summaryHeader(InputFile file) {
        return header(file, TOTAL, CALLS, NAME);
    }

    private static Optional<String> header(InputFile file, Pattern... columns) {
        return file.headText(HEAD)
                .lines()
                .filter(line -> Stream.of(columns)
                        .allMatch(column -> column.matcher(line).find()))
                .findFirst();
    }

    private static Pattern timeColumn(String name) {
        return Pattern.compile("(?iu)\\b" + name + "[ _]?\\(([nuμµm]?)s(?:ec)?\\)");
    }

    private static Column nanos(Pattern column, String header) {
        MatchResult found = column.matcher(header).results().findFirst().orElseThrow();
        return new Column(
                found.group(),
                switch (found.group(1).toLowerCase(Locale.ROOT)) {
                    case "n" -> 1;
                    case "m" -> 1e6;
                    case "" -> 1e9;
                    default -> 1e3;
                });
    }

    private static double bytesIn(String unit) {
        return Math.pow(unit.length() == 3 ? 1024 : 1000, "BKMG".indexOf(Character.toUpperCase(unit.charAt(0))));
    }
}
