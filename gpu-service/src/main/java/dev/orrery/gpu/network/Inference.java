package dev.orrery.gpu.network;

import dev.orrery.gpu.arithmetic.Arithmetic;
import dev.orrery.gpu.gemm.Golden;
import dev.orrery.gpu.gemm.HalfKernel;
import dev.orrery.gpu.gemm.Operands;
import dev.orrery.gpu.gemm.Product;
import dev.orrery.gpu.gemm.Tiling;
import dev.orrery.gpu.matrix.Matrix;
import dev.orrery.gpu.number.FloatFormat;
import dev.orrery.gpu.number.IntFormat;
import dev.orrery.gpu.number.NumberFormat;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import dev.orrery.model.problem.Warnings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A network's run without faults in one arithmetic, and what becomes of an error in one layer's GEMM. Immutable. */
public final class Inference {
    /** A sample's prediction when its outputs hold a NaN. */
    private static final int NO_CLASS = -1;

    private static final Map<NumberFormat, Double> LARGEST_FP8 =
            Map.of(FloatFormat.E4M3, 448.0, FloatFormat.E5M2, 57344.0);

    /** Makes the tiling of a GEMM. */
    @FunctionalInterface
    public interface Tiler {
        Tiling of(int m, int n, int k);
    }

    /**
     * What the network's outputs suffer.
     *
     * @param error the largest change of an output; infinite if one is no longer finite
     */
    public record Harm(int changedPredictions, double error) {
        public static final Harm NONE = new Harm(0, 0);

        public Harm and(Harm other) {
            return new Harm(changedPredictions + other.changedPredictions, Math.max(error, other.error));
        }
    }

    /** One layer's GEMM, where a step of A stands for {@code inputScale} and one of D for {@code outputScale}. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Stage(Layer layer, Operands operands, int[] d, double inputScale, double outputScale) {
        int elements() {
            return layer.positions() * layer.weights.columns();
        }

        double[] finish(int[] patterns, int from, double[][] earlier) {
            return layer.finish(
                    at -> operands.arithmetic().output().decode(patterns[from + at]) * outputScale, earlier);
        }
    }

    private final NetworkFile network;
    private final List<Stage> stages = new ArrayList<>();

    /** By sample, and then by layer. */
    private final double[][][] outputs;

    public Inference(NetworkFile network, Arithmetic arithmetic, Tiler tiler, Warnings warnings, Progress progress) {
        this.network = network;
        outputs = new double[network.samples()][network.layers.size()][];
        int size = network.inputs.values().length / outputs.length;
        IntFunction<double[]> arriving =
                sample -> Arrays.copyOfRange(network.inputs.values(), sample * size, (sample + 1) * size);
        for (Layer layer : network.layers) {
            int number = stages.size();
            Matrix a = patches(layer, arriving);
            double inputScale = scaleOf(a, arithmetic);
            double weightScale = scaleOf(layer.weights, arithmetic);
            Operands operands = new Operands(
                    arithmetic,
                    tiler.of(a.rows(), layer.weights.columns(), a.columns()),
                    a.dividedBy(inputScale),
                    layer.weights.dividedBy(weightScale),
                    layer.bias == null ? null : layer.bias.dividedBy(inputScale * weightScale),
                    warnings,
                    progress);
            Stage stage = new Stage(
                    layer,
                    operands,
                    Product.of(operands, HalfKernel.best(), progress),
                    inputScale,
                    inputScale * weightScale);
            stages.add(stage);
            Reservation.reserve((long) Double.BYTES * outputs.length * layer.output.size());
            for (int sample = 0; sample < outputs.length; sample++) {
                outputs[sample][number] = stage.finish(stage.d(), sample * stage.elements(), outputs[sample]);
            }
            arriving = sample -> outputs[sample][number];
        }
        if (!DoubleStream.of(results()).allMatch(Double::isFinite)) {
            throw Problem.badInput(
                    "BAD_NETWORK",
                    "Without any fault, the network's outputs are NaN or infinite in " + arithmetic.label()
                            + ". Check its weights, or use a wider format.");
        }
    }

    public List<String> names() {
        return stages.stream().map(stage -> stage.layer().name).toList();
    }

    public Operands operands(int layer) {
        return stages.get(layer).operands();
    }

    public Golden golden(int layer) {
        return new Golden(operands(layer), stages.get(layer).d());
    }

    public int samples() {
        return outputs.length;
    }

    /** The last layer's outputs, sample by sample. */
    public double[] results() {
        return Stream.of(outputs)
                .flatMapToDouble(own -> DoubleStream.of(own[own.length - 1]))
                .toArray();
    }

    /** The share of samples that get their label without faults, if there are labels. */
    public Optional<Double> accuracy() {
        return network.labels.map(labels -> (double) IntStream.range(0, samples())
                        .filter(sample -> predicted(outputs[sample][stages.size() - 1]) == labels.values()[sample])
                        .count()
                / samples());
    }

    /** The sample to which an element of a layer's D belongs. */
    public int sampleOf(int layer, int index) {
        return index / stages.get(layer).elements();
    }

    /** Runs the later layers, without faults, on one sample whose elements of a layer's D have these patterns, by index. */
    public Harm carry(int layer, int sample, Map<Integer, Integer> changes) {
        double[][] golden = outputs[sample];
        double[][] own = golden.clone();
        for (int i = layer; i < stages.size(); i++) {
            Stage stage = stages.get(i);
            int first = sample * stage.elements();
            int[] d = Arrays.copyOfRange(stage.d(), first, first + stage.elements());
            if (i == layer) {
                changes.forEach((index, pattern) -> d[index - first] = pattern);
            } else {
                multiply(stage, sample, own[i - 1], d);
            }
            own[i] = stage.finish(d, 0, own);
            if (i == layer && Arrays.equals(own[i], golden[i])) {
                return Harm.NONE;
            }
        }
        double[] before = golden[golden.length - 1];
        double[] after = own[own.length - 1];
        double error = IntStream.range(0, after.length)
                .mapToDouble(i -> Math.abs(after[i] - before[i]))
                .max()
                .orElseThrow();
        return new Harm(
                predicted(before) == predicted(after) ? 0 : 1, Double.isNaN(error) ? Double.POSITIVE_INFINITY : error);
    }

    /** Computes again those of a sample's rows of D whose rows of A have changed. */
    private static void multiply(Stage stage, int sample, double[] arriving, int[] d) {
        Layer layer = stage.layer();
        Operands operands = stage.operands();
        int columns = layer.weights.columns();
        int[] patterns = new int[operands.depth()];
        double most = fp8Range(operands.arithmetic()).orElse(Double.POSITIVE_INFINITY);
        for (int position = 0; position < layer.positions(); position++) {
            int row = sample * layer.positions() + position;
            for (int term = 0; term < layer.weights.rows(); term++) {
                double value = layer.patch(arriving, position, term) / stage.inputScale();
                patterns[term] = operands.arithmetic().input().encode(Math.max(-most, Math.min(most, value)));
            }
            if (!operands.hasRow(row, patterns)) {
                for (int column = 0; column < columns; column++) {
                    d[position * columns + column] = operands.element(row, patterns, column);
                }
            }
        }
    }

    /** What fills the range of int8 or fp8 with one tensor. */
    private static double scaleOf(Matrix tensor, Arithmetic arithmetic) {
        if (arithmetic.input() == IntFormat.INT8) {
            return tensor.int8Scale();
        }
        return fp8Range(arithmetic)
                .map(most -> tensor.largest() / most)
                .filter(scale -> scale > 0 && Double.isFinite(scale))
                .orElse(1.0);
    }

    /** A float16 accumulator has no room for the products of scaled operands. */
    private static Optional<Double> fp8Range(Arithmetic arithmetic) {
        return Optional.ofNullable(
                arithmetic.output() == FloatFormat.FP16 ? null : LARGEST_FP8.get(arithmetic.input()));
    }

    private Matrix patches(Layer layer, IntFunction<double[]> arriving) {
        int terms = layer.weights.rows();
        int each = layer.positions() * terms;
        Reservation.reserve((long) Double.BYTES * samples() * each);
        double[] values = new double[samples() * each];
        for (int sample = 0; sample < samples(); sample++) {
            double[] own = arriving.apply(sample);
            for (int at = 0; at < each; at++) {
                values[sample * each + at] = layer.patch(own, at / terms, at % terms);
            }
        }
        return new Matrix(layer.name + "'s input", samples() * layer.positions(), terms, values);
    }

    /** The largest output's class. A single output is a logit, and predicts class 1 if it is above 0. */
    private static int predicted(double[] scores) {
        if (DoubleStream.of(scores).anyMatch(Double::isNaN)) {
            return NO_CLASS;
        }
        int best = 0;
        for (int i = 1; i < scores.length; i++) {
            best = scores[i] > scores[best] ? i : best;
        }
        return scores.length == 1 && scores[0] > 0 ? 1 : best;
    }
}
