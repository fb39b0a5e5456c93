package dev.orrery.tracing.format.projections;

import dev.orrery.formats.projections.Symbols;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.tracing.v1.Definitions;
import dev.orrery.proto.tracing.v1.EntryMethod;
import dev.orrery.proto.tracing.v1.ObjectClass;
import dev.orrery.tracing.event.Event;
import dev.orrery.tracing.log.Run;
import dev.orrery.tracing.log.Timeline;
import java.io.IOException;
import java.io.Writer;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A run's names as Projections wants them: entries and classes numbered from 0, and every number in use named. */
final class SymbolTable {
    private final Run run;
    private final Definitions names;
    private final SortedMap<Integer, Integer> entryNumbers = new TreeMap<>();
    private final SortedMap<Integer, Integer> classNumbers = new TreeMap<>();
    private final Map<Integer, Integer> longestIndex = new HashMap<>();
    private final SortedMap<Integer, String> regions = new TreeMap<>();
    private final SortedMap<Integer, String> counters = new TreeMap<>();
    private boolean finerThanMicros;

    SymbolTable(Run run, Progress progress) {
        this.run = run;
        names = run.glossary().definitions();
        names.getEntriesList().forEach(entry -> entryNumbers.put(entry.getId(), 0));
        names.getClassesList().forEach(each -> classNumbers.put(each.getId(), 0));
        names.getRegionsList().forEach(each -> regions.put(each.getId(), each.getName()));
        names.getCountersList().forEach(each -> counters.put(each.getId(), each.getName()));
        for (Timeline timeline : run.timelines()) {
            timeline.forEach(progress, this::note);
            timeline.tables().getSummary().getEntriesList().forEach(entry -> entryNumbers.put(entry.getEntry(), 0));
            timeline.tables().getSummary().getEntryBinsList().forEach(entry -> entryNumbers.put(entry.getEntry(), 0));
        }
        entryNumbers.keySet().forEach(id -> classNumbers.put(classOf(id), 0));
        for (SortedMap<Integer, Integer> numbers : List.of(entryNumbers, classNumbers)) {
            int next = 0;
            for (Map.Entry<Integer, Integer> each : numbers.entrySet()) {
                each.setValue(next++);
            }
        }
    }

    /** Users' text on one line. */
    static String oneLine(String text) {
        return text.replaceAll("[\\r\\n\\u0085\\u2028\\u2029]", " ");
    }

    /** Projections splits a line at blanks, and ends a name at the first word that ends in a quote. */
    private static String quoted(String name) {
        String line = oneLine(name).strip();
        return "\"" + (line.matches(".*\"\\s.*") ? line.replace('"', '\'') : line) + "\"";
    }

    /** Projections reads an entry's name on until its parenthesis closes. */
    private static String closed(String name) {
        return name.contains("(") && !name.contains(")") ? name + ")" : name;
    }

    boolean finerThanMicros() {
        return finerThanMicros;
    }

    int entryCount() {
        return entryNumbers.size();
    }

    int numberOf(int entry) {
        return entryNumbers.getOrDefault(entry, entry);
    }

    int indexLength(int entry) {
        int dimensions = dimensions(classOf(entry));
        return dimensions < 1 ? 4 : dimensions;
    }

    void write(Writer out, boolean forLogs) throws IOException {
        Map<String, String> facts = names.getAttributesMap();
        List<String> lines = new ArrayList<>();
        if (forLogs) {
            int phases = run.timelines().stream()
                    .mapToInt(Timeline::phaseCount)
                    .max()
                    .orElse(1);
            lines.addAll(List.of("PROJECTIONS_ID ", "VERSION 11.0", "TOTAL_PHASES " + phases));
            if (names.getMetricsCount() > 0) {
                lines.add("TOTAL_PAPI_EVENTS " + names.getMetricsCount());
                for (int i = 0; i < names.getMetricsCount(); i++) {
                    lines.add("PAPI_EVENT " + i + " " + names.getMetrics(i).replaceAll("\\s", "_"));
                }
            }
        }
        lines.add("MACHINE " + quoted(facts.getOrDefault("MACHINE", "unknown")));
        lines.add("PROCESSORS " + run.declaredPeCount());
        for (String key : Symbols.ATTRIBUTES) {
            String value = facts.getOrDefault(key, "");
            if (!key.equals("MACHINE") && !value.isBlank() && (!key.equals("TIMESTAMP") || isInstant(value))) {
                lines.add(key + " " + (key.matches("USERNAME|HOSTNAME|COMMANDLINE") ? "\"" + value + "\"" : value));
            }
        }
        Map<Integer, String> sizes = new HashMap<>();
        names.getMessageTypesList().forEach(each -> sizes.put(each.getId(), each.getName()));
        int types = Math.max(1, sizes.size());
        lines.addAll(List.of(
                "TOTAL_CHARES " + classNumbers.size(),
                "TOTAL_EPS " + entryNumbers.size(),
                "TOTAL_MSGS " + types,
                "TOTAL_PSEUDOS 0",
                "TOTAL_EVENTS " + regions.size()));
        classNumbers.forEach((id, number) -> lines.add("CHARE " + number + " "
                + quoted(
                        run.glossary().objectClass(id).map(ObjectClass::getName).orElse("")) + " " + dimensions(id)));
        entryNumbers.forEach((id, number) -> lines.add("ENTRY CHARE " + number + " "
                + quoted(closed(run.glossary().entry(id).getName())) + " " + classNumbers.get(classOf(id)) + " "
                + run.glossary().entry(id).getMessageType()));
        for (int id = 0; id < types; id++) {
            String size = sizes.getOrDefault(id, "0");
            lines.add("MESSAGE " + id + " " + (size.matches("\\d+") ? size : "0"));
        }
        lines.add("TOTAL_STATS " + counters.size());
        regions.forEach((id, name) -> lines.add("EVENT " + id + " " + name));
        counters.forEach((id, name) -> lines.add("STAT " + id + " " + name));
        lines.add("END");
        for (String line : lines) {
            out.append(oneLine(line)).append('\n');
        }
    }

    private void note(Event event) {
        finerThanMicros |= event.time % Event.MICROSECOND != 0;
        switch (event.kind) {
            case BEGIN_EXECUTE -> {
                entryNumbers.putIfAbsent(event.id, 0);
                longestIndex.merge(classOf(event.id), event.indexCount, Math::max);
            }
            case CREATION, BROADCAST, MULTICAST -> entryNumbers.putIfAbsent(event.id, 0);
            case BEGIN_REGION, END_REGION, SPAN, USER_EVENT ->
                regions.computeIfAbsent(event.id, run.glossary()::regionName);
            case COUNTER ->
                counters.computeIfAbsent(event.id, id -> run.glossary().nameOf(event));
            default -> {}
        }
    }

    /** Entries without a class share one that has no name, and comes last. */
    private int classOf(int entry) {
        EntryMethod method = run.glossary().entry(entry);
        return method.hasClassId() ? method.getClassId() : Integer.MAX_VALUE;
    }

    private int dimensions(int classId) {
        int declared = run.glossary()
                .objectClass(classId)
                .map(ObjectClass::getDimensionCount)
                .orElse(0);
        int seen = longestIndex.getOrDefault(classId, 0);
        return declared != 0 ? Math.min(declared, 6) : seen > 0 ? Math.min(seen, 6) : -1;
    }

    private static boolean isInstant(String text) {
        try {
            return Instant.parse(text) != null;
        } catch (DateTimeParseException e) {
            return false;
        }
    }
}
