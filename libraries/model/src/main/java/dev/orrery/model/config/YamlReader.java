package dev.orrery.model.config;

import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingEndEvent;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.events.SequenceEndEvent;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/**
 * Reads YAML, and so JSON, from the parser's events. Values stay text until their reader says what they are, so
 * {@code no} and {@code 010} are never misread; a repeated key is an error; and aliases count at their full size.
 */
final class YamlReader {
    private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

    /** Text from a web page has no-break spaces, which YAML would take for part of a key or a value. */
    private static final Pattern PASTED_SPACE = Pattern.compile("(?m)(?:^|(?<=[:,-]))(?= *+\u00a0)[ \u00a0]++");

    private record Anchored(Node node, long size, int depth) {}

    private final IntFunction<String> placeOfLine;
    private final Iterator<Event> events;
    private final Map<String, Anchored> anchors = new HashMap<>();
    private long size;
    private int deepest;
    private int lastLine;
    private String lastPlace = "";

    private YamlReader(String text, IntFunction<String> placeOfLine) {
        this.placeOfLine = placeOfLine;
        LoadSettings settings = LoadSettings.builder()
                .setCodePointLimit(Integer.MAX_VALUE)
                .setBufferSize(text.length() + 1)
                .build();
        // JSON may be indented with tabs, which YAML forbids; in JSON a raw tab is never inside a string.
        String spaced = text.stripLeading().startsWith("{") ? text.replace('\t', ' ') : text;
        spaced = PASTED_SPACE.matcher(spaced).replaceAll(run -> run.group().replace('\u00a0', ' '));
        events = new Parse(settings).parseString(spaced).iterator();
    }

    static Node read(String text, IntFunction<String> placeOfLine) {
        try {
            return new YamlReader(text, placeOfLine).document();
        } catch (MarkedYamlEngineException e) {
            int line = e.getProblemMark().map(mark -> mark.getLine() + 1).orElse(1);
            boolean slashes =
                    text.lines().limit(line).anyMatch(each -> each.strip().startsWith("//"));
            throw syntax(
                    placeOfLine.apply(line),
                    "not valid YAML or JSON: " + e.getProblem() + (slashes ? ". Start a comment with #, not //" : ""));
        } catch (YamlEngineException | IllegalArgumentException e) {
            throw syntax(placeOfLine.apply(1), "not YAML or JSON text: " + e.getMessage());
        }
    }

    /** Whether this text, without quotes, stands for no value. */
    static boolean meansNull(String plain) {
        return NULLS.contains(plain);
    }

    private Node document() {
        Node found = new Node.Scalar(placeOfLine.apply(1), null);
        while (events.hasNext()) {
            Event event = events.next();
            if (event instanceof DocumentStartEvent) {
                Node next = node(events.next(), 1);
                if (Node.isNull(found)) {
                    found = next;
                } else if (!Node.isNull(next)) {
                    throw syntax(place(event), "a second document starts here. Keep one in each file");
                }
            }
        }
        return found;
    }

    private Node node(Event event, int depth) {
        String place = place(event);
        if (event instanceof AliasEvent alias) {
            Anchored anchored = anchors.get(alias.getAlias().getValue());
            if (anchored == null) {
                throw syntax(place, "*" + alias.getAlias().getValue() + " names no finished anchor");
            }
            grow(anchored.size(), depth + anchored.depth(), place);
            return anchored.node();
        }
        long before = size;
        int deepestOutside = deepest;
        deepest = depth;
        grow(1, depth, place);
        Node node;
        if (event instanceof ScalarEvent scalar) {
            boolean none = scalar.isPlain() && meansNull(scalar.getValue());
            node = new Node.Scalar(place, none ? null : scalar.getValue());
        } else {
            node = event instanceof MappingStartEvent ? mapping(place, depth) : items(place, depth);
        }
        Anchored anchored = new Anchored(node, size - before, deepest - depth);
        ((NodeEvent) event).getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), anchored));
        deepest = Math.max(deepest, deepestOutside);
        return node;
    }

    private Node items(String place, int depth) {
        List<Node> items = new ArrayList<>();
        for (Event event = events.next(); !(event instanceof SequenceEndEvent); event = events.next()) {
            items.add(node(event, depth + 1));
        }
        return new Node.Items(place, items);
    }

    private Node mapping(String place, int depth) {
        Map<String, Node> entries = new LinkedHashMap<>();
        List<Node> merged = new ArrayList<>();
        for (Event event = events.next(); !(event instanceof MappingEndEvent); event = events.next()) {
            if (!(event instanceof ScalarEvent key)) {
                throw syntax(place(event), "a key must be plain text");
            }
            Event start = events.next();
            Node value = node(start, depth + 1);
            if (start instanceof ScalarEvent scalar
                    && scalar.isPlain()
                    && scalar.getValue().isEmpty()) {
                value = new Node.Blank(place(event));
            }
            if (key.getValue().equals("<<")) {
                merged.addAll(value instanceof Node.Items list ? list.items() : List.of(value));
            } else if (entries.put(Config.canonical(key.getValue()), value) != null) {
                throw syntax(place(event), "the key \"" + key.getValue() + "\" is given twice. Keep one");
            }
        }
        for (Node source : merged) {
            if (!(source instanceof Node.Mapping defaults)) {
                throw syntax(source.place(), "<< takes a mapping or a list of them");
            }
            defaults.entries().forEach(entries::putIfAbsent);
        }
        return new Node.Mapping(place, entries);
    }

    private void grow(long nodes, int depth, String place) {
        size += nodes;
        deepest = Math.max(deepest, depth);
        Limit.NESTING.check(depth, place);
        Limit.CONFIG_BYTES.check(size, place + ", with its aliases written out,");
    }

    private String place(Event event) {
        int line = event.getStartMark().map(mark -> mark.getLine() + 1).orElse(1);
        // The values of a line share one text, as a long list would otherwise be mostly places.
        if (line != lastLine) {
            lastLine = line;
            lastPlace = placeOfLine.apply(line);
        }
        return lastPlace;
    }

    private static Problem syntax(String place, String what) {
        return Problem.badInput("BAD_SYNTAX", place + ": " + what + ".");
    }
}
