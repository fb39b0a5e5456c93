package dev.orrery.cli.study;

import dev.orrery.cli.graph.HuggingFaceCache;
import dev.orrery.cli.graph.WorkloadArgument;
import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.LocalFiles;
import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.kit.transfer.RemoteWorkloads;
import dev.orrery.model.config.Config;
import dev.orrery.proto.graph.v1.ImportOptions;
import dev.orrery.proto.graph.v1.TrainingSpec;
import dev.orrery.proto.simulator.v1.Setting;
import dev.orrery.proto.simulator.v1.StudyDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers the files that a study names, since a service opens no paths. */
final class StudyFiles {
    /** A larger workload does not fit in a request, and is stored. */
    private static final long MOST_INLINE_BYTES = 3 << 20;

    private final ClientCommand command;
    private final StudyDefinition.Builder definition = StudyDefinition.newBuilder();
    private final Config inFile;
    private final Config given;
    private final Path folder;
    private boolean kept;

    StudyFiles(ClientCommand command, @Nullable Path file, List<Setting> flags, List<String> settings)
            throws IOException {
        this.command = command;
        definition.addAllValues(flags).addAllSettings(settings);
        if (file != null) {
            definition.setFile(LocalFiles.small(file));
        }
        inFile = file == null ? Config.of(List.of()) : Config.read(ReceivedFiles.single(definition.getFile()));
        Config flagged = Config.of(List.of());
        for (Setting flag : flags) {
            flagged = flagged.withText(flag.getKey(), flag.getText());
        }
        given = flagged.with(settings.stream()
                .filter(setting -> setting.matches("(?is)\\s*(workload|machine|chip|translation)\\s*=.*"))
                .toList());
        folder = file == null ? Path.of("") : file.resolveSibling("");
        Optional<Path> workload = pathOf("workload");
        if (workload.isPresent()) {
            addWorkload(workload.get());
        }
        Optional<Path> machine = pathOf("machine").filter(Files::isRegularFile);
        if (machine.isPresent()) {
            definition.setMachineFile(LocalFiles.small(machine.get()));
        }
        Optional<Path> chip = pathOf("chip").filter(Files::isRegularFile);
        if (chip.isPresent()) {
            definition.setChipFile(LocalFiles.small(chip.get()));
        }
        Optional<Path> translation = pathOf("translation");
        if (translation.isPresent()) {
            definition.setTranslationFile(LocalFiles.small(translation.get()));
        }
    }

    StudyDefinition definition() {
        return definition.build();
    }

    /** Leaves what was uploaded to the study, which has started. */
    void keep() {
        kept = true;
    }

    /** A path in the study file is looked for beside it first. */
    private Optional<Path> pathOf(String key) {
        return given.find(key)
                .or(() -> inFile.find(key))
                .filter(value -> !value.isMapping() && value.text().indexOf('\0') < 0)
                .flatMap(value -> Stream.of(given.find(key).isPresent() ? Path.of("") : folder, Path.of(""))
                        .map(base -> base.resolve(value.text()))
                        .filter(path -> Files.exists(path)
                                || HuggingFaceCache.configOf(path.toString()).isPresent())
                        .findFirst());
    }

    private void addWorkload(Path path) throws IOException {
        WorkloadArgument workload = WorkloadArgument.of(command, path.toString());
        Optional<TrainingSpec> training = workload.training(List.of());
        if (training.isPresent()) {
            definition.setTraining(training.get());
            return;
        }
        List<Path> files = LocalFiles.expand(path, 1);
        if (files.stream().mapToLong(file -> file.toFile().length() + 256).sum() <= MOST_INLINE_BYTES) {
            for (Path file : files) {
                definition.addWorkloadFiles(LocalFiles.small(file));
            }
            return;
        }
        String name =
                workload.upload(command, ImportOptions.getDefaultInstance()).getName();
        definition.setOwnWorkload(name);
        command.atEnd(() -> {
            if (!kept) {
                RemoteWorkloads.delete(command.channel("graph"), name);
            }
        });
    }
}
