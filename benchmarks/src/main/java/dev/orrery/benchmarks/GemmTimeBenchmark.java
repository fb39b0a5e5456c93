package dev.orrery.benchmarks;

import dev.orrery.hardware.Chip;
import dev.orrery.hardware.Chips;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.kernel.Gemm;
import dev.orrery.model.kernel.Kernel;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.table.Row;
import dev.orrery.model.table.TableReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.commons.math3.optim.InitialGuess;
import org.apache.commons.math3.optim.MaxEval;
import org.apache.commons.math3.optim.SimpleBounds;
import org.apache.commons.math3.optim.nonlinear.scalar.GoalType;
import org.apache.commons.math3.optim.nonlinear.scalar.ObjectiveFunction;
import org.apache.commons.math3.optim.nonlinear.scalar.noderiv.CMAESOptimizer;
import org.apache.commons.math3.random.MersenneTwister;

/**
 * Fits the GEMM time model to measurements, and scores it on series that were left out of the fit. The arguments are
 * the GPUs; by default all three.
 */
public final class GemmTimeBenchmark {
    private static final int FOLDS = 8;
    private static final List<String> KEYS = List.of(
            "matrix_efficiency=%.4g",
            "small_tile_cost=%.4g",
            "small_tile_power=%.4g",
            "last_wave_loss=%.4g",
            "ramp=%.0f B",
            "memory_efficiency=%.4g",
            "reread_cost=%.4g",
            "fill=%.4g s",
            "split=%.4g s",
            "choosiness=%.4g");
    // Those constants, and then the overhead of timing by the wall clock.
    private static final double[] LEAST = {0.6, 0, 0.1, 0, 0, 0.7, 0, 0, 0, 3, 0};
    private static final double[] MOST = {1, 0.4, 2, 1, 500, 1, 8, 10e-6, 30e-6, 100, 30e-6};

    private record Sample(String gpu, String series, boolean wallClock, Kernel kernel, double seconds) {}

    private GemmTimeBenchmark() {}

    public static void main(String[] args) {
        List<Sample> samples = new ArrayList<>();
        TableReader.read(
                InputFile.of(Path.of("../shared/gpu/timings/gemm.csv")),
                List.of("time_us"),
                row -> samples.add(sample(row)));
        for (String name : args.length > 0 ? args : new String[] {"h100", "a100", "v100"}) {
            Config gpu = Chips.config(name);
            // The costs of misalignment were read off the vocabulary sweep, so it cannot score them.
            List<Sample> own = samples.stream()
                    .filter(s -> s.gpu().equalsIgnoreCase(name) && !s.series().startsWith("vocab"))
                    .toList();
            List<String> series =
                    own.stream().map(Sample::series).distinct().sorted().toList();
            double[] all = fit(gpu, own);
            System.out.printf("%s: %s, wall clock %.1f us%n", name, constants(all), scaled(all, 10) * 1e6);
            show("shipped", errors(Chip.read(gpu), all, own));
            show("fitted", errors(gpu, all, own));
            show("left out", IntStream.range(0, FOLDS).parallel().boxed().flatMapToDouble(fold -> {
                Predicate<Sample> out = s -> series.indexOf(s.series()) % FOLDS == fold;
                return errors(
                        gpu,
                        fit(gpu, own.stream().filter(out.negate()).toList()),
                        own.stream().filter(out).toList());
            }));
        }
    }

    private static Sample sample(Row row) {
        long m = (long) row.number("m");
        long n = (long) row.number("n");
        long k = (long) row.number("k");
        boolean transA = row.text("trans_a").equals("T");
        boolean transB = row.text("trans_b").equals("T");
        // DeepBench is column-major, which is the transposed product in row-major terms.
        Gemm gemm = row.text("source").equals("deepbench")
                ? new Gemm(n, m, k, 1, transB, transA)
                : new Gemm(m, n, k, 1, transA, transB);
        Kernel kernel = Kernel.of(gemm, NumberType.FP16, gemm.bytes(NumberType.FP16, 2));
        return new Sample(
                row.text("gpu"),
                row.text("series"),
                row.text("source").equals("sizing"),
                kernel,
                row.number("time_us") * 1e-6);
    }

    /** Minimises the mean size of the log error, from the middle of the bounds. Neighbours in a sweep add little. */
    private static double[] fit(Config gpu, List<Sample> samples) {
        int stride = samples.size() > 1000 ? 3 : 1;
        List<Sample> thinned = IntStream.range(0, samples.size())
                .filter(i -> i % stride == 0)
                .mapToObj(samples::get)
                .toList();
        return new CMAESOptimizer(150, 0, true, 0, 0, new MersenneTwister(1), false, null)
                .optimize(
                        new MaxEval(Integer.MAX_VALUE),
                        new ObjectiveFunction(x -> errors(gpu, x, thinned)
                                .map(e -> Math.abs(Math.log1p(e)))
                                .average()
                                .orElseThrow()),
                        GoalType.MINIMIZE,
                        new InitialGuess(filled(0.5)),
                        new SimpleBounds(filled(0), filled(1)),
                        new CMAESOptimizer.Sigma(filled(0.25)),
                        new CMAESOptimizer.PopulationSize(12))
                .getPoint();
    }

    private static DoubleStream errors(Config gpu, double[] x, List<Sample> samples) {
        return errors(Chip.read(gpu.with(constants(x))), x, samples);
    }

    private static DoubleStream errors(Chip chip, double[] x, List<Sample> samples) {
        return samples.stream()
                .mapToDouble(s ->
                        (chip.price(s.kernel()).seconds() + (s.wallClock() ? scaled(x, 10) : 0)) / s.seconds() - 1);
    }

    private static List<String> constants(double[] x) {
        return IntStream.range(0, KEYS.size())
                .mapToObj(i -> String.format(Locale.ROOT, (i == 0 ? "" : "kernels.fit.") + KEYS.get(i), scaled(x, i)))
                .toList();
    }

    private static double scaled(double[] x, int i) {
        return LEAST[i] + Math.min(Math.max(x[i], 0), 1) * (MOST[i] - LEAST[i]);
    }

    private static double[] filled(double value) {
        return DoubleStream.generate(() -> value).limit(LEAST.length).toArray();
    }

    private static void show(String label, DoubleStream errors) {
        double[] sizes = errors.map(Math::abs).sorted().toArray();
        System.out.printf(
                "  %-8s %4d shapes: median %.1f%%, 90th percentile %.1f%%%n",
                label, sizes.length, 100 * sizes[sizes.length / 2], 100 * sizes[sizes.length * 9 / 10]);
    }
}
