package dev.orrery.formats.projections;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.file.LineWarnings;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A Projections symbol table: a {@code .sts} or {@code .sum.sts} file.
 *
 * @param version selects the layout of the logs; 0 if the file gives none, as a summary's does not
 * @param attributes the facts about the run, such as {@code MACHINE}, by keyword
 */
public record Symbols(
        double version,
        int peCount,
        long peCountLine,
        SortedMap<Integer, Chare> chares,
        SortedMap<Integer, Entry> entries,
        SortedMap<Integer, String> messageSizes,
        SortedMap<Integer, String> userEvents,
        SortedMap<Integer, String> statistics,
        List<String> counters,
        SortedMap<String, String> attributes) {

    /** The keywords of the attributes. */
    public static final List<String> ATTRIBUTES =
            List.of("MACHINE", "SMPMODE", "USERNAME", "HOSTNAME", "COMMANDLINE", "TIMESTAMP", "CHARMVERSION");

    private static final Pattern SMP_MODE = Pattern.compile("([1-9]\\d{0,8})\\s+([1-9]\\d{0,8})");
    private static final Pattern CHARE = Pattern.compile("(\\d+)\\s+(.*?)(?:\\s(-?\\d+))?");
    private static final Pattern ENTRY = Pattern.compile("\\S+\\s+(\\d+)\\s(.*)\\s(-?\\d+)\\s+(-?\\d+)");

    /** A class of objects. An array has 1 to 6 dimensions, and anything else -1. */
    public record Chare(String name, int dimensions) {}

    public record Entry(String name, int chare, int messageType) {}

    public static Symbols read(InputFile file, Warnings warnings) {
        Parser parser = new Parser();
        LineWarnings faults = new LineWarnings(file.name() + ":");
        try (BufferedReader in = file.reader()) {
            long number = 0;
            String line;
            while ((line = in.readLine()) != null && !line.strip().equals("END")) {
                number++;
                try {
                    parser.take(line.strip(), number);
                } catch (IllegalArgumentException e) {
                    faults.add(number, "the line is not in the form that its keyword needs, and is skipped");
                }
            }
            if (line == null) {
                faults.add(number, "the file stops before END, so names may be missing");
            }
        } catch (IOException e) {
            throw file.unreadable(e);
        }
        if (parser.peCount <= 0) {
            throw Problem.badInput(
                    "BAD_SYMBOLS",
                    file.name() + ": no PROCESSORS line gives a count. Is this a Projections .sts file?");
        }
        Limit.RANKS.check(parser.peCount, file.name());
        if (parser.version > 11) {
            warnings.add(file.name() + ": version " + parser.version + " is newer than 11.0, and is read as that.");
        }
        warnings.addAll(faults.toList());
        return parser.symbols();
    }

    /** The PEs below this do the program's work. In SMP mode the rest are communication threads. */
    public static long workerCount(Map<String, String> attributes) {
        Matcher mode = SMP_MODE.matcher(attributes.getOrDefault("SMPMODE", ""));
        return mode.matches() ? Long.parseLong(mode.group(1)) * Long.parseLong(mode.group(2)) : Long.MAX_VALUE;
    }

    /** How many numbers give the object's index where this entry begins. */
    public int indexLength(int entryId) {
        if (version < 9) {
            return version < 4 ? 0 : version < 7 ? 3 : 4;
        }
        Entry entry = entries.get(entryId);
        Chare chare = entry == null ? null : chares.get(entry.chare());
        return chare == null || chare.dimensions() < 1 ? 4 : chare.dimensions();
    }

    private static final class Parser {
        private final SortedMap<Integer, Chare> chares = new TreeMap<>();
        private final SortedMap<Integer, Entry> entries = new TreeMap<>();
        private final SortedMap<Integer, String> messages = new TreeMap<>();
        private final SortedMap<Integer, String> events = new TreeMap<>();
        private final SortedMap<Integer, String> statistics = new TreeMap<>();
        private final SortedMap<Integer, String> counters = new TreeMap<>();
        private final SortedMap<String, String> attributes = new TreeMap<>();
        private double version;
        private int peCount;
        private long peCountLine;

        Symbols symbols() {
            return new Symbols(
                    version,
                    peCount,
                    peCountLine,
                    chares,
                    entries,
                    messages,
                    events,
                    statistics,
                    List.copyOf(counters.values()),
                    attributes);
        }

        void take(String line, long number) {
            String[] words = line.split("\\s+", 2);
            String keyword = words[0].toUpperCase(Locale.ROOT);
            String rest = words.length > 1 ? words[1] : "";
            switch (keyword) {
                case "VERSION" -> version = Double.parseDouble(rest);
                case "PROCESSORS" -> {
                    peCount = Integer.parseInt(rest);
                    peCountLine = number;
                }
                case "CHARE" -> chare(match(CHARE, rest));
                case "ENTRY" -> {
                    Matcher entry = match(ENTRY, rest);
                    entries.put(
                            number(entry, 1), new Entry(unquote(entry.group(2)), number(entry, 3), number(entry, 4)));
                }
                case "MESSAGE" -> name(messages, rest);
                case "EVENT" -> name(events, rest);
                case "STAT" -> name(statistics, rest);
                case "PAPI_EVENT" -> name(counters, rest);
                default -> {
                    if (ATTRIBUTES.contains(keyword)) {
                        attributes.put(keyword, unquote(rest));
                    }
                }
            }
        }

        private void chare(Matcher chare) {
            boolean numbered = chare.group(3) != null;
            // Before 9.0, a number at the end is a part of the name.
            boolean hasDimensions = numbered && (version == 0 || version >= 9);
            String name = chare.group(2) + (numbered && !hasDimensions ? " " + chare.group(3) : "");
            chares.put(number(chare, 1), new Chare(unquote(name), hasDimensions ? number(chare, 3) : -1));
        }

        private static void name(Map<Integer, String> names, String rest) {
            String[] words = rest.split("\\s+", 2);
            names.put(Integer.parseInt(words[0]), words.length > 1 ? words[1] : "");
        }

        private static Matcher match(Pattern pattern, String text) {
            Matcher matcher = pattern.matcher(text);
            if (!matcher.matches()) {
                throw new IllegalArgumentException();
            }
            return matcher;
        }

        private static int number(Matcher matcher, int group) {
            return Integer.parseInt(matcher.group(group));
        }

        private static String unquote(String padded) {
            String text = padded.strip();
            boolean quoted = text.length() > 1 && text.startsWith("\"") && text.endsWith("\"");
            return quoted ? text.substring(1, text.length() - 1) : text;
        }
    }
}
