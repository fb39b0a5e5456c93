package dev.orrery.llm.file;

import dev.orrery.llm.work.Software;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.file.TrainingInput;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.proto.graph.v1.TrainingTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a run: settings over a file, over the preset or {@code config.json} that either names.
 *
 * @param keys all of them, with {@code model} spelt out
 * @param defaults those that a preset or a profile's absence gave
 */
public record TrainingFile(Config keys, Software software, List<String> defaults) {

    /** A model's name, unless it is empty, overrides the file's.  */
    public static TrainingFile read(
            String modelName,
            @Nullable InputFile file,
            @Nullable InputFile modelFile,
            List<String> settings,
            TrainingTarget machine,
            Warnings warnings) {
        return read(modelName, file, modelFile, settings, machine, warnings, layer -> {
            if (layer.find("serving").or(() -> layer.find("load")).isPresent()) {
                throw layer.problem("these are the keys of serving, and not of training. Use \"orrery infer\".");
            }
            layer.allowing("model", "training", "parallel", "software", "checkpoint", "ranks", "measured");
        });
    }

    /** Any file that names a model as a training file does. The check is given the file, and each setting. */
    public static TrainingFile read(
            String modelName,
            @Nullable InputFile file,
            @Nullable InputFile modelFile,
            List<String> settings,
            Warnings warnings,
            Consumer<Config> check) {
        return read(modelName, file, modelFile, settings, TrainingTarget.getDefaultInstance(), warnings, check);
    }

    private static TrainingFile read(
            String modelName,
            @Nullable InputFile file,
            @Nullable InputFile modelFile,
            List<String> settings,
            TrainingTarget machine,
            Warnings warnings,
            Consumer<Config> check) {
        boolean bare = file != null && TrainingInput.isModel(file);
        Config none = Config.of(List.of());
        // Each setting is its own layer, so that "model=llama3-8b" and "model.layers=4" both count.
        List<Config> layers = new ArrayList<>();
        layers.add(modelName.isEmpty() ? none : none.withText("model", modelName));
        settings.forEach(setting -> layers.add(Config.of(List.of(setting))));
        if (file != null && !bare) {
            layers.add(
                    0,
                    TrainingInput.isLaunchFile(file)
                            ? launch(file, layers, modelFile, machine.getRankCount(), warnings)
                            : TrainingInput.isCalculonExecution(file)
                                    ? Calculon.execution(file, warnings)
                                    : Config.read(file));
        }
        layers.forEach(check);
        Config own = merged(layers);
        Optional<Config> model = lastName(layers, "model");
        Config base = none;
        if (model.isPresent()) {
            base = named(model.get(), modelFile, warnings);
        } else if (file != null && bare) {
            base = modelOf(file, warnings);
        } else if (file != null
                && (TrainingInput.isCalculonExecution(file) || TrainingInput.isDeepSpeed(file))
                && own.section("model").find("hidden").isEmpty()) {
            if (modelFile == null) {
                throw Problem.badInput(
                        "NO_MODEL", file.name() + ": this kind of file names no model. Add --set model=MODEL.json.");
            }
            base = modelOf(modelFile, warnings);
        } else if (own.find("model").isEmpty()) {
            throw own.problem("the key \"model\" is missing. Give a model's sizes, the path of a config.json, or one"
                    + " of " + String.join(", ", Models.names()) + ".");
        }
        Optional<Config> profile = own.section("software").find("like").or(() -> lastName(layers, "software"));
        String usual = machine.getSoftware().isEmpty() ? Software.STANDARD : machine.getSoftware();
        Config standard = none.withText("software", usual).get("software");
        Optional<String> sequence = base.section("training")
                .find("sequence")
                .filter(unused -> own.section("training").find("sequence").isEmpty())
                .map(value -> "training.sequence=" + value.text());
        return new TrainingFile(
                own.over(base),
                Software.read(profile.orElse(standard), own.section("software")),
                Stream.concat(sequence.stream(), Stream.of("software=" + usual).filter(unused -> profile.isEmpty()))
                        .toList());
    }

    private static Config merged(List<Config> layers) {
        return layers.stream()
                .map(layer -> withoutName(withoutName(layer, "model"), "software"))
                .reduce((lower, upper) -> upper.over(lower))
                .orElseThrow();
    }

    private static Config launch(
            InputFile file, List<Config> settings, @Nullable InputFile modelFile, int machineRanks, Warnings warnings) {
        Optional<Config> model = lastName(settings, "model")
                .map(name -> named(name, modelFile, new Warnings()).without("training"));
        Config given = model.map(merged(settings)::over).orElseGet(() -> merged(settings));
        // A profile that is asked for by its name stands in place of the framework's.
        Optional<Config> profile = lastName(settings, "software");
        LaunchKeys keys = new LaunchKeys(file.name(), given, model.isPresent(), machineRanks, warnings);
        if (TrainingInput.isDeepSpeed(file)) {
            DeepSpeed.read(file, keys);
        } else if (TrainingInput.isMegatron(file)) {
            Megatron.read(file, keys);
        } else {
            Torchtitan.read(file, keys);
        }
        return profile.isPresent() ? keys.finish().without("software") : keys.finish();
    }

    private static Config modelOf(InputFile file, Warnings warnings) {
        return TrainingInput.isCalculonModel(file) ? Calculon.model(file, warnings) : HuggingFace.read(file, warnings);
    }

    private static Config named(Config model, @Nullable InputFile modelFile, Warnings warnings) {
        Optional<String> preset = Models.find(model.text());
        if (preset.isPresent()) {
            return Models.config(preset.get());
        } else if (modelFile != null) {
            return modelOf(modelFile, warnings);
        }
        throw Problem.badInput(
                "UNKNOWN_MODEL",
                model.place() + ": \"" + model.text() + "\" is neither a preset nor a config.json that is there. "
                        + Names.suggest(model.text(), Models.names()));
    }

    private static Optional<Config> name(Config layer, String key) {
        return layer.find(key).filter(value -> !value.isMapping());
    }

    private static Optional<Config> lastName(List<Config> layers, String key) {
        return layers.stream().flatMap(layer -> name(layer, key).stream()).reduce((earlier, later) -> later);
    }

    private static Config withoutName(Config layer, String key) {
        return name(layer, key).isPresent() ? layer.without(key) : layer;
    }
}
