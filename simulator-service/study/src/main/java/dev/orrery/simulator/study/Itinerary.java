package dev.orrery.simulator.study;

import com.google.common.base.Ascii;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.simulator.v1.Study;
import dev.orrery.simulator.strategy.GridSearch;
import dev.orrery.simulator.strategy.Strategies;
import dev.orrery.simulator.strategy.Strategy;
import dev.orrery.simulator.strategy.Terrain;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a study is to be searched. The same study always gives the same one, and it serves one run.
 *
 * @param outline what is known before any evaluation
 * @param total the evaluations to expect, or 0
 */
public record Itinerary(Study outline, List<Leg> legs, int window, long total) {
    private static final long USUAL_BUDGET = 1000;

    /** For a study with parameters. */
    public static Itinerary of(StudyFile study) {

        List<Parameter> parameters = study.parameters;
        Terrain terrain = new Terrain(
                parameters.stream().map(Parameter::levels).toList(),
                study.goals().objectives().size(),
                study.budget.orElse(USUAL_BUDGET));
        Strategies kind = study.strategy.orElseGet(() -> usualFor(terrain, study));
        Strategy strategy = kind.create(terrain, study.strategyOptions, study.seed);
        Study.Builder outline = outline(study, kind.label())
                .addAllParameters(parameters.stream().map(Parameter::name).toList());
        boolean open = study.timeLimit.isPresent() || kind == Strategies.GRID;
        long budget = study.budget.orElse(open ? Limit.EVALUATIONS.value() : USUAL_BUDGET);
        long total = study.budget.isEmpty() && open ? 0 : budget;
        if (strategy instanceof GridSearch grid) {
            if (study.budget.isEmpty()) {
                Limit.EVALUATIONS.check((long) grid.size(), "A grid of " + Units.number(grid.size()) + " points");
            } else if (grid.size() > budget) {
                outline.addWarnings("The budget covers only the first " + Units.count(budget) + " of the grid's "
                        + Units.number(grid.size())
                        + " points. To sample them all over, use the strategy monte-carlo.");
            }
            total = (long) Math.min(grid.size(), (double) budget);
        } else if (!open && study.budget.isEmpty()) {
            outline.addWarnings("The study has no stop.evaluations or stop.time, so its budget is "
                    + Units.count(budget, "evaluation") + ".");
        }
        Leg leg = new Leg(
                strategy,
                point -> {
                    Map<String, String> values = new LinkedHashMap<>();
                    for (int i = 0; i < point.length; i++) {
                        values.put(
                                parameters.get(i).name(),
                                parameters.get(i).values().apply(point[i]));
                    }
                    return values;
                },
                budget);
        return new Itinerary(outline.build(), List.of(leg), window(study, kind.learns() ? 16 : 256), total);
    }

    /** The start of a grid holds one value of its first parameter, so a budget that ends there is spent on samples. */
    private static Strategies usualFor(Terrain terrain, StudyFile study) {
        GridSearch grid = (GridSearch) Strategies.GRID.create(terrain, study.strategyOptions, study.seed);
        return study.budget.filter(budget -> budget < grid.size()).isPresent()
                ? Strategies.MONTE_CARLO
                : Strategies.GRID;
    }

    static int window(StudyFile study, int standard) {
        return study.config
                .find("window")
                .map(value -> (int) value.whole(1, 4096))
                .orElse(standard);
    }

    static Study.Builder outline(StudyFile study, String strategy) {
        String title = study.config
                .find("title")
                .map(Config::text)
                .orElseGet(() -> Stream.of("evaluator", "workload", "machine")
                        .flatMap(key -> study.config.find(key).stream())
                        .map(value -> value.isMapping() ? "a training run" : value.text())
                        .collect(Collectors.joining(" on ")));
        return Study.newBuilder()
                .addAllAssumptions(Assumptions.of(study))
                .addAllFixedSettings(study.fixedSettings())
                .setWorkload(study.named("workload"))
                .setMachine(study.varies("machine") ? "" : study.named("machine"))
                .setTitle(Ascii.truncate(title, 200, "..."))
                .setStrategy(strategy)
                .addAllObjectives(study.goals().objectives());
    }
}
