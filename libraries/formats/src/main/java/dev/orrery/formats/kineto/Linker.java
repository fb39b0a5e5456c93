package dev.orrery.formats.kineto;

import dev.orrery.formats.kineto.RankTrace.Activity;
import dev.orrery.formats.kineto.RankTrace.Communication;
import dev.orrery.formats.kineto.RankTrace.Range;
import dev.orrery.formats.kineto.RankTrace.Wait;
import dev.orrery.model.workload.IntList;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the events that matter, which come in any order, and ties GPU work to the host calls behind it. */
final class Linker {
    private static final long FIRST_HOST_CHANNEL = 1L << 62;
    private static final Pattern RANKS = Pattern.compile("\\d{1,9}");
    /** Calls that neither launch nor wait. They are half of all. */
    private static final Pattern QUERY = Pattern.compile("[a-z]Get|Query|IsCapturing|Occupancy|SetAttribute|PeekAt");

    static final String STEP = "ProfilerStep#";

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

    private record HostCollective(String name, long start, long end, Labels labels) {}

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

    private final KernelNames names;
    private final List<HostCollective> hostCollectives = new ArrayList<>();
    private final Map<String, Boolean> queries = new HashMap<>();
    private final Long2ObjectOpenHashMap<Call> calls = new Long2ObjectOpenHashMap<>();
    private final Long2ObjectOpenHashMap<Sync> syncs = new Long2ObjectOpenHashMap<>();
    private final List<Work> work = new ArrayList<>();
    private final List<Range> steps = new ArrayList<>();
    private final Operators library = new Operators();
    private final Operators parameters = new Operators();
    private final Operators requests = new Operators();
    /** The operators of symmetric memory and of vLLM's all-reduce. */
    private final Operators custom = new Operators();

    private final Map<String, IntList> declared = new HashMap<>();
    private final Map<String, IntList> spelt = new HashMap<>();

    Linker(KernelNames names) {
        this.names = names;
    }

    /** Whether the host called on a GPU, whether or not the GPU's side was recorded. */
    boolean drivesGpu() {
        return !work.isEmpty()
                || !library.byThread.isEmpty()
                || calls.values().stream().anyMatch(call -> call.name.contains("Launch"));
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
                    case OPERATOR ->
                        operatorsOf(e.name) != null || e.name.startsWith(STEP) || Labels.isHostCollective(e.name);
                    case OTHER -> false;
                };
    }

    /** Takes an event that matters, unless it is GPU work whose times are impossible. */
    boolean add(RawEvent e) {
        boolean timed = e.isTimed();
        Kind kind = Kind.of(e.category);
        switch (kind) {
            case KERNEL, COPY -> {
                boolean kernel = kind == Kind.KERNEL;
                KernelNames.Sign sign = names.signOf(e.name);
                boolean talks = kernel
                        ? sign == KernelNames.Sign.COMMUNICATES
                                || (sign == KernelNames.Sign.NONE && !e.operation.isEmpty())
                        : e.name.contains("PtoP");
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
            Labels labels =
                    w.labels == null && w.kernel && isLaunchedToCommunicate(w.name, call) ? Labels.NONE : w.labels;
            all[i] = new Activity(
                    w.name,
                    w.kernel,
                    false,
                    w.stream,
                    base + w.start,
                    base + w.end,
                    base + launched,
                    call == null ? null : new Range(call.name, base + call.start, base + call.end),
                    labels == null ? null : describe(labels, w.kernel ? call : null));
        }
        return List.of(all);
    }

    /** Collectives that overlap get a stream each. */
    List<Activity> hostCollectives(long base) {
        hostCollectives.sort(Comparator.comparingLong(HostCollective::start));
        LongArrayList freeFrom = new LongArrayList();
        List<Activity> all = new ArrayList<>();
        for (HostCollective each : hostCollectives) {
            int stream = 0;
            while (stream < freeFrom.size() && freeFrom.getLong(stream) > each.start) {
                stream++;
            }
            freeFrom.size(Math.max(freeFrom.size(), stream + 1));
            freeFrom.set(stream, each.end);
            long start = base + each.start;
            all.add(new Activity(
                    each.name,
                    true,
                    true,
                    FIRST_HOST_CHANNEL + stream,
                    start,
                    base + each.end,
                    start,
                    null,
                    describe(each.labels, null)));
        }
        return all;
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
        if (Labels.isHostCollective(e.name)) {
            hostCollectives.add(new HostCollective(e.name, e.start, e.start + e.nanos, Labels.of(e)));
        } else if (own != null) {
            own.add(e);
        } else {
            steps.add(new Range(e.name, e.start, e.start + e.nanos));
        }
    }

    private boolean isLaunchedToCommunicate(String kernel, @Nullable Call call) {
        return call != null
                && names.signOf(kernel) == KernelNames.Sign.NONE
                && Stream.of(library, parameters, custom)
                        .anyMatch(kind ->
                                kind.around(call.thread, call.start, call.start).isPresent());
    }

    private @Nullable Operators operatorsOf(String name) {
        if (Labels.isLibraryRange(name)) {
            return library;
        }
        if (name.startsWith("symm_mem::") || name.startsWith("_C_custom_ar::")) {
            return custom;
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
                all.peer(),
                all.peerPlace());
    }
}
