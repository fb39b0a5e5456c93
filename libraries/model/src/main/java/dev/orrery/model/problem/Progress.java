package dev.orrery.model.problem;

/** Where long work reports how far it is, and learns that it should stop. Safe to call from any thread. */
@FunctionalInterface
public interface Progress {
    Progress NONE = (stage, done, total) -> {};

    /**
     * Call this several times a second; it is cheap. A total of 0 means unknown.
     *
     * @throws Problem of kind {@code CANCELLED} when nobody wants the result any more
     */
    void report(String stage, long done, long total);

    /**
     * Says that the work is about to hold so much more memory, until it ends. Only a server's claim keeps count, so do
     * not wrap one in a lambda.
     *
     * @throws Problem of kind {@code OVER_LIMIT} when there is no room
     */
    default void claim(long bytes) {}
}
