package dev.orrery.model.problem;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What was guessed, repaired or left unpriced. Repeats are dropped, and a flood is cut short with a count. */
public final class Warnings {
    private static final int MOST = 200;

    private final Set<String> kept = new LinkedHashSet<>();
    private long leftOut;

    public synchronized void add(String warning) {
        if (kept.size() < MOST) {
            kept.add(warning);
        } else if (!kept.contains(warning)) {
            leftOut++;
        }
    }

    public void addAll(Iterable<String> warnings) {
        warnings.forEach(this::add);
    }

    public synchronized List<String> toList() {
        List<String> all = new ArrayList<>(kept);
        if (leftOut > 0) {
            all.add(leftOut + " more warnings are not shown.");
        }
        return List.copyOf(all);
    }
}
