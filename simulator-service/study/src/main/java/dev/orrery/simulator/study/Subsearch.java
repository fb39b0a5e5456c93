package dev.orrery.simulator.study;

import dev.orrery.simulator.strategy.Strategy;
import java.util.Map;
import java.util.function.Function;

/** A strategy with its own budget, and the meaning of its points. A sizing has one for each size; other studies have one. */
final class Subsearch {

    final Strategy strategy;
    final Function<double[], Map<String, String>> settings;
    final long budget;
    long issued;
    int repeats;

    /** After so many points in a row that are old or not allowed, the strategy is taken to have no new ones. */
    long patience = 20_000;

    Subsearch(Strategy strategy, Function<double[], Map<String, String>> settings, long budget) {
        this.strategy = strategy;
        this.settings = settings;
        this.budget = budget;
    }

    boolean isSpent() {
        return issued >= budget || repeats >= patience;
    }
}
