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
    GRID("steps"),
    MONTE_CARLO,
    ANNEALING("chains"),
    NELDER_MEAD("simplices"),
    GENETIC("population", "bits", "crossover", "mutation");

    private final ImmutableList<String> keys;

    Strategies(String... options) {
        keys = ImmutableList.<String>builder().add("name").add(options).build();
    }

    public static Strategies named(String name) {
        return switch (Names.normalise(name).replace(' ', '-')) {
            case "random" -> MONTE_CARLO;
            case "simulated-annealing" -> ANNEALING;
            case "exhaustive" -> GRID;
            default -> Names.choose("strategy", name.replace(' ', '-'), List.of(values()), Strategies::label);
        };
    }

    public String label() {
        return Names.normalise(name());
    }

    /** Whether scores steer it. If not, a wider window costs nothing. */
    public boolean learns() {
        return this != GRID && this != MONTE_CARLO;
    }

    public Strategy create(Terrain terrain, Config options, long seed) {
        options.allowing(keys.toArray(String[]::new));
        // Random's sequence is fixed by its specification, but near seeds start alike unless they are mixed.
        Random random = new Random(new SplittableRandom(seed).nextLong());
        return switch (this) {
            case GRID -> new GridSearch(terrain, count(options, "steps", 2, 1_000_000, 11));
            case MONTE_CARLO -> () -> Optional.of(new Strategy.Proposal(terrain.anywhere(random), score -> {}));
            case ANNEALING -> new Annealing(terrain, count(options, "chains", 1, 1024, 4), random);
            case NELDER_MEAD -> new NelderMead(terrain, count(options, "simplices", 1, 1024, 2), random);
            case GENETIC ->
                new Genetic(
                        terrain,
                        new Genetic.Options(
                                count(options, "population", 2, 1024, (int)
                                        Math.max(8, Math.min(64, Math.sqrt((double) terrain.horizon())))),
                                count(options, "bits", 1, 30, 16),
                                chance(options, "crossover").orElse(0.8),
                                chance(options, "mutation")),
                        random);
        };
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
