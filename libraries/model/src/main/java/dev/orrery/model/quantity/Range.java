package dev.orrery.model.quantity;

import dev.orrery.model.problem.Problem;
import java.util.BitSet;
import java.util.StringJoiner;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * A value or a range of them, such as {@code 8}, {@code 0-3}, {@code 16-64:16} or {@code 1KiB..1GiB}.
 *
 * @param step 0 if none is given: ranks then count by one, and sizes double
 */
public record Range(long first, long last, long step) {
    private static final Pattern PARTS =
            Pattern.compile("(.*?)(?:(?:\\.\\.|(?<=[^eE])-)(.*?)(?::(.*))?)?", Pattern.DOTALL);
    private static final int MOST_SIZES = 64;
    private static final double MOST_BYTES = 0x1p60;

    /** A range of whole numbers. */
    public static Range of(String text) {
        return of(text, digits -> digits.matches("\\d{1,9}") ? Long.parseLong(digits) : -1);
    }

    /** The reader may throw a problem of its own, or give a negative number for what it cannot read. */
    public static Range of(String text, ToLongFunction<String> reader) {
        Matcher parts = PARTS.matcher(text.strip());
        long first = parts.matches() ? reader.applyAsLong(parts.group(1).strip()) : -1;
        long last = parts.group(2) == null
                ? first
                : reader.applyAsLong(parts.group(2).strip());
        long step =
                parts.group(3) == null ? 0 : reader.applyAsLong(parts.group(3).strip());
        if (first < 0 || last < first || (parts.group(3) != null && step < 1)) {
            throw Problem.badInput(
                    "BAD_RANGE",
                    "\"" + text
                            + "\" is not a number or a range. A range must rise, like 16-256, 16-64:16 or 1KiB..1GiB.");
        }
        return new Range(first, last, step);
    }

    /** A range of sizes in bytes, rounded up. */
    public static Range ofBytes(String text) {
        return of(text, size -> {
            double bytes = Quantities.bytes(size);
            if (bytes > MOST_BYTES) {
                throw Problem.badInput("BAD_QUANTITY", "\"" + size + "\" is too large. Give at most 1024 PiB.");
            }
            return (long) Math.ceil(bytes);
        });
    }

    /** A list such as {@code 0-3,8}. A range may run past the last of so many ranks, but must start among them. */
    public static BitSet ranks(String text, int count) {
        BitSet ranks = new BitSet();
        for (String item : text.split(",", -1)) {
            Range range = of(item);
            if (range.first >= count) {
                throw Problem.badInput(
                        "NO_SUCH_RANK", "There is no rank " + range.first + ". Choose from 0 to " + (count - 1) + ".");
            }
            for (long rank = range.first; rank <= Math.min(range.last, count - 1L); rank += Math.max(1, range.step)) {
                ranks.set((int) rank);
            }
        }
        return ranks;
    }

    /** Rising numbers as the list that {@link #ranks} reads, with a range for each run of even steps. */
    public static String text(int[] numbers) {
        StringJoiner text = new StringJoiner(",");
        for (int first = 0, last; first < numbers.length; first = last + 1) {
            int step = first + 1 < numbers.length ? numbers[first + 1] - numbers[first] : 1;
            last = first;
            while (last + 1 < numbers.length && numbers[last + 1] - numbers[last] == step) {
                last++;
            }
            last = step > 1 && last == first + 1 ? first : last;
            text.add(numbers[first] + (last == first ? "" : "-" + numbers[last] + (step == 1 ? "" : ":" + step)));
        }
        return text.toString();
    }

    public LongStream sizes() {
        if (first == last) {
            return LongStream.of(first);
        }
        if (first == 0 || (step > 0 && (last - first) / step >= MOST_SIZES)) {
            throw Problem.badInput(
                    "BAD_RANGE", "a range must rise from 1 or more, and give 1 to " + MOST_SIZES + " sizes.");
        }
        return LongStream.iterate(first, size -> size <= last, size -> size + (step == 0 ? size : step));
    }
}
