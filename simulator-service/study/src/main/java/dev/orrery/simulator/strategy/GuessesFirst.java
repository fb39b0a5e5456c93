package dev.orrery.simulator.strategy;

import dev.orrery.simulator.strategy.Strategy.Proposal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Evaluates the user's guesses, and then hands over to a strategy that has the feasible ones, the best first. */
final class GuessesFirst implements Strategy {
    private final SearchSpace space;
    private final Function<SearchSpace, Strategy> maker;
    private final List<Score> scores = new ArrayList<>();
    private int proposed;
    private @Nullable Strategy rest;

    GuessesFirst(SearchSpace space, Function<SearchSpace, Strategy> maker) {
        this.space = space;
        this.maker = maker;
    }

    @Override
    public Optional<Proposal> propose() {
        List<double[]> guesses = space.guesses();
        if (proposed < guesses.size()) {
            return Optional.of(new Proposal(guesses.get(proposed++), scores::add));
        }
        if (rest == null && scores.size() == guesses.size()) {
            rest = maker.apply(space.withGuesses(IntStream.range(0, guesses.size())
                    .filter(i -> scores.get(i).isFeasible())
                    .boxed()
                    .sorted(Comparator.comparingDouble(i -> scores.get(i).cost(0)))
                    .map(guesses::get)
                    .toList()));
        }
        return rest == null ? Optional.empty() : rest.propose();
    }
}
