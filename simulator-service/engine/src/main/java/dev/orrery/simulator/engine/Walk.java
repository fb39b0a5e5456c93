package dev.orrery.simulator.engine;

import dev.orrery.simulator.network.StateWalk;

/** The kinds of state that the engine has beyond a network's. */
interface Walk extends StateWalk {
    /** The pass of a loop, from 0, which may grow as long as the loop is the one that began then. Walk that first. */
    long pass(long pass, long count);

    /** A sum that nothing reads until the end. */
    long total(long sum);

    double total(double sum);

    WorkChain chain(WorkChain chain);

    default void fixed(boolean value) {
        fixed(value ? 1 : 0);
    }
}
