package dev.orrery.tracing.format.tau;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.file.LineWarnings;
import dev.orrery.proto.tracing.v1.Timer;
import dev.orrery.proto.tracing.v1.UserEvent;
import dev.orrery.tracing.module.Samples;
import dev.orrery.tracing.module.TimerNames;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One thread's TAU profile in one metric. Names have their blanks collapsed, and lines that then coincide are added. */
record ProfileFile(
        String metric, Map<String, Timer> timers, List<UserEvent> userEvents, Map<String, String> attributes) {
    static final String METRIC_NAME = "Metric Name";

    private static final Pattern HEAD =
            Pattern.compile("(\\d{1,9})\\s+templated_functions(?:_MULTI_(.*)|(_hw_counters))?");
    private static final Pattern ATTRIBUTE = Pattern.compile("<name>([^<]*)</name>\\s*<value>([^<]*)</value>");
    private static final Pattern GROUPS = Pattern.compile("\\sGROUP=\"([^\"]*)\"$");
    private static final Pattern BLANKS = Pattern.compile("\\s+");
    private static final Pattern SECTION = Pattern.compile("\\d+\\s+(aggregates|userevents)");
    private static final Pattern GROUP_SEPARATOR = Pattern.compile(" *\\| *");

    static Optional<ProfileFile> read(InputFile file, LineWarnings faults) {
        List<String> lines = new ArrayList<>();
        try (BufferedReader in = file.reader()) {
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                lines.add(line.strip());
            }
        } catch (IOException e) {
            faults.add(lines.size() + 1L, "the file is cut short or damaged here, and the rest is lost");
        }
        int first = 0;
        while (first < lines.size() && lines.get(first).isEmpty()) {
            first++;
        }
        Matcher head = HEAD.matcher(first < lines.size() ? lines.get(first) : "");
        if (!head.matches()) {
            faults.add(first + 1L, "a TAU profile starts with \"N templated_functions\", so the file is skipped");
            return Optional.empty();
        }
        Map<String, Timer> timers = new LinkedHashMap<>();
        Map<String, UserEvent> events = new LinkedHashMap<>();
        Map<String, String> attributes = new LinkedHashMap<>();
        int timerLines = 0;
        boolean pastTimers = false;
        for (int i = first + 1; i < lines.size(); i++) {
            String line = lines.get(i);
            try {
                if (line.startsWith("#")) {
                    for (Matcher each = ATTRIBUTE.matcher(line); each.find(); ) {
                        attributes.put(unescape(each.group(1)), unescape(each.group(2)));
                    }
                } else if (!line.startsWith("\"") && SECTION.matcher(line).matches()) {
                    pastTimers = true;
                } else if (!line.isEmpty() && pastTimers) {
                    UserEvent event = userEvent(line);
                    events.merge(event.getName(), event, Samples::sum);
                } else if (!line.isEmpty()) {
                    timerLines++;
                    Timer timer = timer(line, faults, i + 1);
                    timers.merge(timer.getName(), timer, TimerNames::add);
                }
            } catch (IllegalArgumentException e) {
                faults.add(i + 1L, "the line is not a quoted name and five numbers, and is skipped");
            }
        }
        if (timerLines != Integer.parseInt(head.group(1)) || !pastTimers) {
            faults.add(
                    lines.size(),
                    "the file has " + timerLines + " of its " + head.group(1) + " timers"
                            + (pastTimers ? "" : ", and is cut short"));
        }
        String named = attributes.remove(METRIC_NAME);
        String metric = named != null
                ? named
                : head.group(2) != null ? head.group(2) : head.group(3) != null ? "HW_COUNTERS" : "TIME";
        return Optional.of(new ProfileFile(metric, timers, List.copyOf(events.values()), attributes));
    }

    private static Timer timer(String line, LineWarnings faults, int number) {
        Matcher groups = GROUPS.matcher(line);
        boolean grouped = groups.find();
        String rest = grouped ? line.substring(0, groups.start()) : line;
        double[] values = numbers(rest);
        for (int i = 0; i < 4; i++) {
            if (values[i] < 0) {
                faults.add(number, "a negative value is read as 0");
                values[i] = 0;
            }
        }
        return Timer.newBuilder()
                .setName(name(rest))
                .setGroups(
                        grouped
                                ? GROUP_SEPARATOR
                                        .matcher(groups.group(1).strip())
                                        .replaceAll("|")
                                : "")
                .setCallCount(values[0])
                .setChildCallCount(values[1])
                .addExclusive(values[2])
                .addInclusive(values[3])
                .build();
    }

    private static UserEvent userEvent(String line) {
        double[] values = numbers(line);
        return UserEvent.newBuilder()
                .setName(name(line))
                .setCount(values[0])
                .setMost(values[1])
                .setLeast(values[2])
                .setMean(values[3])
                .setSumOfSquares(values[4])
                .setDeviation(Samples.deviation(values[0], values[3], values[4]))
                .build();
    }

    /** Nothing in a name is escaped, so it ends at the last quote. */
    private static String name(String line) {
        return collapsed(line.substring(1, line.lastIndexOf('"')));
    }

    static String collapsed(String name) {
        return BLANKS.matcher(name).replaceAll(" ").strip();
    }

    private static double[] numbers(String line) {
        int quote = line.lastIndexOf('"');
        double[] values = BLANKS.splitAsStream(line.substring(quote + 1).strip())
                .mapToDouble(Double::parseDouble)
                .toArray();
        if (quote < 1
                || line.charAt(0) != '"'
                || values.length < 5
                || !Arrays.stream(values)
                        .allMatch(value -> value == 0 || Math.abs(Math.log10(Math.abs(value))) < 100)) {
            throw new IllegalArgumentException();
        }
        return values;
    }

    private static String unescape(String xml) {
        return xml.replace("&lt;", "<")
                .replace("&gt;", ">")
                .replace("&quot;", "\"")
                .replace("&apos;", "'")
                .replace("&#xa;", "\n")
                .replace("&amp;", "&");
    }
}
