package dev.orrery.simulator.network;

import dev.orrery.model.quantity.Picos;
import java.util.Arrays;
import java.util.List;

/**
 * Things by the time that they are due, as a 4-ary heap. O(log n); allocates only to grow; one thread only. The order
 * within an instant repeats from run to run, but nothing may depend on it.
 *
 * <p>A thing that moves or leaves leaves its old entry behind, to be dropped when that comes to the top. Sifting then
 * reads no thing, which would be a cache miss for each level.
 */
public final class TimeHeap<T extends Timed> {
    private Timed[] items = new Timed[8];
    private long[] times = new long[8];
    private int size;
    private int live;
    private long next = Picos.NEVER;

    public long next() {
        return next;
    }

    public boolean isEmpty() {
        return live == 0;
    }

    /** A copy, in no order. */
    @SuppressWarnings("unchecked") // Only a T is ever put in.
    public List<T> toList() {
        return Arrays.stream(items, 0, size)
                .filter(item -> item.waits)
                .distinct()
                .map(item -> (T) item)
                .toList();
    }

    /** Adds something, or moves it if it is here already. */
    public void schedule(T item, long due) {
        if (item.waits && item.due == due) {
            return;
        }
        boolean moves = item.waits;
        if (size == items.length) {
            makeRoom();
        }
        live += moves ? 0 : 1;
        item.waits = true;
        item.due = due;
        insert(item, due);
        if (moves) {
            dropStale();
        }
        next = times[0];
    }

    @SuppressWarnings("unchecked") // Only a T is ever put in.
    public T takeNext() {
        T first = (T) items[0];
        remove(first);
        return first;
    }

    public void remove(T item) {
        item.waits = false;
        item.due = Picos.NEVER;
        live--;
        dropStale();
        next = size == 0 ? Picos.NEVER : times[0];
    }

    private void dropStale() {
        while (size > live && !isLive(0)) {
            long time = times[--size];
            int at = 0;
            for (int first = 1; first < size; first = 4 * at + 1) {
                int least = first;
                for (int child = first + 1; child < Math.min(first + 4, size); child++) {
                    least = times[child] < times[least] ? child : least;
                }
                if (times[least] >= time) {
                    break;
                }
                move(least, at);
                at = least;
            }
            move(size, at);
        }
    }

    private boolean isLive(int at) {
        return items[at].waits && items[at].due == times[at];
    }

    private void insert(Timed item, long due) {
        int at = size++;
        for (; at > 0 && times[(at - 1) >> 2] > due; at = (at - 1) >> 2) {
            move((at - 1) >> 2, at);
        }
        items[at] = item;
        times[at] = due;
    }

    private void move(int from, int to) {
        items[to] = items[from];
        times[to] = times[from];
    }

    private void makeRoom() {
        if (2 * live > size) {
            items = Arrays.copyOf(items, 2 * size);
            times = Arrays.copyOf(times, 2 * size);
            return;
        }
        int count = size;
        size = 0;
        for (int at = 0; at < count; at++) {
            if (isLive(at)) {
                // A thing may have come back to a time at which it had left an entry, and keeps only one.
                items[at].waits = false;
                insert(items[at], times[at]);
            }
        }
        for (int at = 0; at < size; at++) {
            items[at].waits = true;
        }
    }
}
