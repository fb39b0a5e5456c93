package dev.orrery.simulator.strategy;

import java.util.Optional;
import java.util.function.Consumer;

/** Proposes points of the unit cube. It is deterministic, and is told each score once, in the order of proposal. */
public interface Strategy {
    /** A point, and what to do with its score. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Proposal(double[] point, Consumer<Score> then) {}

    /** None until another score is told; with none owed, the search is over. */
    Optional<Proposal> propose();
}
