package dev.orrery.simulator.network;

/**
 * A pass over every value that decides a simulation's future, in an order that depends only on those values. One
 * pass records them, to see whether they repeat; another moves them on by whole periods. Store what is returned.
 */
public interface StateWalk {
    /** A value that must be the same after a period. */
    void fixed(long value);

    /** A time in the past, which either stands still or keeps pace with the clock. */
    long since(long time);

    /** A time to come, which either keeps pace with the clock or stands still and must not be passed. */
    long until(long time);

    /** Walks the place of something in a heap, if it has one. */
    default <T extends Timed> void waiting(TimeHeap<T> heap, T item) {
        fixed(item.waits ? 1 : 0);
        if (item.waits) {
            heap.schedule(item, until(item.due));
        }
    }
}
