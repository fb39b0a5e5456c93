package dev.orrery.benchmarks;

import com.google.common.math.Quantiles;
import dev.orrery.llm.training.Accuracy;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.proto.simulator.v1.TimeRange;
import dev.orrery.simulator.machine.Machine;
import dev.orrery.simulator.prediction.TrainingRange;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** What the predictions of published runs come to: in time, in memory, in their ranges and in their order. */
record TrainingScore(List<Outcome> outcomes) {
    /** The width of a band of gaps between layouts. */
    private static final double BAND = 0.04;

    /** A run, on its machine with the constants to be scored. One that ran out of memory has an empty prediction. */
    record Outcome(PublishedRun run, Machine machine, Prediction prediction, double bytes) {
        static Outcome of(PublishedRun run, Machine machine) {
            return new Outcome(
                    run,
                    machine,
                    run.ran() ? run.predict(machine) : Prediction.getDefaultInstance(),
                    run.bytes(machine));
        }

        double error() {
            return prediction.getSeconds() / run.seconds() - 1;
        }

        boolean fits() {
            return bytes <= machine.device().peaks().memoryBytes();
        }

        /** For each sequence, as some sweeps mix batches. */
        double predicted() {
            return prediction.getSeconds() / run.row().number("global_batch");
        }

        double measured() {
            return run.seconds() / run.row().number("global_batch");
        }

        @Override
        public String toString() {
            return String.format(
                    "  %-52s %s %4.0f GiB%s",
                    run.id(),
                    run.ran()
                            ? String.format(
                                    "%+6.1f%% %8.3f s, host %3.0f%%,",
                                    100 * error(),
                                    prediction.getSeconds(),
                                    100 * prediction.getTraining().getHostBound())
                            : "ran out of memory;",
                    bytes / (1 << 30),
                    fits() ? "" : ", does not fit");
        }
    }

    Map<String, List<Outcome>> timed() {
        return outcomes.stream()
                .filter(each -> each.run().ran())
                .collect(Collectors.groupingBy(each -> each.run().set(), LinkedHashMap::new, Collectors.toList()));
    }

    void print() {
        List<Double> medians = new ArrayList<>();
        Markdown.table("Set | Runs | Median error | Mean error | Bias | Bias of memory");
        timed().forEach((set, runs) -> {
            double median = median(runs, each -> Math.abs(each.error()));
            if (runs.get(0).run().row().find("oom").isPresent()) {
                medians.add(median);
            }
            List<Double> memory = runs.stream()
                    .flatMap(each -> each.run().measuredBytes().map(measured -> each.bytes() / measured - 1).stream())
                    .toList();
            Markdown.row(
                    "`%s` | %d | %.1f%% | %.1f%% | %+.1f%% | %s",
                    set,
                    runs.size(),
                    100 * median,
                    100 * runs.stream().collect(Collectors.averagingDouble(each -> Math.abs(each.error()))),
                    100 * median(runs, Outcome::error),
                    memory.isEmpty()
                            ? ""
                            : String.format("%+.1f%%", 100 * Quantiles.median().compute(memory)));
        });
        Markdown.paragraph(
                "The median errors of the last %d sets average **%.1f%%**.",
                medians.size(), 100 * medians.stream().collect(Collectors.averagingDouble(each -> each)));
        Markdown.paragraph(
                "Said to fit: %d of %d runs that ran out of memory. Said not to: %d of %,d that ran.",
                count(each -> !each.run().ran() && each.fits()),
                count(each -> !each.run().ran()),
                count(each -> each.run().ran() && !each.fits()),
                count(each -> each.run().ran()));
        printRanges();
        printSweeps();
    }

    /** The error that four in five runs of a kind stay within, without one set. A set counts as the root of its size. */
    double usualError(Accuracy.Kind kind, String left) {
        List<double[]> weighted = new ArrayList<>();
        timed().forEach((set, runs) -> runs.stream()
                .filter(each -> !set.equals(left)
                        && TrainingRange.kindOf(each.prediction().getTraining()) == kind)
                .forEach(each ->
                        weighted.add(new double[] {Math.abs(Math.log1p(each.error())), 1 / Math.sqrt(runs.size())})));
        weighted.sort(Comparator.comparingDouble(pair -> pair[0]));
        double rest = 0.8 * weighted.stream().mapToDouble(pair -> pair[1]).sum();
        for (double[] pair : weighted) {
            rest -= pair[1];
            if (rest <= 0) {
                return Math.expm1(pair[0]);
            }
        }
        return 0;
    }

    /** The predicted gap between two layouts from which the first was also measured faster four times in five. */
    double rivalMargin() {
        for (int percent = 1; ; percent++) {
            double least = 1 + percent / 100.0;
            List<Boolean> right = new ArrayList<>();
            for (List<Outcome> sweep : sweeps()) {
                for (Outcome fast : sweep) {
                    sweep.stream()
                            .filter(slow -> slow.predicted() >= least * fast.predicted()
                                    && slow.predicted() < (least + BAND) * fast.predicted())
                            .forEach(slow -> right.add(slow.measured() > fast.measured()));
                }
            }
            if (Collections.frequency(right, true) >= 0.8 * right.size()) {
                return percent / 100.0;
            }
        }
    }

    private void printRanges() {
        List<Double> widths = new ArrayList<>();
        int held = 0;
        for (Map.Entry<String, List<Outcome>> set : timed().entrySet()) {
            Map<Accuracy.Kind, Double> usual = new EnumMap<>(Accuracy.Kind.class);
            for (Outcome each : set.getValue()) {
                double error = usual.computeIfAbsent(
                        TrainingRange.kindOf(each.prediction().getTraining()), kind -> usualError(kind, set.getKey()));
                TimeRange range = TrainingRange.of(each.prediction(), each.machine(), error);
                held += range.getLowSeconds() <= each.run().seconds()
                                && each.run().seconds() <= range.getHighSeconds()
                        ? 1
                        : 0;
                widths.add((range.getHighSeconds() - range.getLowSeconds())
                        / 2
                        / each.prediction().getSeconds());
            }
        }
        Markdown.paragraph(
                "Ranges made from the other sets hold %.1f%% of the runs, with a median half-width of %.1f%%.",
                100.0 * held / widths.size(), 100 * Quantiles.median().compute(widths));
    }

    private void printSweeps() {
        List<Double> missed = new ArrayList<>();
        for (List<Outcome> sweep : sweeps()) {

            String name = sweep.get(0).run().row().text("sweep");
            double best = outcomes.stream()
                    .filter(each ->
                            each.run().ran() && each.run().row().find("sweep").equals(Optional.of(name)))
                    .mapToDouble(Outcome::measured)
                    .min()
                    .orElseThrow();
            double loss = sweep.get(0).measured() / best - 1;
            if (loss > 0.05) {
                missed.add(loss);
            }
        }
        Markdown.paragraph(
                "The layout ranked first was measured within 5%% of the best in %d of %d sweeps. In the others it lost a median %.0f%%, and at most %.0f%%.",
                sweeps().size() - missed.size(),
                sweeps().size(),
                missed.isEmpty() ? 0 : 100 * Quantiles.median().compute(missed),
                100 * missed.stream().reduce(0.0, Math::max));
    }

    /** Each with the layouts that are said to fit, in the predicted order. */
    private Collection<List<Outcome>> sweeps() {
        return outcomes.stream()
                .filter(each -> each.run().ran()
                        && each.fits()
                        && each.run().row().find("sweep").isPresent())
                .sorted(Comparator.comparingDouble(Outcome::predicted))
                .collect(Collectors.groupingBy(
                        each -> each.run().row().text("sweep"), TreeMap::new, Collectors.toList()))
                .values();
    }

    private long count(Predicate<Outcome> test) {
        return outcomes.stream().filter(test).count();
    }

    static double median(List<Outcome> runs, ToDoubleFunction<Outcome> figure) {
        return Quantiles.median().compute(runs.stream().mapToDouble(figure).toArray());
    }
}
