package dev.orrery.benchmarks;

import dev.orrery.benchmarks.MeasuredRun.Point;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.schedule.Collective;
import dev.orrery.model.schedule.Layout;
import dev.orrery.model.schedule.Library;
import dev.orrery.model.workload.Opcode;
import dev.orrery.proto.simulator.v1.SimulationOptions;
import dev.orrery.simulator.calibration.Calibrator;
import dev.orrery.simulator.calibration.Evidence;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.machine.Machine;
import dev.orrery.simulator.prediction.CollectiveTimer;
import dev.orrery.translator.nccl.Calibration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Simulates every measured collective with the presets, and again after calibrating on a run's alternate sizes. */
public final class CollectiveBenchmark {
    private static final long LARGE = 32 << 20;
    private static final int WORST = 8;

    private record Miss(MeasuredRun run, Point point, double seconds) {
        double error() {
            return Math.abs(seconds / point.seconds() - 1);
        }
    }

    private CollectiveBenchmark() {}

    /** The argument, if any, is a pattern for the names of the runs. */
    public static void main(String[] args) {
        Map<String, List<Double>> classes = new LinkedHashMap<>();
        List<Miss> targeted = new ArrayList<>();
        System.out.println(
                "| Run | Fitted | Presets | From 32 MiB | Calibrated | Not scored |\n|---|---|--:|--:|--:|--:|");
        for (MeasuredRun run : MeasuredRun.all()) {
            if (args.length > 0 && !run.name().matches(args[0])) {
                continue;
            }
            List<Miss> all = simulate(run, run.machine(), run.points());
            List<Miss> scored =
                    all.stream().filter(miss -> run.scores(miss.point())).toList();
            double error = mean(scored, miss -> true);
            double large = mean(scored, miss -> miss.point().bytes() >= LARGE);
            double calibrated = mean(calibrated(run), miss -> true);
            double unscored = mean(all, miss -> !run.scores(miss.point()));
            boolean fitted = run.name().matches(CollectiveFitBenchmark.FITTED);
            System.out.printf(
                    "| %s | %s | %s | %s | %s | %s |%n",
                    run.name(),
                    fitted ? "yes" : "",
                    percent(error),
                    percent(large),
                    percent(calibrated),
                    percent(unscored));
            boolean infiniBand = run.nodes() > 1 && run.fabric().matches(".*(InfiniBand|RDMA).*");
            for (String suffix : fitted ? List.of("") : List.of("", ", not fitted")) {
                if (run.nodes() == 1) {
                    add(classes, "one node" + suffix, error);
                    add(classes, "one node, from 32 MiB" + suffix, large);
                } else if (infiniBand) {
                    add(classes, "InfiniBand and RDMA" + suffix, error);
                }
            }
            add(classes, "calibrated", calibrated);
            targeted.addAll(run.nodes() == 1 || infiniBand ? scored : List.of());
        }
        System.out.println();
        classes.forEach((name, errors) -> System.out.printf(
                "%s: %s over %d runs%n",
                name, percent(errors.stream().collect(Collectors.averagingDouble(e -> e))), errors.size()));
        System.out.println("\n| Run | Collective | Size | Measured | Predicted |\n|---|---|--:|--:|--:|");
        targeted.stream()
                .sorted(Comparator.comparingDouble(Miss::error).reversed())
                .limit(WORST)
                .forEach(miss -> System.out.printf(
                        "| %s | %s | %s | %s | %s |%n",
                        miss.run().name(),
                        miss.point().kind().label(),
                        Units.bytes((double) miss.point().bytes()),
                        Units.seconds(miss.point().seconds()),
                        Units.seconds(miss.seconds())));
    }

    private static List<Miss> calibrated(MeasuredRun run) {
        Layout layout = Calibrator.layoutOf(Cluster.filled(run.machine(), run.nodes()));
        List<Calibration.Measurement> seen = new ArrayList<>();
        List<Point> unseen = new ArrayList<>();
        Map<Opcode, Integer> counts = new EnumMap<>(Opcode.class);
        for (Point point : run.scored()) {
            if (counts.merge(point.kind(), 1, Integer::sum) % 2 == 1) {
                seen.add(new Calibration.Measurement(
                        new Collective(point.kind(), (double) point.bytes(), layout), point.seconds(), Map.of()));
            } else {
                unseen.add(point);
            }
        }
        List<Library.Constant> free = new ArrayList<>(List.of(Library.Constant.values()));
        free.removeAll(Evidence.unidentified(
                seen.stream().map(Calibration.Measurement::collective).toList()));
        List<String> settings = new ArrayList<>();
        new Calibration(run.machine().library(), seen)
                .fit(free, Progress.NONE)
                .forEach((constant, value) ->
                        settings.add("collectives." + constant.key() + "=" + constant.format(value)));
        return simulate(run, run.machine().with(settings), unseen);
    }

    private static List<Miss> simulate(MeasuredRun run, Machine machine, List<Point> points) {
        CollectiveTimer timer = new CollectiveTimer(
                Cluster.filled(machine, run.nodes()),
                SimulationOptions.getDefaultInstance(),
                InProcess.TRANSLATOR,
                new Warnings());
        return points.stream()
                .map(point -> new Miss(
                        run,
                        point,
                        timer.time(point.kind(), point.bytes(), Progress.NONE).getSeconds()))
                .toList();
    }

    private static void add(Map<String, List<Double>> classes, String name, double error) {
        classes.computeIfAbsent(name, unseen -> new ArrayList<>()).add(error);
    }

    private static double mean(List<Miss> misses, Predicate<Miss> wanted) {
        return misses.stream().filter(wanted).mapToDouble(Miss::error).average().orElse(Double.NaN);
    }

    private static String percent(double error) {
        return Double.isNaN(error) ? "" : String.format(Locale.ROOT, "%.1f%%", 100 * error);
    }
}
