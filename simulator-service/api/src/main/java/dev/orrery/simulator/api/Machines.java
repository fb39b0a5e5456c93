package dev.orrery.simulator.api;

import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.proto.simulator.v1.CalibrateMachineRequest;
import dev.orrery.proto.simulator.v1.CalibrateMachineResponse;
import dev.orrery.proto.simulator.v1.DescribeMachineResponse;
import dev.orrery.proto.simulator.v1.ListMachinesResponse;
import dev.orrery.proto.simulator.v1.MachineChoice;
import dev.orrery.simulator.calibration.Calibrator;
import dev.orrery.simulator.calibration.Sweep;
import dev.orrery.simulator.calibration.Sweeps;
import dev.orrery.simulator.machine.AstraSystemFile;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.machine.Machine;
import dev.orrery.simulator.machine.Presets;
import dev.orrery.simulator.prediction.MachineReport;
import dev.orrery.simulator.prediction.TrainingTargets;
import java.util.ArrayList;
import java.util.List;

/** Finds and describes the machines that requests name. */
final class Machines {
    private Machines() {}

    static Machine read(MachineChoice choice, Warnings warnings) {
        List<String> settings = new ArrayList<>();
        if (choice.hasAstraSystem()) {
            settings.addAll(AstraSystemFile.settings(ReceivedFiles.single(choice.getAstraSystem()), warnings));
        }
        settings.addAll(choice.getSettingsList());
        return choice.hasChipFile()
                ? read(choice, List.of(), warnings).with(ReceivedFiles.single(choice.getChipFile()), settings, warnings)
                : read(choice, settings, warnings);
    }

    private static Machine read(MachineChoice choice, List<String> settings, Warnings warnings) {
        return switch (choice.getSourceCase()) {
            case PRESET -> Machine.preset(choice.getPreset(), settings, warnings);
            case FILE -> Machine.read(ReceivedFiles.single(choice.getFile()), settings, warnings);
            case SOURCE_NOT_SET ->
                throw Problem.badInput(
                        "NO_MACHINE",
                        "No machine was named. Give --machine with a file or one of "
                                + String.join(", ", Presets.FILES.names()) + ".");
        };
    }

    static CalibrateMachineResponse calibrate(
            CalibrateMachineRequest request, RemoteTranslator translator, Progress progress) {
        Warnings warnings = new Warnings();
        MachineChoice.Builder choice = request.getMachine().toBuilder();
        List<Sweep> sweeps = Sweeps.read(
                request.getLogsList().stream().map(ReceivedFiles::single).toList(),
                request.getKindsList(),
                choice.getNodeCount(),
                request.getRanksPerNode(),
                warnings);
        Sweeps.presetOf(sweeps).ifPresent(preset -> {
            if (!choice.hasPreset() && !choice.hasFile()) {
                choice.setPreset(preset);
                warnings.add("The logs' GPU is that of " + preset
                        + ", so its links are assumed. Give --machine for others.");
            } else if (choice.hasPreset() && !preset.startsWith(Names.normalise(choice.getPreset()))) {
                warnings.add("The logs' GPU is that of " + preset + ", not of " + choice.getPreset() + ".");
            }
        });
        return new Calibrator(translator, fit -> translator.stub().fitLibrary(fit), warnings, progress)
                .calibrate(read(choice.build(), warnings), sweeps);
    }

    static ListMachinesResponse list() {
        ListMachinesResponse.Builder all = ListMachinesResponse.newBuilder();
        for (String name : Presets.FILES.names()) {
            all.addMachines(MachineReport.of(Cluster.filled(Machine.preset(name, List.of(), new Warnings()), 1)));
        }
        return all.build();
    }

    static DescribeMachineResponse describe(MachineChoice choice) {
        Warnings warnings = new Warnings();
        Machine machine = read(choice, warnings);
        boolean asShipped = choice.hasPreset() && choice.getSettingsCount() == 0 && !choice.hasChipFile();
        return DescribeMachineResponse.newBuilder()
                .setMachine(MachineReport.of(Cluster.filled(machine, choice.getNodeCount())))
                .setTrainingTarget(TrainingTargets.of(machine, choice.getNodeCount()).toBuilder()
                        .setChip(machine.deviceConfig().toYaml()))
                .setYaml(
                        asShipped
                                ? Presets.text(choice.getPreset())
                                : machine.config().toYaml())
                .addAllWarnings(warnings.toList())
                .build();
    }
}
