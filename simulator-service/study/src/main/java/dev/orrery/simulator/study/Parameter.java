package dev.orrery.simulator.study;

import com.google.common.collect.Ordering;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Amounts;
import dev.orrery.simulator.strategy.SearchSpace;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A key that a study varies.
 *
 * @param levels its values, or 0 if it is continuous
 * @param values its value at each coordinate from 0 to 1
 * @param coordinates the inverse, which is empty for a value that it does not take
 * @param ordered whether its values are amounts that rise or fall, and not mere names
 */
record Parameter(
        String name,
        int levels,
        DoubleFunction<String> values,
        Function<String, Optional<Double>> coordinates,
        boolean ordered) {
    private static final int MOST_LEVELS = 100_000;
    private static final MathContext DIGITS = new MathContext(9);
    private static final Pattern BOUND = Pattern.compile(
            "([+-]?(?:\\d{1,40}\\.?\\d{0,40}|\\.\\d{1,40})(?:[eE][+-]?\\d{1,2})?)\\h*([\\p{L}%][\\p{L}/]*)?");

    /** Whether a mapping describes one parameter, and is not a section of them. */
    static boolean isDescribedBy(Config value) {
        return !value.isMapping()
                || Stream.of("from", "to", "min", "max", "choices")
                        .anyMatch(key -> value.find(key).isPresent());
    }

    /** With {@code counts}, a range between whole numbers holds whole numbers unless it says otherwise. */
    static Parameter read(String name, Config config, boolean counts) {
        if (config.isMapping() && config.find("choices").isEmpty()) {
            return range(name, config.allowing("from", "to", "scale", "steps", "whole"), counts);
        }
        Config list = config.isMapping() ? config.allowing("choices").get("choices") : config;
        if (!list.isList() || list.items().isEmpty()) {
            throw list.problem(
                    "give choices, as in [1, 2, 4], or a range, as in {from: 1, to: 8}. A fixed value goes under \"set\".");
        }
        return of(name, list.items().stream().map(Config::toSetting).toList());
    }

    private static Parameter of(String name, List<String> given) {
        List<String> choices = given.stream().distinct().toList();
        List<Double> amounts =
                choices.stream().flatMap(choice -> Amounts.of(choice).stream()).toList();
        Map<Object, Double> places = new HashMap<>();
        for (int i = 0; i < choices.size(); i++) {
            places.putIfAbsent(meaning(choices.get(i)), SearchSpace.middle(i, choices.size()));
        }
        return new Parameter(
                name,
                choices.size(),
                at -> choices.get(SearchSpace.level(at, choices.size())),
                value -> Optional.ofNullable(places.get(meaning(value))),
                choices.size() == 1
                        || (amounts.size() == choices.size()
                                && (Ordering.natural().isOrdered(amounts)
                                        || Ordering.natural().reverse().isOrdered(amounts))));
    }

    /** Equal for two spellings of one value. */
    private static Object meaning(String text) {
        return Amounts.of(text).<Object>map(amount -> amount).orElse(text);
    }

    private static Parameter range(String name, Config config, boolean counts) {
        Matcher low = bound(config.get("from"));
        Matcher high = bound(config.get("to"));
        String unit = low.group(2) == null ? "" : " " + low.group(2);
        double from = Double.parseDouble(low.group(1));
        double to = Double.parseDouble(high.group(1))
                * factor(config.get("to"), high.group(2) == null ? "" : " " + high.group(2), unit);
        boolean log = config.find("scale")
                .map(scale -> scale.choice("scale", List.of("linear", "log"), each -> each)
                        .equals("log"))
                .orElse(false);
        boolean whole = config.find("whole")
                .map(Config::flag)
                .orElse(counts && from >= 1 && (low.group() + high.group()).matches("\\d+"));
        if (from >= to || (log && from <= 0)) {
            throw config.problem(
                    from >= to ? "\"from\" must be less than \"to\"." : "a log range must start above zero.");
        }
        if (whole && (from != Math.rint(from) || to != Math.rint(to))) {
            throw config.problem("a range of whole numbers must start and end at whole numbers.");
        }
        DoubleFunction<String> values = at -> {
            double value = log ? from * StrictMath.pow(to / from, at) : from + at * (to - from);
            // Rounding must not turn a zero in the middle of a range into a speck.
            BigDecimal exact = BigDecimal.valueOf(!log && Math.abs(value) < 1e-14 * (to - from) ? 0 : value);
            return (whole ? BigDecimal.valueOf(Math.round(value)) : exact.round(digitsFor(from, to)))
                            .stripTrailingZeros()
                            .toPlainString()
                    + unit;
        };
        int steps = config.find("steps")
                .map(count -> (int) count.whole(2, MOST_LEVELS))
                .orElse(whole && !log && to - from < MOST_LEVELS ? (int) (to - from) + 1 : 0);
        double worth = Amounts.of("1" + unit).orElse(1.0);
        Function<String, Optional<Double>> coordinates = text -> Amounts.of(text)
                .map(amount -> amount / worth)
                .or(() -> Amounts.of(text.replace(unit.strip(), "")))
                .map(value ->
                        log ? StrictMath.log(value / from) / StrictMath.log(to / from) : (value - from) / (to - from))
                .filter(at -> at > -1e-9 && at < 1 + 1e-9)
                .map(at -> Math.max(0, Math.min(1, at)));
        return steps == 0
                ? new Parameter(name, 0, values, coordinates, true)
                : of(
                        name,
                        IntStream.range(0, steps)
                                .mapToObj(i -> values.apply(i / (steps - 1.0)))
                                .toList());
    }

    /** A narrow range far from zero needs more. */
    private static MathContext digitsFor(double from, double to) {
        return (to - from) * 100 < Math.abs(to) ? MathContext.DECIMAL64 : DIGITS;
    }

    private static Matcher bound(Config value) {
        Matcher bound = BOUND.matcher(value.text().strip());
        if (!bound.matches()) {
            throw value.problem(
                    "\"" + value.text() + "\" is not a number or a quantity. List other values as choices.");
        }
        return bound;
    }

    private static double factor(Config place, String unit, String wanted) {
        if (unit.equals(wanted)) {
            return 1;
        }
        for (Function<String, Double> reader :
                unit.isEmpty() || wanted.isEmpty() ? List.<Function<String, Double>>of() : Amounts.READERS) {
            try {
                return reader.apply("1" + unit) / reader.apply("1" + wanted);
            } catch (Problem otherKind) {
                // The next reader may know both.
            }
        }
        throw place.problem("the two ends are not quantities of one kind. Give both the same unit.");
    }
}
