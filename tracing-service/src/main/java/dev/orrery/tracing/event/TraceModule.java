package dev.orrery.tracing.event;

import java.util.Set;

/**
 * Listens to one PE, in the manner of a Charm++ trace module. It is called only for its topics, in the order of
 * registration, except that ends of executions go in reverse. Every begin gets its end, whatever the source left out.
 * Callbacks other than {@link #elapse} also come outside the selection: ask {@link Accounting#counted}.
 */
public interface TraceModule {
    Set<Topic> topics();

    /** {@code RECORDS}: each event as it came, before the accounting sees it. */
    default void record(Event event) {}

    /** {@code TIME}: these spans cover the selected time exactly once. The entry is a wait if the PE idles. */
    default void elapse(long from, long to, Activity activity, Chore chore, int entry) {}

    /** {@code MESSAGES}. */
    default void creation(Event send) {}

    /** {@code MESSAGES}: a broadcast or a multicast. */
    default void creationMulticast(Event send) {
        creation(send);
    }

    /** {@code EXECUTION}. */
    default void beginExecute(Event begin) {}

    /** {@code EXECUTION}: with its begin, and its time within the selection. */
    default void endExecute(Event begin, long picos) {}

    /** {@code IDLING}: with the number of its wait. */
    default void beginIdle(int wait) {}

    /** {@code IDLING}. */
    default void endIdle() {}

    /** {@code PACKING}: packing, unpacking and the tracer's own pauses. */
    default void beginChore(Chore chore) {}

    /** {@code PACKING}. */
    default void endChore(Chore chore) {}

    /** {@code REGIONS}. A region may outlast the execution that it began in. */
    default void beginRegion(Event begin) {}

    /** {@code REGIONS}: with its begin, and the number of regions that were opened before it and are still open. */
    default void endRegion(Event begin, int depth) {}

    /** {@code REGIONS}. */
    default void span(Event span) {}

    /** {@code PHASES}. */
    default void endPhase(int id) {}

    /** {@code USER}: a user event or a note. */
    default void userEvent(Event event) {}

    /** {@code USER}: a counter, the user's number, or memory in use. */
    default void counter(Event event) {}

    /** The last call, whatever the topics. */
    default void endComputation() {}
}
