package dev.orrery.simulator.study;

import com.google.common.collect.Maps;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Names;
import dev.orrery.model.quantity.Amounts;
import dev.orrery.model.quantity.Expression;
import dev.orrery.model.quantity.Expression.Value;
import dev.orrery.simulator.strategy.SearchSpace;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** A study's parameters, the constraints on them, and the guesses to start from. */
final class ParameterSpace {
    private static final int MOST_GUESSES = 1000;

    final List<Parameter> parameters;
    private final List<Config> conditions;
    private final Map<String, String> fixed;
    private final Goals goals;
    private final List<double[]> guesses;

    ParameterSpace(Config study, List<Parameter> parameters, Map<String, String> fixed, Goals goals) {
        this.parameters = parameters;
        this.fixed = fixed;
        this.goals = goals;
        conditions = study.find("require").map(Config::items).orElse(List.of());
        List<Config> starts = study.find("start").map(Config::items).orElse(List.of());
        if (starts.size() > MOST_GUESSES) {
            throw study.get("start").problem("give at most " + MOST_GUESSES + " guesses.");
        }
        guesses = starts.stream().map(this::guess).toList();
        Map<String, Value> middle = variables(at(middle()));
        conditions.forEach(condition -> holds(condition, middle));
        for (Parameter parameter : parameters) {
            if (goals.bounds(parameter.name()) && !middle.containsKey(parameter.name())) {
                throw study.get("constraints")
                        .problem(parameter.name()
                                + " is not a number, so it has no bounds. Remove the choices that you do not want.");
            }
        }
    }

    SearchSpace searchSpace(long horizon) {
        return new SearchSpace(
                parameters.stream().map(Parameter::levels).toList(),
                IntStream.range(0, parameters.size())
                        .filter(i -> !parameters.get(i).ordered())
                        .boxed()
                        .collect(Collectors.toSet()),
                goals.objectives().size(),
                horizon,
                guesses,
                point -> !isConstrained() || allows(at(point)));
    }

    Map<String, String> at(double[] point) {
        Map<String, String> values = new LinkedHashMap<>();
        for (int i = 0; i < point.length; i++) {
            values.put(parameters.get(i).name(), parameters.get(i).values().apply(point[i]));
        }
        return values;
    }

    /** The inverse of {@link #at}. */
    double[] coordinates(Map<String, String> point) {
        return parameters.stream()
                .mapToDouble(each -> each.coordinates()
                        .apply(point.getOrDefault(each.name(), ""))
                        .orElse(0.5))
                .toArray();
    }

    /** Whether a point is worth evaluating. */
    boolean allows(Map<String, String> point) {
        if (!isConstrained()) {
            return true;
        }
        Map<String, Value> variables = variables(point);
        return goals.admits(Maps.transformValues(variables, Value::number))
                && conditions.stream().allMatch(condition -> holds(condition, variables));
    }

    private boolean isConstrained() {
        return !conditions.isEmpty() || goals.boundsParameters();
    }

    private static boolean holds(Config condition, Map<String, Value> variables) {
        if (!condition.text().matches("(?s).*([<>]|[=!]=).*")) {
            throw condition.problem("this compares nothing. Write a condition, as in \"a * b <= 64\".");
        }
        return condition.as(text -> Expression.evaluate(text, variables)).number() != 0;
    }

    private Map<String, Value> variables(Map<String, String> point) {
        Map<String, Value> variables = new LinkedHashMap<>();
        BiConsumer<String, String> add = (name, text) -> Amounts.of(text)
                .ifPresent(amount -> variables.put(name, new Value(amount, Expression.isTime(text) ? 1 : 0)));
        fixed.forEach(add);
        point.forEach(add);
        return variables;
    }

    private double[] middle() {
        return DoubleStream.generate(() -> 0.5).limit(parameters.size()).toArray();
    }

    private double[] guess(Config given) {
        List<String> names = parameters.stream().map(Parameter::name).toList();
        double[] point = middle();
        Settings.flatten(given, value -> !value.isMapping()).forEach((key, value) -> {
            int index = names.indexOf(names.contains(key) ? key : Settings.bare(key));
            if (index < 0) {
                throw Names.unknown("parameter", key, names).at(value.place());
            }
            point[index] = parameters
                    .get(index)
                    .coordinates()
                    .apply(value.toSetting())
                    .orElseThrow(() -> value.problem("the parameter does not take the value " + value.toSetting()
                            + ". Change the guess, or the parameter."));
        });
        if (!allows(at(point))) {
            throw given.problem("this guess breaks a constraint on the parameters. Change one of them.");
        }
        return point;
    }
}
