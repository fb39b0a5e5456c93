package dev.orrery.model.workload;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;

/** An immutable list of ints with value equality, which records can hold where they could not hold an array. */
public final class IntList {
    public static final IntList EMPTY = new IntList(new int[0]);

    private final int[] values;
    private final int hash;

    private IntList(int[] values) {
        this.values = values;
        this.hash = Arrays.hashCode(values);
    }

    public static IntList of(int... values) {
        return values.length == 0 ? EMPTY : new IntList(values.clone());
    }

    public static IntList of(IntStream values) {
        return new IntList(values.toArray());
    }

    public static IntList copyOf(Collection<Integer> values) {
        int[] copy = new int[values.size()];
        int next = 0;
        for (int value : values) {
            copy[next++] = value;
        }
        return next == 0 ? EMPTY : new IntList(copy);
    }

    /** From {@code first} up to {@code end}, exclusive. */
    public static IntList range(int first, int end) {
        return of(IntStream.range(first, end));
    }

    public int size() {
        return values.length;
    }

    public int get(int index) {
        return values[index];
    }

    public IntList slice(int from, int to) {
        return new IntList(Arrays.copyOfRange(values, from, to));
    }

    public int[] toArray() {
        return values.clone();
    }

    public IntStream stream() {
        return Arrays.stream(values);
    }

    public List<Integer> boxed() {
        return stream().boxed().toList();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof IntList list && hash == list.hash && Arrays.equals(values, list.values);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return Arrays.toString(values);
    }
}
