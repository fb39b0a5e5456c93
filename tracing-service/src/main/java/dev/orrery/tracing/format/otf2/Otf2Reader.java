package dev.orrery.tracing.format.otf2;

import dev.orrery.formats.otf2.Archive;
import dev.orrery.formats.otf2.GlobalDefinitions;
import dev.orrery.formats.otf2.Listener;
import dev.orrery.formats.otf2.Location;
import dev.orrery.formats.otf2.Region;
import dev.orrery.kit.transfer.Spool;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.file.LineWarnings;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.proto.tracing.v1.Definitions;
import dev.orrery.proto.tracing.v1.PeProfile;
import dev.orrery.proto.tracing.v1.PeTotals;
import dev.orrery.proto.tracing.v1.StoredTrace;
import dev.orrery.proto.tracing.v1.WaitKind;
import dev.orrery.tracing.event.Accounting;
import dev.orrery.tracing.event.Glossary;
import dev.orrery.tracing.event.Repairs;
import dev.orrery.tracing.format.Handovers;
import dev.orrery.tracing.format.TraceReader;
import dev.orrery.tracing.log.Batches;
import dev.orrery.tracing.log.FullLog;
import dev.orrery.tracing.log.Run;
import dev.orrery.tracing.log.Timeline;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Reads an OTF2 archive, as Score-P and TAU write. A PE is a location, and the ranks keep their numbers. */
public final class Otf2Reader implements TraceReader {
    /** A worker is any thread or stream of a process but its first. */
    private record Role(String label, boolean worker) {}

    private record Read(Timeline timeline, CallStack stack) {}

    @Override
    public String name() {
        return "otf2";
    }

    @Override
    public boolean recognises(List<InputFile> files) {
        return files.stream().anyMatch(Archive::isAnchor);
    }

    @Override
    public Run read(List<InputFile> files, Spool spool, Warnings warnings, Progress progress) {
        Archive archive = new Archive(files, progress);
        List<Location> locations = archive.definitions().locations();
        List<Integer> pes = IntStream.range(0, locations.size()).boxed().toList();
        Definitions.Builder names = namesOf(archive);
        int[] columns = addMetrics(archive.definitions().metrics(), names);
        List<Role> roles = rolesOf(archive.definitions());
        int metricCount = names.getMetricsCount();
        Departures departures = new Departures();
        Batches.run(
                "matching messages",
                pes,
                progress,
                pe -> {
                    Departures own = new Departures();
                    readToDamage(
                            archive, pe, own.listener(pe, archive.definitions().rankOf(locations.get(pe))), progress);
                    return own;
                },
                (pe, own) -> departures.addAll(own));
        List<Timeline> timelines = new ArrayList<>();
        Handovers handovers = new Handovers();
        Repairs repairs = new Repairs(warnings);
        Set<String> unread = new TreeSet<>();
        Map<Integer, List<CallStack.PhaseEnd>> phasesOfProcess = new HashMap<>();
        // Workers come last, as they need their process's phases.
        for (boolean workers : List.of(false, true)) {
            Batches.run(
                    "reading events",
                    pes.stream().filter(pe -> roles.get(pe).worker == workers).toList(),
                    progress,
                    pe -> readPe(
                            archive,
                            pe,
                            roles.get(pe),
                            workers
                                    ? phasesOfProcess.getOrDefault(
                                            locations.get(pe).process(), List.of())
                                    : List.of(),
                            departures,
                            columns,
                            metricCount,
                            spool,
                            progress),
                    (pe, read) -> {
                        if (!workers) {
                            phasesOfProcess.putIfAbsent(locations.get(pe).process(), read.stack.phaseEnds);
                        }
                        repairs.add(read.stack.warnings.toList());
                        unread.addAll(read.stack.unread);
                        for (int i = 0; i < read.stack.handovers.size(); i += 2) {
                            handovers.add(
                                    pe, read.stack.handovers.getLong(i), (int) read.stack.handovers.getLong(i + 1));
                        }
                        if (read.timeline.hasEvents()) {
                            timelines.add(read.timeline);
                        }
                    });
        }
        timelines.sort(Comparator.comparingInt(Timeline::pe));
        repairs.finish();
        if (timelines.isEmpty()) {
            throw Problem.badInput(
                    "NO_EVENTS",
                    warnings.toList().stream()
                            .findFirst()
                            .orElse(archive.name() + ": no location has an event. Record the run again."));
        }
        if (!unread.isEmpty()) {
            warnings.add(archive.name() + ": the records of these are left out, but not the regions around them: "
                    + String.join("; ", unread) + ".");
        }
        return new Run(
                StoredTrace.newBuilder()
                        .setDefinitions(names)
                        .setDeclaredPeCount(pes.size())
                        .addAllStays(handovers.criticalPath(timelines))
                        .build(),
                timelines);
    }

    private static Read readPe(
            Archive archive,
            int pe,
            Role role,
            List<CallStack.PhaseEnd> inherited,
            Departures departures,
            int[] columns,
            int metricCount,
            Spool spool,
            Progress progress) {
        Location location = archive.definitions().locations().get(pe);
        String place = archive.name() + ", location " + Long.toUnsignedString(location.id());
        LineWarnings faults = new LineWarnings(place + ", nanosecond ");
        Accounting clock = new Accounting(metricCount, faults);
        FullLog log = clock.register(new FullLog(pe, clock, spool));

        CallStack stack = new CallStack(
                archive.definitions().rankOf(location), role.worker, inherited, clock, departures, columns);
        readToDamage(archive, pe, stack, progress);
        stack.finish();
        stack.warnings.addAll(faults.toList());
        if (stack.unmatched > 0) {
            stack.warnings.add(place + ": some messages arrive that no rank sends, and are left out.");
        }
        return new Read(
                log.timeline(PeProfile.newBuilder()
                        .setTotals(PeTotals.newBuilder().setLabel(role.label))
                        .build()),
                stack);
    }

    private static List<Role> rolesOf(GlobalDefinitions definitions) {
        Int2IntOpenHashMap threads = new Int2IntOpenHashMap();
        List<Role> roles = new ArrayList<>();
        for (Location location : definitions.locations()) {
            boolean worker = threads.addTo(location.process(), 1) > 0 && location.rank() < 0;
            int rank = definitions.rankOf(location);
            roles.add(new Role(
                    worker
                            ? roles.size() + " (thread " + (threads.get(location.process()) - 1)
                                    + (rank < 0 ? " of process " + location.process() : " of " + rank) + ")"
                            : "",
                    worker));
        }
        return roles;
    }

    private static void readToDamage(Archive archive, int pe, Listener listener, Progress progress) {
        try {
            archive.read(archive.definitions().locations().get(pe), listener, progress);
        } catch (Problem problem) {
            if (problem.kind() != Problem.Kind.BAD_INPUT) {
                throw problem;
            }
            listener.doubt(problem.message() + " The rest of that location is lost.");
        }
    }

    private static Definitions.Builder namesOf(Archive archive) {
        Definitions.Builder names = Definitions.newBuilder().putAttributes(Glossary.CALL_STACKS, archive.creator());
        names.addPhasesBuilder().setId(CallStack.BETWEEN_PHASES).setName("Between phases");
        for (Region region : archive.definitions().regions()) {
            names.addEntriesBuilder()
                    .setId(region.number())
                    .setName(region.name())
                    .setCommunication(region.mpi());
            names.addRegionsBuilder().setId(region.number()).setName(region.name());
            if (region.mpi()) {
                names.addWaitsBuilder()
                        .setId(region.number() + 1)
                        .setKind(WaitKind.WAIT_KIND_PEER)
                        .setName(region.name());
            }
            if (region.phase()) {
                names.addPhasesBuilder().setId(CallStack.phaseOf(region)).setName(region.name());
                names.addPhasesBuilder().setId(CallStack.phaseOf(region) + 1).setName("Between phases");
            }
        }
        return names;
    }

    /** Returns each one's place among the metrics of timers, or -1 where it becomes a counter. */
    private static int[] addMetrics(List<GlobalDefinitions.Metric> metrics, Definitions.Builder names) {
        int[] columns = new int[metrics.size()];
        for (int i = 0; i < columns.length; i++) {
            String name = metrics.get(i).name();
            if (metrics.get(i).accumulated() && !name.equals(Run.TIME.getName())) {
                if (!names.getMetricsList().contains(name)) {
                    names.addMetrics(name);
                }
                columns[i] = names.getMetricsList().indexOf(name);
            } else {
                columns[i] = -1;
                names.addCountersBuilder().setId(i).setName(name);
            }
        }
        return columns;
    }
}
