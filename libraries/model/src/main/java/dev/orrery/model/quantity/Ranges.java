package dev.orrery.model.quantity;

import dev.orrery.model.problem.Problem;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads lists of ranks or PEs, such as {@code 0-3,8,16-64:16}. */
public final class Ranges {
    private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:\\s*-\\s*(\\d{1,9})(?::([1-9]\\d{0,8}))?)?");

    private Ranges() {}

    /** A range may run past the last of so many ranks, but must start among them. */
    public static BitSet read(String text, int count) {
        BitSet ranks = new BitSet();
        for (String item : text.split(",", -1)) {
            Matcher range = RANGE.matcher(item.strip());
            boolean valid = range.matches();
            int first = valid ? Integer.parseInt(range.group(1)) : 0;
            int last = valid && range.group(2) != null ? Integer.parseInt(range.group(2)) : first;
            if (!valid || last < first) {
                throw Problem.badInput(
                        "BAD_RANGE", "\"" + item + "\" is not a number or a range. Write it like 0-3,8,16-64:16.");
            }
            if (first >= count) {
                throw Problem.badInput(
                        "NO_SUCH_RANK", "There is no rank or PE " + first + ". Choose from 0 to " + (count - 1) + ".");
            }
            int step = range.group(3) == null ? 1 : Integer.parseInt(range.group(3));
            for (int rank = first; rank <= Math.min(last, count - 1); rank += step) {
                ranks.set(rank);
            }
        }
        return ranks;
    }
}
