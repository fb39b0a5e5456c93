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
}
