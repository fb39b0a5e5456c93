package dev.orrery.graph.charm;

import dev.orrery.formats.projections.LogReader;
import dev.orrery.formats.projections.RunFiles;
import dev.orrery.formats.projections.Symbols;
import dev.orrery.graph.charm.Deliveries.Delivery;
import dev.orrery.graph.charm.PeLog.Mark;
import dev.orrery.graph.format.Draft;
import dev.orrery.graph.format.Importer;
import dev.orrery.graph.format.RankPrograms;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.file.LineWarnings;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Quantities;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A Charm++ run, from its Projections logs. Each PE repeats its executions in their recorded order, and where it
 * waited for a message it waits for that message again. Communication threads are a part of the network, not ranks.
 */
public final class CharmImporter implements Importer {
    @Override
    public String name() {
        return "Projections logs";
    }

    @Override
    public boolean recognises(InputFile file) {
        return RunFiles.recognises(List.of(file));
    }

    @Override
    public Workload read(List<InputFile> files, Config settings, Progress progress) {
        double speed = settings.allowing("charm")
                .section("charm")
                .allowing("speed")
                .find("speed")
                .map(value -> value.positive(Quantities::ratio))
                .orElse(1.0);
        Warnings warnings = new Warnings();
        RunFiles run = RunFiles.of(files, warnings);
        InputFile table = run.logSymbols().orElseThrow(() -> noLogs(files.get(0)));
        Symbols symbols = Symbols.read(table, warnings);
        if (!(symbols.version() > 0)) {
            throw Problem.badInput(
                    "NO_VERSION",
                    table.name() + ": no VERSION line tells the layout of the logs. Add the run's own .sts file.");
        }
        SortedMap<Integer, PeLog> all = new TreeMap<>();
        run.logs().forEach((pe, file) -> {
            PeLog log = new PeLog();
            LineWarnings faults = new LineWarnings(file.name() + ":");
            LogReader.read(
                    file,
                    symbols,
                    faults,
                    log.andThen(record -> progress.report(
                            "reading logs", all.size(), run.logs().size())));
            warnings.addAll(faults.toList());
            if (!log.marks.isEmpty()) {
                all.put(pe, log);
            }
        });
        PeClocks.align(all, warnings, progress);
        int workers = (int) Math.min(Integer.MAX_VALUE, Symbols.workerCount(symbols.attributes()));
        SortedMap<Integer, PeLog> logs = all.headMap(workers);
        long origin = logs.values().stream()
                .mapToLong(log -> log.marks.get(0).time())
                .min()
                .orElseThrow(() -> noLogs(table));
        int count = Math.max(Math.min(workers, symbols.peCount()), logs.lastKey() + 1);
        if (logs.size() < count) {
            warnings.add("Only " + logs.size() + " of " + count
                    + " PEs have a log. The others do nothing, and their messages are left out.");
        }
        if (speed == 1) {
            warnings.add(
                    "Each PE keeps its recorded order of executions and their times, on any machine. For other processors, add --set charm.speed=2 or the like.");
        }
        Deliveries deliveries = new Deliveries(all, workers, symbols, warnings, progress);
        RankPrograms programs = new RankPrograms();
        logs.forEach((pe, log) -> {
            programs.add(new Chain(pe, log.marks, symbols, deliveries, speed).build(origin, progress), pe);
        });
        return programs.toWorkload(table.baseName(), count, warnings, Map.of());
    }

    private static Problem noLogs(InputFile file) {
        return Problem.badInput(
                "NO_EVENTS",
                file.name()
                        + ": the run has no logs, and summaries hold no messages. Link the program with -tracemode projections.");
    }

    private record Chain(int pe, List<Mark> marks, Symbols symbols, Deliveries deliveries, double speed) {
        Subroutine build(long origin, Progress progress) {
            BitSet waiting = new BitSet();
            Map<Integer, Delivery> arrivals = new HashMap<>();
            for (int i = 0; i < marks.size(); i++) {
                deliveries.receivedAt(pe, i).ifPresent(delivery -> {
                    waiting.set(delivery.waitFrom(), delivery.waitTo());
                    arrivals.put(delivery.waitTo(), delivery);
                });
            }
            Draft draft = new Draft("PE " + pe);
            int last = spend(draft, Draft.NONE, "late start", false, (double)
                    (marks.get(0).time() - origin));
            int doing = PeLog.OVERHEAD;
            int lastEntry = IntStream.range(0, marks.size())
                    .filter(i -> marks.get(i).entry() >= 0)
                    .max()
                    .orElse(0);
            for (int i = 0; i < marks.size(); i++) {
                progress.report("linking", i, marks.size());
                Delivery arrival = arrivals.get(i);
                if (arrival != null) {
                    last = draft.add(
                            Draft.receive(nameOf(arrival.entry()), arrival.source(), pe, arrival.tag(), (double)
                                    arrival.bytes()),
                            last);
                }
                for (Delivery sent : deliveries.sentAt(pe, i)) {
                    var unused = draft.add(
                            Draft.send(
                                            "message to " + nameOf(sent.entry()),
                                            pe,
                                            sent.destination(),
                                            sent.tag(),
                                            (double) sent.bytes())
                                    .seconds((double) sent.micros() / 1e6),
                            last);
                }
                doing = marks.get(i).sends() ? doing : marks.get(i).entry();
                // A PE that has run its last entry idles only until the others have, which is no work of its own.
                if (i + 1 < marks.size() && !waiting.get(i) && (doing != PeLog.IDLE || i < lastEntry)) {
                    last = spend(
                            draft,
                            last,
                            nameOf(doing),
                            doing != PeLog.IDLE,
                            (double) (marks.get(i + 1).time() - marks.get(i).time())
                                    / (doing == PeLog.IDLE ? 1 : speed));
                }
            }
            return draft.build(1);
        }

        private static int spend(Draft draft, int last, String name, boolean works, double micros) {
            return micros == 0
                    ? last
                    : draft.add(
                            Instruction.of(Opcode.DELAY, name)
                                    .seconds(micros / 1e6)
                                    .category(works ? "" : Workload.PAUSE),
                            last);
        }

        private String nameOf(int id) {
            Symbols.Entry entry = symbols.entries().get(id);
            if (entry == null) {
                return id == PeLog.IDLE
                        ? "idle with no known cause"
                        : id == PeLog.OVERHEAD ? "runtime overhead" : "entry " + id;
            }
            Symbols.Chare chare = symbols.chares().get(entry.chare());
            return ((chare == null ? "" : chare.name() + "::") + entry.name()).intern();
        }
    }
}
