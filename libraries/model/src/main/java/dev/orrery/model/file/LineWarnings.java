package dev.orrery.model.file;

import dev.orrery.model.quantity.Units;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Warnings about the lines of one file: each is told once, at its first line, with a count. One thread only. */
public final class LineWarnings {
    private static final int MOST = 20;

    private final String prefix;
    private final Map<String, long[]> firstAndCount = new LinkedHashMap<>();

    /** The prefix goes before the line's number, as {@code run.log:} does. */
    public LineWarnings(String prefix) {
        this.prefix = prefix;
    }

    public void add(long line, String warning) {
        boolean room = firstAndCount.size() < MOST || firstAndCount.containsKey(warning);
        firstAndCount.computeIfAbsent(room ? warning : "another kind of fault", key -> new long[] {line, 0})[1]++;
    }

    public List<String> toList() {
        List<String> all = new ArrayList<>();
        firstAndCount.forEach((warning, seen) -> all.add(prefix + seen[0] + ": " + warning
                + (seen[1] > 1 ? " (and " + Units.count(seen[1] - 1) + " more like it)." : ".")));
        return all;
    }
}
