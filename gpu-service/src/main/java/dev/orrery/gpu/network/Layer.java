package dev.orrery.gpu.network;

import dev.orrery.gpu.matrix.Matrix;
import dev.orrery.gpu.matrix.Tensor;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Names;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import org.apache.commons.math3.special.Erf;
import org.jspecify.annotations.Nullable;

/**
 * A convolution or a linear layer as a GEMM, with what follows it: a residual sum, an activation and pooling. A linear layer
 * is a convolution of a 1 x 1 image. Values lie as PyTorch has them, channel by channel.
 */
final class Layer {
    /** The channels, height and width of one sample. */
    record Image(int channels, int height, int width) {
        int size() {
            return channels * height * width;
        }
    }

    private enum Activation {
        NONE,
        RELU,
        GELU,
        SILU,
        SIGMOID,
        TANH;

        double of(double x) {
            return switch (this) {
                case NONE -> x;
                case RELU -> Math.max(0, x);
                case GELU -> x * (1 + Erf.erf(Math.max(-40, Math.min(40, x)) / Math.sqrt(2))) / 2;
                case SILU -> x / (1 + StrictMath.exp(-x));
                case SIGMOID -> 1 / (1 + StrictMath.exp(-x));
                case TANH -> StrictMath.tanh(x);
            };
        }
    }

    final String name;
    final Matrix weights;
    final @Nullable Matrix bias;

    /** The earlier layer whose output is added, or -1. */
    final int added;

    final Image output;
    private final Image input;
    private final Image product;
    private final int kernelHeight;
    private final int kernelWidth;
    private final int stride;
    private final int padding;
    private final Activation activation;
    private final int pool;
    private final boolean averages;

    Layer(Config config, Image arriving, List<Layer> earlier, Function<Config, Tensor> tensors) {
        boolean linear = config.find("conv").isEmpty();
        if (linear) {
            config.allowing("linear", "conv", "name", "bias", "add", "activation");
        } else {
            config.allowing(
                    "conv", "name", "bias", "add", "activation", "stride", "padding", "max_pool", "average_pool");
        }
        Config named = config.get(linear ? "linear" : "conv");
        Tensor kernel = tensors.apply(named);
        name = config.find("name")
                .map(Config::text)
                .orElse(named.text().replaceFirst("(?i)([._]weight)?(\\.npy)?$", ""));
        if (earlier.stream().anyMatch(layer -> layer.name.equals(name))) {
            throw config.problem("an earlier layer is named " + name + " too. Give this a name.");
        }
        input = linear ? new Image(arriving.size(), 1, 1) : arriving;
        if (kernel.shape().size() != (linear ? 2 : 4) || kernel.shape().get(1) != input.channels()) {
            throw named.problem(kernel + " does not fit what arrives. It needs PyTorch's shape, [outputs, "
                    + input.channels() + (linear ? "]." : ", height, width]."));
        }
        weights = kernel.flattened().transposed();
        bias = config.find("bias")
                .map(value -> {
                    Tensor given = tensors.apply(value);
                    if (given.values().length != weights.columns()) {
                        throw value.problem(
                                given + " does not have a value for each of the " + weights.columns() + " outputs.");
                    }
                    return new Matrix(given.name(), 1, weights.columns(), given.values());
                })
                .orElse(null);
        kernelHeight = linear ? 1 : kernel.shape().get(2);
        kernelWidth = linear ? 1 : kernel.shape().get(3);
        stride = config.find("stride").map(Config::count).orElse(1);
        padding =
                config.find("padding").map(value -> (int) value.whole(0, 1024)).orElse(0);
        product = new Image(
                weights.columns(),
                Math.floorDiv(input.height() + 2 * padding - kernelHeight, stride) + 1,
                Math.floorDiv(input.width() + 2 * padding - kernelWidth, stride) + 1);
        activation = config.find("activation")
                .map(value ->
                        value.choice("activation", List.of(Activation.values()), each -> Names.normalise(each.name())))
                .orElse(Activation.NONE);
        averages = config.find("average_pool").isPresent();
        if (averages && config.find("max_pool").isPresent()) {
            throw config.problem("give max_pool or average_pool, not both.");
        }
        pool = config.find(averages ? "average_pool" : "max_pool")
                .map(Config::count)
                .orElse(1);
        output = new Image(product.channels(), product.height() / pool, product.width() / pool);
        if (output.height() < 1 || output.width() < 1) {
            throw config.problem("the image of " + input.height() + " x " + input.width()
                    + " is too small for this kernel and pooling.");
        }
        Matrix.checkedSize(name + "'s output", (long) product.height() * product.width(), product.channels());
        added = config.find("add")
                .map(value -> {
                    Layer other = value.choice("earlier layer", earlier, layer -> layer.name);
                    if (!other.output.equals(product)) {
                        throw value.problem("its output does not have the shape of this layer's.");
                    }
                    return earlier.indexOf(other);
                })
                .orElse(-1);
    }

    /** The rows of the GEMM that one sample makes. */
    int positions() {
        return product.height() * product.width();
    }

    /** An element of one sample's rows of A (im2col). */
    double patch(double[] sample, int position, int term) {
        int y = position / product.width() * stride - padding + term / kernelWidth % kernelHeight;
        int x = position % product.width() * stride - padding + term % kernelWidth;
        return y < 0 || y >= input.height() || x < 0 || x >= input.width()
                ? 0
                : sample[(term / (kernelHeight * kernelWidth) * input.height() + y) * input.width() + x];
    }

    /** One sample's output, from its rows of D and its outputs of the earlier layers. */
    double[] finish(IntToDoubleFunction d, double[][] earlier) {
        double[] result = new double[output.size()];
        for (int at = 0; at < result.length; at++) {
            int channel = at / (output.height() * output.width());
            int corner = (at / output.width() % output.height() * product.width() + at % output.width()) * pool;
            for (int i = 0; i < pool * pool; i++) {
                int position = corner + i / pool * product.width() + i % pool;
                double value = activation.of(d.applyAsDouble(position * product.channels() + channel)
                        + (added < 0 ? 0 : earlier[added][channel * positions() + position]));
                result[at] =
                        averages ? result[at] + value / (pool * pool) : i == 0 ? value : Math.max(result[at], value);
            }
        }
        return result;
    }
}
