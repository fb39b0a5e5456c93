package dev.orrery.simulator.study;

import com.google.common.base.Ascii;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.simulator.v1.Study;
import dev.orrery.simulator.strategy.SearchSpace;
import dev.orrery.simulator.strategy.Strategies;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a study is to be searched. The same study always gives the same one, and it serves one run.
 *
 * @param outline what is known before any evaluation
 * @param total the evaluations to expect, or 0
 */
public record SearchPlan(Study outline, List<Subsearch> subsearches, int window, long total) {
    private static final long USUAL_BUDGET = 1000;

    /** For a study with parameters. */
    public static SearchPlan of(StudyFile study) {

        SearchSpace space = study.space.searchSpace(study.budget.orElse(USUAL_BUDGET));
        double grid = Strategies.gridSize(space, study.strategyOptions)
                + space.guesses().size();
        // The start of a grid holds one value of its first parameter, so a budget that ends there is better spent.
        Strategies asked = study.strategy.orElse(
                study.budget.filter(most -> most < grid).isPresent() ? Strategies.AUTO : Strategies.GRID);
        Strategies kind = asked.resolved(space);
        Study.Builder outline = outline(study, kind.label())
                .addAllParameters(study.parameters.stream().map(Parameter::name).toList());
        boolean open = study.timeLimit.isPresent() || kind == Strategies.GRID;
        Optional<Long> given = study.extension.or(() -> study.budget);
        long budget = given.orElse(open ? Limit.EVALUATIONS.value() : USUAL_BUDGET);
        long total = given.isEmpty() && open ? 0 : budget;
        if (kind == Strategies.GRID) {
            if (given.isEmpty()) {
                Limit.EVALUATIONS.check((long) grid, "A grid of " + Units.number(grid) + " points");
            } else if (grid > budget) {
                outline.addWarnings("The budget covers only the first " + Units.count(budget) + " of the grid's "
                        + Units.number(grid) + " points. To search them all over, use the strategy auto.");
            }
            total = (long) Math.min(grid, (double) budget);
        } else if (!open && given.isEmpty()) {
            outline.addWarnings("The study has no stop.evaluations or stop.time, so its budget is "
                    + Units.count(budget, "evaluation") + ".");
        }
        Subsearch subsearch =
                new Subsearch(asked.create(space, study.strategyOptions, study.seed), study.space::at, budget);
        if (kind == Strategies.GRID) {
            subsearch.patience = Math.max(subsearch.patience, Limit.EVALUATIONS.value());
        }
        return new SearchPlan(
                outline.build(), List.of(subsearch), window(study, kind.window(space, study.strategyOptions)), total);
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
                .setWorkload(study.varies("workload") ? "" : study.named("workload"))
                .setMachine(study.varies("machine") ? "" : study.named("machine"))
                .setTitle(Ascii.truncate(title.isEmpty() ? "A study" : title, 200, "..."))
                .setStrategy(strategy)
                .addAllObjectives(study.goals().objectives());
    }
}
