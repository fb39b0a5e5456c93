package dev.orrery.release;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Output as a page shows it: whole lines, with {@code ...} wherever some are left out. */
record Excerpt(String text) {
    private static final String GAP = "...";
    /** How long Orrery itself took. */
    private static final Pattern ELAPSED = Pattern.compile("(^Simulated .* in|evaluations by \\S+ in) [\\d.]+ \\w+");

    private static final int DRIFT_LINES = 3;

    boolean isOf(String printed) {
        String pattern = lines(text).stream()
                .map(line -> line.equals(GAP) ? "(?s:.*\n)?" : Pattern.quote(masked(line) + "\n"))
                .collect(Collectors.joining());
        return lines(printed).stream()
                .map(line -> masked(line) + "\n")
                .collect(Collectors.joining())
                .matches(pattern);
    }

    /** The same passages of new output. Each is found by the words of its lines, as its figures may have moved. */
    String takenFrom(String printed) {
        List<String> output = lines(printed);
        List<List<String>> passages = passages();
        StringBuilder taken = new StringBuilder();
        int done = 0;
        for (int i = 0; i < passages.size() && done < output.size(); i++) {
            List<String> passage = passages.get(i);
            boolean last = i == passages.size() - 1;
            if (passage.isEmpty() && passages.size() > 1) {
                continue;
            }
            int start = i == 0 ? 0 : startOf(passage, output, done);
            int end = last ? output.size() : endOf(passage, output, start);
            if (start > done) {
                taken.append(GAP).append('\n');
            }
            output.subList(start, end).forEach(line -> taken.append(line).append('\n'));
            done = end;
        }
        return done < output.size() ? taken + GAP + "\n" : taken.toString();
    }

    private List<List<String>> passages() {
        List<List<String>> passages = new ArrayList<>(List.of(new ArrayList<>()));
        for (String line : lines(text)) {
            if (line.equals(GAP)) {
                passages.add(new ArrayList<>());
            } else {
                passages.get(passages.size() - 1).add(line);
            }
        }
        return passages;
    }

    private static int startOf(List<String> passage, List<String> output, int from) {
        // The first line is usually a heading, and so counts twice.
        return Collections.max(
                IntStream.range(from, output.size()).boxed().toList(),
                Comparator.comparingDouble(start -> likeness(passage.get(0), output.get(start))
                        + IntStream.range(0, Math.min(passage.size(), output.size() - start))
                                .mapToDouble(i -> likeness(passage.get(i), output.get(start + i)))
                                .sum()));
    }

    /** A passage keeps its length, unless its last line is now clearly a few lines away. */
    private static int endOf(List<String> passage, List<String> output, int start) {
        int same = Math.min(start + passage.size(), output.size());
        String last = passage.get(passage.size() - 1);
        return Collections.max(
                IntStream.rangeClosed(
                                Math.max(start + 1, same - DRIFT_LINES), Math.min(output.size(), same + DRIFT_LINES))
                        .boxed()
                        .toList(),
                Comparator.comparingDouble(end -> likeness(last, output.get(end - 1)) - 0.15 * Math.abs(end - same)));
    }

    /** The share of two lines' words that both have. */
    private static double likeness(String one, String other) {
        Set<String> both = words(one);
        both.retainAll(words(other));
        Set<String> either = words(one);
        either.addAll(words(other));
        return (double) both.size() / either.size();
    }

    private static Set<String> words(String line) {
        return new HashSet<>(List.of(line.strip().replaceAll("\\d[\\d,.]*", "0").split("\\s+", -1)));
    }

    private static String masked(String line) {
        return ELAPSED.matcher(line).replaceAll("$1 TIME");
    }

    private static List<String> lines(String text) {
        return text.stripTrailing().lines().map(String::stripTrailing).toList();
    }
}
