package dev.orrery.tracing.format;

import dev.orrery.formats.kineto.KinetoReader;
import dev.orrery.formats.kineto.RankTrace;
import dev.orrery.formats.kineto.RankTrace.Activity;
import dev.orrery.kit.transfer.Spool;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.LineWarnings;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Picos;
import dev.orrery.proto.tracing.v1.Definitions;
import dev.orrery.proto.tracing.v1.PeProfile;
import dev.orrery.proto.tracing.v1.StoredTrace;
import dev.orrery.tracing.event.Accounting;
import dev.orrery.tracing.event.Event;
import dev.orrery.tracing.event.Kind;
import dev.orrery.tracing.log.FullLog;
import dev.orrery.tracing.log.Run;
import dev.orrery.tracing.log.Timeline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * PyTorch profiler traces. A PE is a rank's GPU. Where streams overlap it shows computation before communication, so
 * what shows of a collective is its exposed part. A profiler step is a phase.
 */
final class KinetoFormat implements TraceReader {
    private static final Comparator<Activity> SHOWN_FIRST = Comparator.comparing(
                    (Activity each) -> each.communication() != null)
            .thenComparingLong(Activity::start);

    @Override
    public String name() {
        return "pytorch";
    }

    @Override
    public boolean recognises(List<InputFile> files) {
        return files.stream().anyMatch(KinetoReader::recognises);
    }

    @Override
    public Run read(List<InputFile> files, Spool spool, Warnings warnings, Progress progress) {
        Map<Integer, RankTrace> traces = KinetoReader.readAll(files, KinetoReader.COMMUNICATION, warnings, progress);
        long origin = traces.values().stream()
                .flatMap(trace -> trace.activities().stream())
                // The GPU's clock may be behind the host's.
                .mapToLong(activity -> Math.min(activity.launched(), activity.start()))
                .min()
                .orElseThrow();
        Definitions.Builder names = Definitions.newBuilder();
        Map<String, Integer> entries = new HashMap<>();
        List<Timeline> timelines = new ArrayList<>();
        traces.forEach((rank, trace) -> {
            progress.report("indexing traces", timelines.size(), traces.size());
            Accounting clock = new Accounting(0, new LineWarnings(trace.file()));
            FullLog log = clock.register(new FullLog(rank, clock, spool));
            new Sweep(clock, origin, names, entries, trace).run();
            timelines.add(log.timeline(PeProfile.getDefaultInstance()));
        });
        int world =
                traces.values().stream().mapToInt(RankTrace::worldSize).max().orElse(0);
        Gaps.among(world, traces::containsKey)
                .ifPresent(missing -> warnings.add(
                        "The run has " + world + " ranks, but there is no trace of rank " + missing + "."));
        return new Run(
                StoredTrace.newBuilder()
                        .setDefinitions(names)
                        .setDeclaredPeCount(world)
                        .build(),
                timelines);
    }

    private static final class Sweep {
        private final Accounting clock;
        private final long origin;
        private final Definitions.Builder names;
        private final Map<String, Integer> entries;
        private final RankTrace trace;
        private final Event event = new Event();
        private int phase;

        Sweep(Accounting clock, long origin, Definitions.Builder names, Map<String, Integer> entries, RankTrace trace) {
            this.clock = clock;
            this.origin = origin;
            this.names = names;
            this.entries = entries;
            this.trace = trace;
            event.source = Event.NO_PE;
        }

        void run() {
            List<Activity> all = trace.activities().stream()
                    .sorted(Comparator.comparingLong(Activity::start))
                    .toList();
            PriorityQueue<Activity> running = new PriorityQueue<>(SHOWN_FIRST);
            Activity shown = null;
            long now = all.get(0).start();
            tell(Kind.BEGIN_COMPUTATION, now, 0);
            for (int next = 0; ; ) {
                while (next < all.size() && all.get(next).start() <= now) {
                    running.add(all.get(next++));
                }
                while (!running.isEmpty() && running.element().end() <= now) {
                    running.remove();
                }
                Activity top = running.peek();
                show(shown, top, now);
                shown = top;
                long coming = next < all.size() ? all.get(next).start() : Long.MAX_VALUE;
                if (top != null) {
                    now = Math.min(coming, top.end());
                } else if (next < all.size()) {
                    tell(Kind.BEGIN_IDLE, now, 0);
                    now = coming;
                    tell(Kind.END_IDLE, now, 0);
                } else {
                    break;
                }
            }
            endPhasesUpTo(trace.steps().size(), now);
            tell(Kind.END_COMPUTATION, now, 0);
            clock.finish();
        }

        private void show(@Nullable Activity before, @Nullable Activity after, long now) {
            if (Objects.equals(before, after)) {
                return;
            }
            if (before != null) {
                tell(Kind.END_EXECUTE, now, entryOf(before));
            }
            if (after != null) {
                // Work belongs to the step that launched it.
                while (phase + 1 < trace.steps().size()
                        && trace.steps().get(phase + 1).start() <= after.launched()) {
                    endPhasesUpTo(phase + 1, now);
                }
                tell(Kind.BEGIN_EXECUTE, now, entryOf(after));
            }
        }

        private void endPhasesUpTo(int count, long now) {
            for (; phase < count; phase++) {
                if (phase == names.getPhasesCount()) {
                    names.addPhasesBuilder()
                            .setId(phase)
                            .setName(trace.steps().get(phase).name());
                }
                tell(Kind.END_PHASE, now, phase);
            }
        }

        private int entryOf(Activity activity) {
            var communication = activity.communication();
            boolean named = communication != null && !communication.operation().isEmpty();
            return entries.computeIfAbsent(
                    communication != null && named ? "nccl:" + communication.operation() : activity.name(), name -> {
                        int id = names.getEntriesCount();
                        names.addEntriesBuilder().setId(id).setName(name).setCommunication(communication != null);
                        return id;
                    });
        }

        private void tell(Kind kind, long nanos, int id) {
            if (nanos - origin > Picos.MOST / 1000) {
                throw Problem.badInput(
                        "SEVERAL_RUNS",
                        trace.file() + ": its events lie over 53 days after the first. Give the traces of one run.");
            }
            event.kind = kind;
            event.time = (nanos - origin) * 1000;
            event.id = id;
            clock.accept(event);
        }
    }
}
