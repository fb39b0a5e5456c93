package dev.orrery.simulator.study;

import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.llm.file.Models;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.graph.v1.PutWorkloadRequest;
import dev.orrery.proto.graph.v1.RenderWorkloadRequest;
import dev.orrery.proto.graph.v1.TrainingSpec;
import dev.orrery.proto.simulator.v1.SimulateRequest;
import dev.orrery.proto.simulator.v1.StudyDefinition;
import dev.orrery.proto.simulator.v1.StudyWorkload;
import dev.orrery.proto.type.v1.FileChunk;
import dev.orrery.simulator.strategy.SearchSpace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a study simulates: it turns a point into a request. */
public final class Subject {

    private static final String TRANSLATION = "translation.";

    private final StudyFile study;
    private final StudyDefinition definition;
    private final SimulateRequest.Builder base = SimulateRequest.newBuilder();
    private final List<String> keys;
    private final Optional<ServingSubject> serving;

    public Subject(StudyFile study) {
        this.study = study;
        definition = study.definition;
        keys = Stream.concat(
                        study.settingsAt(Map.of()).keySet().stream(),
                        study.parameters.stream().map(Parameter::name))
                .toList();
        if (study.varies("workload") && study.config.find("workload").isPresent()) {
            throw study.config.get("workload").problem("the workload is also a parameter. Keep one.");
        }
        if (!definition.getOwnWorkload().isEmpty()) {
            base.setWorkload(definition.getOwnWorkload());
        } else if (definition.hasTraining()) {
            base.setTraining(definition.getTraining());
        } else if (study.varies("workload")) {
            checkWorkloads();
        } else if (definition.getWorkloadFilesCount() == 0) {
            name(study.config.get("workload"));
        }
        if (definition.hasMachineFile()) {
            base.getMachineBuilder().setFile(definition.getMachineFile());
        } else if (!keys.contains("machine")) {
            base.getMachineBuilder().setPreset(study.config.get("machine").text());
        }
        if (definition.hasChipFile()) {
            base.getMachineBuilder().setChipFile(definition.getChipFile());
        } else {
            study.config
                    .find("chip")
                    .ifPresent(name -> base.getMachineBuilder().addSettings("device.chip=" + name.text()));
        }
        if (!study.seeksLayouts()) {
            study.config
                    .find("nodes")
                    .ifPresent(nodes -> base.getMachineBuilder().setNodeCount(nodes.count()));
        }
        study.config.find("network").ifPresent(name -> base.getOptionsBuilder().setNetwork(name.text()));
        study.config
                .find("algorithm")
                .ifPresent(name -> base.getOptionsBuilder().setAlgorithm(name.text()));
        if (study.config.find("translation").filter(value -> !value.isMapping()).isPresent()
                && !definition.hasTranslationFile()) {
            throw study.config.get("translation").problem("there is no such file. Check the path.");
        }
        study.tokens.ifPresent(tokens -> base.getRunBuilder()
                .setTokenCount(tokens)
                .setPricePerHour(study.price.orElse(1.0))
                .setDeadlineSeconds(study.deadlineDays.orElse(0.0) * 86_400));
        if (study.config.find("faults").isPresent()) {
            if (!definition.hasFaultsFile()) {
                throw study.config.get("faults").problem("there is no such file. Check the path.");
            }
            base.getRunBuilder().setFaultTrace(definition.getFaultsFile());
        }
        checkKeys();
        serving = ServingSubject.isOf(study) ? Optional.of(new ServingSubject(study)) : Optional.empty();
    }

    /** Present if the model is served, and not trained. */
    public Optional<ServingSubject> serving() {
        return serving;
    }

    /** A translation works on a stored workload, so such a study's must be stored first, as this says. */
    public Optional<PutWorkloadRequest> toStore() {
        if (!isTranslated() || !base.getWorkload().isEmpty()) {
            return Optional.empty();
        }
        TrainingSpec training = base.getTraining();
        PutWorkloadRequest.Builder put = PutWorkloadRequest.newBuilder().addAllFiles(definition.getWorkloadFilesList());
        if (base.hasTraining()) {
            put.addFiles(
                    training.hasFile()
                            ? training.getFile()
                            : file(training.getModel(), "model: " + training.getModel()));
        }
        if (training.hasModelFile()) {
            put.addFiles(training.getModelFile());
        }
        put.getOptionsBuilder().addAllSettings(workloadSettings(Map.of()));
        return Optional.of(put.build());
    }

    /** The stored workload that it names, which others may replace or delete. */
    public Optional<String> sharedWorkload() {
        return Optional.of(base.getWorkload())
                .filter(name -> !name.isEmpty() && definition.getOwnWorkload().isEmpty());
    }

    /** The import that a point needs, if the workload came as files. */
    public Optional<RenderWorkloadRequest> importAt(Map<String, String> point) {
        List<FileChunk> files = study.varies("workload")
                ? workloadNamed(point.getOrDefault("workload", "")).getFilesList()
                : definition.getWorkloadFilesList();
        return files.isEmpty() || !base.getWorkload().isEmpty()
                ? Optional.empty()
                : Optional.of(RenderWorkloadRequest.newBuilder()
                        .addAllFiles(files)
                        .addAllSettings(workloadSettings(point))
                        .build());
    }

    public synchronized SimulateRequest requestAt(Map<String, String> point) {
        SimulateRequest.Builder request = base.build().toBuilder();
        List<String> translation = new ArrayList<>();
        study.settingsAt(point).forEach((key, value) -> {
            if (key.equals("nodes")) {
                request.getMachineBuilder()
                        .setNodeCount(Config.of(List.of("nodes=" + value))
                                .get("nodes")
                                .count());
            } else if (key.equals("machine") && definition.containsMachineFiles(value)) {
                request.getMachineBuilder().setFile(definition.getMachineFilesOrThrow(value));
            } else if (key.equals("machine")) {
                request.getMachineBuilder().setPreset(value);
            } else if (key.equals("workload")) {
                Optional.of(workloadNamed(value))
                        .filter(StudyWorkload::hasTraining)
                        .ifPresent(chosen -> request.setTraining(chosen.getTraining()));
            } else if (key.equals("chip")) {
                request.getMachineBuilder().addSettings("device.chip=" + value);
            } else if (key.equals("network")) {
                request.getOptionsBuilder().setNetwork(value);
            } else if (key.equals("algorithm")) {
                request.getOptionsBuilder().setAlgorithm(value);
            } else if (key.startsWith(TRANSLATION)) {
                translation.add(key.substring(TRANSLATION.length()) + "=" + value);
            } else if (!isWorkloadKey(key)) {
                request.getMachineBuilder().addSettings(key + "=" + value);
            }
        });
        if (request.hasTraining()) {
            request.getTrainingBuilder().addAllSettings(workloadSettings(point));
        }
        if (isTranslated()) {
            Config config = definition.hasTranslationFile()
                    ? Config.read(ReceivedFiles.single(definition.getTranslationFile()))
                    : study.config.section("translation");
            request.setTranslation(file("translation", config.with(translation).toYaml()));
        }
        return request.build();
    }

    private void name(Config workload) {
        if (workload.isMapping()) {
            base.getTrainingBuilder().setFile(file("workload", workload.toYaml()));
        } else if (Models.find(workload.text()).isPresent()) {
            base.getTrainingBuilder().setModel(workload.text());
        } else if (!study.seeksLayouts() && workload.text().matches("(workloads/)?[A-Za-z0-9][\\w.-]*")) {
            base.setWorkload(workload.text());
        } else {
            throw workload.problem("\"" + workload.text() + "\" is not a file or a model. "
                    + Names.suggest(workload.text(), Models.names()));
        }
    }

    /** One of the choices of the parameter {@code workload}. */
    private StudyWorkload workloadNamed(String choice) {
        if (definition.containsWorkloads(choice)) {
            return definition.getWorkloadsOrThrow(choice);
        }
        if (Models.find(choice).isEmpty()) {
            throw Problem.badInput(
                    "BAD_STUDY",
                    ("The workload \"" + choice + "\" is not a file or a model, which a workload that varies must be. "
                                    + Names.suggest(choice, Models.names()))
                            .strip());
        }
        return StudyWorkload.newBuilder()
                .setTraining(TrainingSpec.newBuilder().setModel(choice))
                .build();
    }

    private void checkWorkloads() {
        if (isTranslated()) {
            throw Problem.badInput(
                    "BAD_STUDY",
                    "A translation needs its workload stored, so the workload cannot vary. Run a study for each.");
        }
        study.parameters.stream()
                .filter(parameter -> parameter.name().equals("workload"))
                .forEach(parameter -> {
                    for (int i = 0; i < parameter.levels(); i++) {
                        workloadNamed(parameter.values().apply(SearchSpace.middle(i, parameter.levels())));
                    }
                });
    }

    private void checkKeys() {
        if (study.seeksLayouts() && !base.hasTraining()) {
            throw Problem.badInput(
                    "BAD_STUDY", "Only a training run has layouts. Give a model, a training file or a config.json.");
        }
        boolean stored = !base.getWorkload().isEmpty()
                && (!isTranslated() || definition.getOwnWorkload().isEmpty() || !hasSource());
        for (String key : keys) {
            if (isWorkloadKey(key) && (stored || (isTranslated() && study.varies(key)))) {
                throw Problem.badInput(
                        "BAD_STUDY",
                        key + " is set when a workload is imported, but "
                                + (stored
                                        ? "this one is stored, or is over 3 MiB. Give the key to \"orrery graph put\", or name a smaller file."
                                        : "a translation needs it stored, so the key cannot vary. Fix it under \"set\"."));
            }
        }
    }

    private boolean hasSource() {
        return definition.hasTraining()
                || definition.getWorkloadFilesCount() > 0
                || study.config
                        .find("workload")
                        .filter(value ->
                                value.isMapping() || Models.find(value.text()).isPresent())
                        .isPresent();
    }

    private boolean isTranslated() {
        return definition.hasTranslationFile()
                || study.config.find("translation").isPresent()
                || keys.stream().anyMatch(key -> key.startsWith(TRANSLATION));
    }

    private List<String> workloadSettings(Map<String, String> point) {
        return study.settingsAt(point).entrySet().stream()
                .filter(setting -> isWorkloadKey(setting.getKey()))
                .map(setting -> setting.getKey() + "=" + setting.getValue())
                .toList();
    }

    private static boolean isWorkloadKey(String key) {
        return WorkloadKeys.isSetting(key + "=");
    }

    private static FileChunk file(String name, String text) {
        return FileChunk.newBuilder().setName(name).setText(text).build();
    }
}
