package dev.orrery.tracing.event;

import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The warnings of a run's many files or PEs. What they all suffer is told a few times, so that it hides nothing else. */
public final class Repairs {
    private static final int TOLD = 3;
    private static final Pattern PLACE_OR_COUNT = Pattern.compile("^.*?\\d: |( \\(and \\S+ more like it\\))?\\.$");

    private final Warnings warnings;
    private final Map<String, Integer> counts = new LinkedHashMap<>();

    public Repairs(Warnings warnings) {
        this.warnings = warnings;
    }

    /** Takes those of one file or PE. */
    public void add(List<String> own) {
        for (String warning : own) {
            if (counts.merge(PLACE_OR_COUNT.matcher(warning).replaceAll(""), 1, Integer::sum) <= TOLD) {
                warnings.add(warning);
            }
        }
    }

    /** Tells how many were held back. */
    public void finish() {
        counts.forEach((what, count) -> {
            if (count > TOLD) {
                warnings.add("In " + Units.count((long) count - TOLD, "more place") + ", " + what + ".");
            }
        });
    }
}
