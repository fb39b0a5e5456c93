package dev.orrery.gpu.network;

import dev.orrery.gpu.matrix.Matrix;
import dev.orrery.gpu.matrix.Npy;
import dev.orrery.gpu.matrix.Safetensors;
import dev.orrery.gpu.matrix.Tensor;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.DoubleStream;

/** A small network with its weights and a batch of inputs. docs/gpu/neural-networks.md gives the format. */
public final class NetworkFile {
    final List<Layer> layers = new ArrayList<>();
    final Tensor inputs;
    final Optional<Tensor> labels;

    /** The files that it names are uploaded under those names. */
    public NetworkFile(InputFile file, Function<String, InputFile> files, Warnings warnings, Progress progress) {
        Config config = Config.read(file).allowing("weights", "inputs", "labels", "layers");

        Function<Config, InputFile> beside = path -> path.as(files);
        Optional<Safetensors> weights = config.find("weights").map(beside).map(Safetensors::new);
        Function<Config, Tensor> tensors = name -> name.text().matches("(?i).*\\.npy")
                ? Npy.read(beside.apply(name), warnings, progress)
                : name.as(
                        weights.orElseThrow(
                                        () -> name.problem(
                                                "this is not a .npy file. For a tensor's name, give a safetensors file as \"weights\"."))
                                ::read);
        inputs = tensors.apply(config.get("inputs"));
        List<Integer> shape = inputs.shape();
        if (shape.size() != 2 && shape.size() != 4) {
            throw config.get("inputs")
                    .problem(inputs + " is neither [samples, features] nor [samples, channels, height, width].");
        }
        Layer.Image image = shape.size() == 2
                ? new Layer.Image(shape.get(1), 1, 1)
                : new Layer.Image(shape.get(1), shape.get(2), shape.get(3));
        for (Config item : config.get("layers").items()) {
            Layer layer = new Layer(item, image, layers, tensors);
            Matrix.checkedSize(layer.name + "'s input", (long) samples() * layer.positions(), layer.weights.rows());
            layers.add(layer);
            image = layer.output;
        }
        if (layers.isEmpty()) {
            throw config.get("layers").problem("give a layer at least.");
        }
        int classes = Math.max(2, image.size());
        labels = config.find("labels").map(tensors);
        if (labels.isPresent()
                && (labels.get().values().length != samples()
                        || DoubleStream.of(labels.get().values())
                                .anyMatch(label -> label != (int) label || label < 0 || label >= classes))) {
            throw config.get("labels")
                    .problem("give a class from 0 to " + (classes - 1) + " for each of the " + samples() + " samples.");
        }
    }

    int samples() {
        return inputs.shape().get(0);
    }
}
