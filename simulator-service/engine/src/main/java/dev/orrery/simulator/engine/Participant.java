package dev.orrery.simulator.engine;

/** A class of ranks in one communication. */
abstract class Participant {
    int instruction;
    /** What led to its release. */
    WorkChain chain;

    Participant(WorkChain chain) {
        this.chain = chain;
    }

    abstract int rank();

    /** Data moves from a time on. A collective takes so many bytes through the rank's memory. */
    abstract void began(long time, long movedBytes);

    abstract void ended(Communication communication, WorkChain cause);

    /** It has come to receive a message that had arrived. */
    abstract void collected(Communication communication);

    abstract void walk(Walk walk);
}
