package dev.orrery.tracing.module;

import dev.orrery.kit.transfer.Spool;
import dev.orrery.model.file.LineWarnings;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.proto.tracing.v1.Definitions;
import dev.orrery.proto.tracing.v1.Findings;
import dev.orrery.proto.tracing.v1.PeProfile;
import dev.orrery.proto.tracing.v1.RecordOptions;
import dev.orrery.proto.tracing.v1.StoredTrace;
import dev.orrery.proto.tracing.v1.Twins;
import dev.orrery.tracing.event.Accounting;
import dev.orrery.tracing.event.Event;
import dev.orrery.tracing.event.Glossary;
import dev.orrery.tracing.event.Kind;
import dev.orrery.tracing.event.Repairs;
import dev.orrery.tracing.log.FullLog;
import dev.orrery.tracing.log.Run;
import dev.orrery.tracing.log.Timeline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A trace that is still arriving, event by event, and the modules that listen to it. One thread only. */
public final class Recording {
    private static final List<String> MODULES = List.of("log", "summary", "profile", "communication");

    /** So many events may wait in memory, over all PEs, before every log writes out its block. */
    private static final int MOST_HELD = 2_000_000;

    private final List<String> modules;
    private final TimerRules rules;
    private final Spool spool;
    private final Glossary glossary = new Glossary();
    private final StoredTrace.Builder head = StoredTrace.newBuilder();
    private final SortedMap<Integer, Pe> pes = new TreeMap<>();
    private final Warnings warnings = new Warnings();
    private int metricCount;
    private long described;
    private int held;

    public Recording(RecordOptions options, Spool spool) {
        this.spool = spool;
        modules = options.getModulesCount() == 0
                ? List.of("log")
                : options.getModulesList().stream()
                        .map(name -> Names.choose("module", name, MODULES, each -> each))
                        .toList();
        rules = TimerRules.of(options.getTimers());
        Limit.RANKS.check(options.getPeCount(), "The recording");
        head.setDeclaredPeCount(options.getPeCount());
    }

    public Warnings warnings() {
        return warnings;
    }

    public void define(Definitions more, List<Twins> twins, Findings findings) {
        if (more.getMetricsCount() > 0 && !pes.isEmpty()) {
            throw Problem.badInput(
                    "LATE_METRICS", "Metrics were defined after the first event. Define them before it.");
        }
        described += (long) more.getSerializedSize() + findings.getSerializedSize();
        for (Twins each : twins) {
            each.getTwinPesList().forEach(Recording::checkPe);
            described += each.getSerializedSize();
        }
        Limit.CONFIG_BYTES.check(described, "The recording, without its events,");
        metricCount += more.getMetricsCount();
        glossary.add(more);
        head.addAllTwins(twins).mergeFindings(findings);
    }

    /** Takes a PE's next events. The filler returns why it could not fill the event, or null. */
    public <T> void accept(int number, List<T> events, BiFunction<T, Event, @Nullable String> filler)
            throws IOException {
        checkPe(number);
        Pe pe = pes.computeIfAbsent(number, Pe::new);
        Event event = new Event();
        for (T each : events) {
            event.line = ++pe.received;
            String fault = filler.apply(each, event);
            if (fault == null && event.metricCount != 0 && event.metricCount != metricCount) {
                pe.repairs.add(event.line, "the metric values do not match the metrics defined, and are ignored");
                event.metricCount = 0;
            }
            if (fault == null) {
                if (event.kind == Kind.END_PHASE
                        && event.id != pe.clock.phase()
                        && rules.phases()
                        && modules.contains("profile")) {
                    pe.repairs.add(
                            event.line,
                            "the profile module names a phase by its place in the run, but this one has another number");
                }
                pe.clock.accept(event);
            } else {
                pe.repairs.add(event.line, fault + ", so the event is skipped");
            }
        }
        held += events.size();
        if (held > MOST_HELD) {
            held = 0;
            pes.values().forEach(each -> each.log.ifPresent(FullLog::flush));
        }
        Limit.UPLOAD_BYTES.check(spool.size(), "The recording");
    }

    public boolean isEmpty() {
        return pes.isEmpty();
    }

    public Run finish() {
        List<Timeline> timelines = new ArrayList<>();
        Repairs repairs = new Repairs(warnings);
        pes.forEach((number, pe) -> {
            pe.clock.finish();
            repairs.add(pe.repairs.toList());
            PeProfile.Builder tables = PeProfile.newBuilder();
            pe.tabulating.forEach(module -> module.fill(tables));
            timelines.add(pe.log
                    .map(log -> log.timeline(tables.build()))
                    .orElseGet(() -> Timeline.of(number, tables.build())));
        });
        repairs.finish();
        return new Run(head.setDefinitions(glossary.definitions()).build(), timelines);
    }

    private static void checkPe(int number) {
        if (number < 0) {
            throw Problem.badInput("BAD_PE", "PE " + number + " is negative. Number PEs from 0.");
        }
        Limit.RANKS.check(number + 1L, "PE " + number);
    }

    private final class Pe {
        final LineWarnings repairs;
        final Accounting clock;
        final Optional<FullLog> log;
        final List<TableModule> tabulating = new ArrayList<>();
        long received;

        Pe(int number) {
            repairs = new LineWarnings("PE " + number + ", event ");
            clock = new Accounting(metricCount, repairs);
            log = modules.contains("log")
                    ? Optional.of(clock.register(new FullLog(number, clock, spool)))
                    : Optional.empty();
            if (log.isEmpty() || modules.contains("summary")) {
                tabulating.add(new Totals(clock, glossary));
            }
            if (modules.contains("summary")) {
                tabulating.add(Summary.standard(clock, glossary));
            }
            if (modules.contains("profile")) {
                tabulating.add(new TauProfile(clock, glossary, rules, place -> place));
            }
            if (modules.contains("communication")) {
                tabulating.add(new CommunicationMatrix(clock, number));
            }
            tabulating.forEach(clock::register);
        }
    }
}
