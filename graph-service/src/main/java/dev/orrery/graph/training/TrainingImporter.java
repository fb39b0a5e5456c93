package dev.orrery.graph.training;

import dev.orrery.graph.format.Importer;
import dev.orrery.llm.training.Training;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.BadStart;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.file.TrainingInput;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.graph.v1.TrainingTarget;
import java.util.List;

/** A training file, with the {@code config.json} that it names, or a {@code config.json} alone. */
public final class TrainingImporter implements Importer {

    @Override
    public String name() {
        return "training file";
    }

    @Override
    public boolean recognises(InputFile file) {
        return TrainingInput.recognises(file);
    }

    /** Keeps the settings apart, since a name and keys under it would otherwise replace one another. */
    @Override
    public Config settings(List<String> given) {
        return Config.ofTexts(given);
    }

    @Override
    public Workload read(List<InputFile> files, Config settings, Progress progress) {
        List<InputFile> models = files.stream().filter(TrainingInput::isModel).toList();
        List<InputFile> runs = files.stream()
                .filter(file -> recognises(file) && !models.contains(file))
                .toList();
        if (runs.isEmpty() || models.isEmpty()) {
            // Defaults would otherwise stand in for a file that was meant to be read.
            BadStart.check(files.stream()
                    .filter(file ->
                            !recognises(file) && BadStart.ofCompanion(file).isPresent())
                    .toList());
        }
        return new Training(
                        only(runs.isEmpty() ? models : runs),
                        models.isEmpty() ? null : only(models),
                        settings.items().stream().map(Config::text).toList(),
                        TrainingTarget.getDefaultInstance(),
                        Targets.deviceOf(TrainingTarget.getDefaultInstance()),
                        progress)
                .generate();
    }
}
