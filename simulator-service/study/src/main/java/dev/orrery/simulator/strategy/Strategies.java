package dev.orrery.simulator.strategy;

import com.google.common.collect.ImmutableList;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Names;
import dev.orrery.model.quantity.Quantities;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;

/** The strategies by name. */
public enum Strategies {
    AUTO,
    GRID("steps"),
    MONTE_CARLO,
    ANNEALING("chains"),
    NELDER_MEAD("simplices"),
    GENETIC("population", "bits", "crossover", "mutation"),
    CMA_ES("population"),
    TPE("startup");

    /** With fewer values than this, a range is no slope for CMA-ES to follow. */
    private static final int FEWEST_LEVELS = 10;

    private final ImmutableList<String> keys;

    Strategies(String... options) {
        keys = ImmutableList.<String>builder().add("name").add(options).build();
    }

    public static Strategies named(String name) {
        return switch (Names.normalise(name).replace(' ', '-')) {
            case "random" -> MONTE_CARLO;
            case "simulated-annealing" -> ANNEALING;
            case "exhaustive" -> GRID;
            case "cma", "cmaes" -> CMA_ES;
            default -> Names.choose("strategy", name.replace(' ', '-'), List.of(values()), Strategies::label);
        };
    }

    public String label() {
        return Names.normalise(name());
    }

    /** The candidates to have in flight. The more that scores steer a strategy, the more a wide window costs it. */
    public int window(SearchSpace space, Config options) {
        return switch (resolved(space)) {
            case GRID, MONTE_CARLO -> 256;
            case TPE -> 4;
            case CMA_ES -> Math.max(64, count(options, "population", 4, 1024, 0));
            default -> 16;
        };
    }

    /** What {@code auto} means for a kind of space. Any other strategy is itself. */
    public Strategies resolved(SearchSpace space) {
        if (this != AUTO) {
            return this;
        }
        List<Integer> levels = space.levels();
        if (!levels.contains(0) && GridSearch.size(space, 0) <= (double) space.horizon()) {
            return GRID;
        }
        if (space.objectives() > 1) {
            return GENETIC;
        }
        boolean smooth =
                space.unordered().isEmpty() && levels.stream().allMatch(count -> count <= 1 || count >= FEWEST_LEVELS);
        return smooth && space.horizon() >= 20L * space.dimensions() ? CMA_ES : TPE;
    }

    /** The points of the grid that these options give. */
    public static double gridSize(SearchSpace space, Config options) {
        return GridSearch.size(space, steps(options));
    }

    public Strategy create(SearchSpace space, Config options, long seed) {
        options.allowing(keys.toArray(String[]::new));
        // Making one now checks its options.
        Strategy plain = make(space, options, seed);
        return space.guesses().isEmpty() ? plain : new GuessesFirst(space, ranked -> make(ranked, options, seed));
    }

    private Strategy make(SearchSpace space, Config options, long seed) {
        // Random's sequence is fixed by its specification, but near seeds start alike unless they are mixed.
        Random random = new Random(new SplittableRandom(seed).nextLong());
        return switch (this) {
            case AUTO -> resolved(space).make(space, options, seed);
            case GRID -> new GridSearch(space, steps(options));
            case CMA_ES ->
                new CmaEs(
                        space,
                        count(options, "population", 4, 1024, CmaEs.usualPopulation(space.dimensions())),
                        random);
            case TPE -> new Tpe(space, count(options, "startup", 1, 400, 10), random);
            case MONTE_CARLO -> () -> Optional.of(new Strategy.Proposal(space.anywhere(random), score -> {}));
            case ANNEALING -> new Annealing(space, count(options, "chains", 1, 1024, 4), random);
            case NELDER_MEAD -> new NelderMead(space, count(options, "simplices", 1, 1024, 2), random);
            case GENETIC ->
                new Genetic(
                        space,
                        new Genetic.Options(
                                count(options, "population", 2, 1024, (int)
                                        Math.max(8, Math.min(64, Math.sqrt((double) space.horizon())))),
                                count(options, "bits", 1, 30, 16),
                                chance(options, "crossover").orElse(0.8),
                                chance(options, "mutation")),
                        random);
        };
    }

    private static int steps(Config options) {
        return count(options, "steps", 2, 1_000_000, 11);
    }

    private static int count(Config options, String key, int least, int most, int standard) {
        return options.find(key).map(value -> (int) value.whole(least, most)).orElse(standard);
    }

    private static Optional<Double> chance(Config options, String key) {
        return options.find(key).map(value -> {
            double chance = value.as(Quantities::ratio);
            if (chance > 1) {
                throw value.problem("this is a chance. Give 0 to 1, or a percentage.");
            }
            return chance;
        });
    }
}
