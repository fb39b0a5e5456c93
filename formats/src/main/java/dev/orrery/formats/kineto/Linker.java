package dev.orrery.formats.kineto;

import dev.orrery.formats.kineto.RankTrace.Activity;
import dev.orrery.formats.kineto.RankTrace.Communication;
import dev.orrery.formats.kineto.RankTrace.Range;
import dev.orrery.formats.kineto.RankTrace.Wait;
import dev.orrery.model.workload.IntList;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps the events that matter, which come in any order, and ties GPU work to the host calls behind it. */
final class Linker {
    private static final Pattern RANKS = Pattern.compile("\\d{1,9}");
    /** Calls that neither launch nor wait. They are half of all. */
    private static final Pattern QUERY = Pattern.compile("[a-z]Get|Query|IsCapturing|Occupancy|SetAttribute|PeekAt");

    private static final String STEP = "ProfilerStep#";

    /** An event's category, in the spelling of any release. */
    private enum Kind {
        KERNEL,
        COPY,
        CALL,
        SYNC,
        OPERATOR,
        OTHER;

        static Kind of(String category) {
            return switch (category) {
                case "kernel", "Kernel" -> KERNEL;
                case "gpu_memcpy", "Memcpy", "gpu_memset", "Memset" -> COPY;
                case "cuda_runtime", "cuda_driver", "Runtime" -> CALL;
                case "cuda_sync" -> SYNC;
                case "cpu_op", "user_annotation", "Operator" -> OPERATOR;
                default -> OTHER;
            };
        }
    }

    private record Call(String name, long thread, long start, long end) {}

    private record Work(
            String name,
            boolean kernel,
            long stream,
            long start,
            long end,
            long correlation,
            @Nullable Labels labels) {}

    private record Sync(long stream, long awaited, long recording) {}

    private record Operator(long start, long end, Labels labels) {}

    /** Operators of one kind, which do not nest, by thread and start. */
    private static final class Operators {
        final Map<Long, NavigableMap<Long, Operator>> byThread = new TreeMap<>();

        void add(RawEvent e) {
            byThread.computeIfAbsent(e.thread, thread -> new TreeMap<>())
                    .put(e.start, new Operator(e.start, e.start + e.nanos, Labels.of(e)));
        }

        Optional<Labels> around(long thread, long start, long end) {
            return Optional.ofNullable(byThread.get(thread))
                    .map(all -> all.floorEntry(start))
                    .filter(entry -> entry.getValue().end >= end)
                    .map(entry -> entry.getValue().labels);
        }
    }

    private final Pattern communication;
    private final Map<String, Boolean> communicates = new HashMap<>();
    private final Map<String, Boolean> queries = new HashMap<>();
    private final Long2ObjectOpenHashMap<Call> calls = new Long2ObjectOpenHashMap<>();
    private final Long2ObjectOpenHashMap<Sync> syncs = new Long2ObjectOpenHashMap<>();
    private final List<Work> work = new ArrayList<>();
    private final List<Range> steps = new ArrayList<>();
    private final Operators library = new Operators();
    private final Operators parameters = new Operators();
    private final Operators requests = new Operators();
    private final Map<String, IntList> declared = new HashMap<>();
    private final Map<String, IntList> spelt = new HashMap<>();

    Linker(Pattern communication) {
        this.communication = communication;
    }

    void declareGroup(String name, IntList members) {
        declared.put(name, members);
    }

    /** Tells by an event's phase, category and name alone. */
    boolean matters(RawEvent e) {
        return e.phase.equals("X")
                && switch (Kind.of(e.category)) {
                    case KERNEL, COPY, SYNC -> true;
                    case CALL ->
                        !queries.computeIfAbsent(
                                e.name, name -> QUERY.matcher(name).find());
                    case OPERATOR -> operatorsOf(e.name) != null || e.name.startsWith(STEP);
                    case OTHER -> false;
                };
    }

    /** Takes an event that matters, unless it is GPU work whose times are impossible. */
    boolean add(RawEvent e) {
        boolean timed = e.start != RawEvent.ABSENT && e.nanos >= 0;
        Kind kind = Kind.of(e.category);
        switch (kind) {
            case KERNEL, COPY -> {
                boolean kernel = kind == Kind.KERNEL;
                boolean talks = kernel
                        && communicates.computeIfAbsent(
                                e.name, name -> communication.matcher(name).find());
                work.add(new Work(
                        e.name,
                        kernel,
                        streamOf(e, e.stream < 0 ? e.thread : e.stream),
                        e.start,
                        e.start + e.nanos,
                        e.correlation,
                        talks ? Labels.of(e) : null));
                return timed;
            }
            case CALL -> {
                if (timed) {
                    calls.put(
                            e.correlation < 0 ? -2L - calls.size() : e.correlation,
                            new Call(e.name, e.thread, e.start, e.start + e.nanos));
                }
            }
            case SYNC ->
                syncs.put(
                        e.correlation, new Sync(streamOf(e, e.stream), streamOf(e, e.awaitedStream), e.awaitedRecord));
            case OPERATOR -> {
                if (timed) {
                    addOperator(e);
                }
            }
            case OTHER -> {}
        }
        return true;
    }

    List<Range> steps(long base) {
        return steps.stream()
                .map(step -> new Range(step.name(), base + step.start(), base + step.end()))
                .sorted(Comparator.comparingLong(Range::start))
                .toList();
    }

    List<Activity> activities(long base) {
        work.sort(Comparator.comparingLong(Work::start));
        Activity[] all = new Activity[work.size()];
        Map<Long, Long> nextLaunch = new HashMap<>();
        for (int i = all.length - 1; i >= 0; i--) {
            Work w = work.remove(i);
            Call call = calls.get(w.correlation);
            long launched =
                    nextLaunch.merge(w.stream, call == null ? w.start : Math.min(call.start, w.start), Math::min);
            all[i] = new Activity(
                    w.name,
                    w.kernel,
                    w.stream,
                    base + w.start,
                    base + w.end,
                    base + launched,
                    call == null ? null : new Range(call.name, base + call.start, base + call.end),
                    w.labels == null ? null : describe(w.labels, call));
        }
        Arrays.sort(all, Comparator.comparingLong(Activity::launched));
        return List.of(all);
    }

    List<Wait> waits(long base) {
        List<Wait> waits = new ArrayList<>();
        Map<String, Optional<Wait.Kind>> kinds = new HashMap<>();
        for (var entry : calls.long2ObjectEntrySet()) {
            Call call = entry.getValue();
            Wait.Kind kind = kinds.computeIfAbsent(call.name, name -> Optional.ofNullable(kindOf(name)))
                    .orElse(null);
            if (kind == null) {
                continue;
            }
            Sync sync = syncs.get(entry.getLongKey());
            Call recording = sync == null ? null : calls.get(sync.recording);
            long stream = sync == null ? Wait.UNKNOWN : sync.stream;
            long awaited =
                    kind == Wait.Kind.STREAM ? stream : sync != null && recording != null ? sync.awaited : Wait.UNKNOWN;
            boolean internal = requests.around(call.thread, call.start, call.end)
                            .isPresent()
                    || parameters.around(call.thread, call.start, call.end).isPresent();
            if (kind != Wait.Kind.STREAM_EVENT || awaited != Wait.UNKNOWN || !internal) {
                waits.add(new Wait(
                        kind,
                        base + call.start,
                        base + call.end,
                        stream,
                        awaited,
                        base + (recording == null ? call.start : recording.start)));
            }
        }
        parameters.byThread.forEach((thread, operators) -> {
            for (Operator each : operators.values()) {
                String operation = each.labels.operation();
                if (operation.equals("wait")
                        || (operation.isEmpty()
                                && requests.around(thread, each.start, each.end).isEmpty())) {
                    waits.add(new Wait(
                            Wait.Kind.COLLECTIVE,
                            base + each.start,
                            base + each.start,
                            Wait.UNKNOWN,
                            Wait.UNKNOWN,
                            base + each.start));
                }
            }
        });
        waits.sort(Comparator.comparingLong(Wait::end).thenComparingLong(Wait::start));
        return waits;
    }

    private void addOperator(RawEvent e) {
        Operators own = operatorsOf(e.name);
        if (own != null) {
            own.add(e);
        } else {
            steps.add(new Range(e.name, e.start, e.start + e.nanos));
        }
    }

    private @Nullable Operators operatorsOf(String name) {
        if (name.startsWith("nccl:")) {
            return library;
        }
        return name.equals("record_param_comms") ? parameters : name.startsWith("c10d::") ? requests : null;
    }

    private static Wait.@Nullable Kind kindOf(String call) {
        if (call.contains("StreamWaitEvent")) {
            return Wait.Kind.STREAM_EVENT;
        }
        if (!call.contains("Synchronize")) {
            return call.equals("cudaFree") || call.equals("hipFree") ? Wait.Kind.DEVICE : null;
        }
        return call.contains("Stream") ? Wait.Kind.STREAM : call.contains("Event") ? Wait.Kind.EVENT : Wait.Kind.DEVICE;
    }

    private static long streamOf(RawEvent e, long stream) {
        return stream < 0 || stream >= 0xFFFFFFFFL ? Wait.UNKNOWN : (e.process & Integer.MAX_VALUE) << 32 | stream;
    }

    private Communication describe(Labels own, @Nullable Call call) {
        Labels all = call == null
                ? own
                : own.or(parameters.around(call.thread, call.start, call.start).orElse(Labels.NONE))
                        .or(library.around(call.thread, call.start, call.start).orElse(Labels.NONE));
        IntList members = declared.getOrDefault(all.group(), IntList.EMPTY);
        // The profiler shortens long lists with dots.
        if (members.size() == 0 && !all.members().contains("...")) {
            members = spelt.computeIfAbsent(
                    all.members(),
                    list -> IntList.of(RANKS.matcher(list).results().mapToInt(rank -> Integer.parseInt(rank.group()))));
        }
        return new Communication(
                all.operation(),
                all.type(),
                all.elements(),
                all.outputElements(),
                all.group(),
                members,
                all.groupSize(),
                all.peer());
    }
}
