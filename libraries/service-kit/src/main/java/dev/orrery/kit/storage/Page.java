package dev.orrery.kit.storage;

import dev.orrery.model.problem.Problem;
import java.util.List;
import java.util.function.Function;

/** Part of a list in the order of names. The token is the last name, or empty on the last page. */
public record Page<T>(List<T> items, String nextToken) {
    /** The size to use for a request's {@code page_size}. */
    public static int size(int requested) {
        if (requested < 0) {
            throw Problem.badInput("BAD_PAGE_SIZE", "page_size is negative. Give 0 for the default.");
        }
        return requested == 0 ? 100 : Math.min(requested, 1000);
    }

    /** The first page of what was found, which has more than {@code size} items if another page follows. */
    public static <T> Page<T> of(List<T> found, int size, Function<T, String> nameOf) {
        return found.size() <= size
                ? new Page<>(found, "")
                : new Page<>(found.subList(0, size), nameOf.apply(found.get(size - 1)));
    }
}
