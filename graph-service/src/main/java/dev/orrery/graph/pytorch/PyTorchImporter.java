package dev.orrery.graph.pytorch;

import dev.orrery.formats.kineto.Clocks;
import dev.orrery.formats.kineto.GpuTime;
import dev.orrery.formats.kineto.KinetoReader;
import dev.orrery.formats.kineto.Meetings;
import dev.orrery.formats.kineto.RankTrace;
import dev.orrery.formats.kineto.RankTrace.Activity;
import dev.orrery.graph.format.Importer;
import dev.orrery.graph.format.RankPrograms;
import dev.orrery.hardware.Chips;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.Workload;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** PyTorch profiler (Kineto) traces, one for each rank. */
public final class PyTorchImporter implements Importer {
    /** A share of the recorded span that is worth a warning. */
    private static final double NOTICEABLE = 0.02;

    @Override
    public String name() {
        return "PyTorch profiler";
    }

    @Override
    public boolean recognises(InputFile file) {
        return KinetoReader.recognises(file);
    }

    @Override
    public Workload read(List<InputFile> files, Config settings, Progress progress) {
        Config own = settings.allowing("ranks", "trace")
                .section("trace")
                .allowing("gpu", "recorded_gpu", "matrix_speed", "memory_speed", "host_speed", "communication");
        Warnings warnings = new Warnings();
        SortedMap<Integer, RankTrace> traces = KinetoReader.readAll(files, communication(own), warnings, progress);
        RankTrace first = traces.values().iterator().next();
        keepOneIfUnlike(traces, settings, warnings);
        World world = new World(traces, settings, warnings);
        String gpus = traces.values().stream().map(RankTrace::gpu).distinct().collect(Collectors.joining(" and "));
        // One GPU's peaks cannot stand for those of a mixed run.
        boolean alike = traces.values().stream()
                        .map(trace -> Chips.ofDevice(trace.gpu()))
                        .distinct()
                        .count()
                == 1;
        Speeds speeds = new Speeds(own, alike ? first.gpu() : "");
        Meetings meetings = new Meetings(traces, warnings);
        Collectives collectives = new Collectives(traces, meetings, world, warnings);
        Clocks clocks = meetings.clocks();
        long origin = traces.entrySet().stream()
                .mapToLong(each -> each.getValue().activities().get(0).launched() - clocks.offsetOf(each.getKey()))
                .min()
                .orElseThrow();
        GpuTime time = GpuTime.of(first);
        RankPrograms programs = new RankPrograms();
        long unexplained = 0;
        for (var each : traces.entrySet()) {
            int[] ranks = world.ranksRunning(each.getKey());
            if (ranks.length > 0) {
                RankGraph graph = new RankGraph(
                        each.getKey(), each.getValue(), origin + clocks.offsetOf(each.getKey()), collectives, speeds);
                programs.add(graph.build(progress), ranks);
                unexplained = Math.max(unexplained, graph.unexplainedNanos());
            }
        }
        if ((double) unexplained > NOTICEABLE * (double) time.span()) {
            warnings.add("On one rank, work stood ready for " + spell(unexplained)
                    + " with no cause that the trace shows. That time is kept on any machine.");
        }
        warnOfInference(traces.values(), warnings);
        Map<String, String> attributes = new TreeMap<>(attributes(first, time, meetings));
        attributes.put(Workload.RECORDED_GPU, gpus);
        attributes.putAll(speeds.attributes());
        return programs.toWorkload("pytorch", world.size, warnings, attributes);
    }

    /** Copies of traces that run different collectives would never match. */
    private static void keepOneIfUnlike(SortedMap<Integer, RankTrace> traces, Config settings, Warnings warnings) {
        World world = new World(traces, settings, new Warnings());
        if (!world.isAsRecorded()
                && !new Collectives(traces, new Meetings(traces, new Warnings()), world, new Warnings())
                        .areAlikeOn(traces.size())) {
            traces.tailMap(traces.firstKey() + 1).clear();
            warnings.add("The traces do not run the same collectives, so only rank " + traces.firstKey()
                    + "'s is used to stand for other ranks.");
        }
    }

    private static List<String> communication(Config settings) {
        return settings.find("communication").stream()
                .flatMap(names -> names.items().stream())
                .map(Config::text)
                .toList();
    }

    private static void warnOfInference(Collection<RankTrace> traces, Warnings warnings) {
        long orphans = traces.stream()
                .flatMap(trace -> trace.activities().stream())
                .filter(each -> each.call() == null && !each.onHost())
                .count();
        if (orphans > 0) {
            warnings.add("Some GPU activities (" + orphans
                    + " in all) have no launch call, and are taken to be launched when they started.");
        }
        for (RankTrace trace : traces) {
            long[] streams = trace.activities().stream()
                    .filter(each -> !each.onHost())
                    .mapToLong(Activity::stream)
                    .distinct()
                    .toArray();
            if (streams.length > 1
                    && trace.waits().stream().allMatch(wait -> wait.awaited() == RankTrace.Wait.UNKNOWN)) {
                warnings.add(
                        "Waits between streams were inferred from the operators and the recorded times. To record them, profile with experimental_config=_ExperimentalConfig(enable_cuda_sync_events=True).");
            }
            if (LongStream.of(streams).map(stream -> stream >> 32).distinct().count() > 1) {
                warnings.add(trace.file() + ": the process used several GPUs, which count as the streams of one rank.");
            }
        }
    }

    private static Map<String, String> attributes(RankTrace first, GpuTime time, Meetings meetings) {
        List<Activity> kernels = first.activities().stream()
                .filter(each -> each.communication() != null)
                .toList();
        long transfer = kernels.stream()
                .mapToLong(kernel -> meetings.of(kernel).transferNanos())
                .sum();
        return Map.of(
                Workload.PLATFORM,
                first.usesGpu() ? "gpu" : "cpu",
                "recorded_steps",
                Integer.toString(first.steps().size()),
                "recorded_span",
                spell(time.span()),
                "recorded_idle",
                spell(time.idle()),
                "recorded_compute",
                spell(time.compute()),
                "recorded_overlap",
                spell(time.overlap()),
                "recorded_transfer",
                spell(transfer),
                "recorded_wait",
                spell(kernels.stream().mapToLong(Activity::nanos).sum() - transfer));
    }

    private static String spell(long nanos) {
        return Units.seconds((double) nanos / 1e9);
    }
}
