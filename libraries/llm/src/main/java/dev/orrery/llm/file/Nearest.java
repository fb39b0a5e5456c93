package dev.orrery.llm.file;

import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/** Offers the values that work on either side of one that does not. */
public final class Nearest {
    private Nearest() {}

    /** A sentence, from a search of 1 to {@code most}. */
    public static String to(long value, long most, LongPredicate works) {
        LongStream below = LongStream.iterate(Math.min(value - 1, most), v -> v >= 1, v -> v - 1);
        LongStream above = LongStream.rangeClosed(value + 1, most);
        return among(
                LongStream.concat(below.filter(works).findFirst().stream(), above.filter(works).findFirst().stream()));
    }

    public static String multiples(long value, long unit) {
        return among(
                LongStream.of(value / unit * unit, (value / unit + 1) * unit).filter(multiple -> multiple > 0));
    }

    private static String among(LongStream values) {
        List<String> found = values.mapToObj(Long::toString).toList();
        return switch (found.size()) {
            case 0 -> "No other value of it works with the rest.";
            case 1 -> "The nearest value that works is " + found.get(0) + ".";
            default -> "The nearest values that work are " + String.join(" and ", found) + ".";
        };
    }
}
