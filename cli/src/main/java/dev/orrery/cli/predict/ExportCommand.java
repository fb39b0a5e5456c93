package dev.orrery.cli.predict;

import dev.orrery.cli.graph.WorkloadArgument;
import dev.orrery.cli.machine.MachineArgument;
import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.Uses;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Problem;
import dev.orrery.pages.BestPoint;
import dev.orrery.proto.graph.v1.ExportTrainingRequest;
import dev.orrery.proto.graph.v1.ExportTrainingResponse;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import dev.orrery.proto.graph.v1.TrainingSpec;
import dev.orrery.proto.simulator.v1.DescribeMachineRequest;
import dev.orrery.proto.simulator.v1.DescribeMachineResponse;
import dev.orrery.proto.simulator.v1.GetStudyRequest;
import dev.orrery.proto.simulator.v1.ResolveNamesRequest;
import dev.orrery.proto.simulator.v1.ResolveNamesResponse;
import dev.orrery.proto.simulator.v1.SimulatorServiceGrpc;
import dev.orrery.proto.simulator.v1.Study;
import dev.orrery.proto.simulator.v1.StudyServiceGrpc;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code orrery export}. */
@Command(
        name = "export",
        description = "Write the Megatron-LM script or torchtitan file that launches a training run.",
        footer = "%nExample:%n  orrery export megatron llama3-70b --machine dgx-h100 --nodes 8 > train.sh")
@Uses("--data")
public final class ExportCommand extends ClientCommand {
    @Parameters(index = "0", paramLabel = "FRAMEWORK", description = "megatron or torchtitan.")
    private String framework = "";

    @Parameters(index = "1", paramLabel = "WORKLOAD", description = "A model, a training file or a launch file.")
    private String workload = "";

    @Option(names = "--machine", paramLabel = "MACHINE", required = true, description = MachineArgument.HELP)
    private String machine = "";

    @Option(names = "--nodes", paramLabel = "N", description = MachineArgument.NODES_HELP)
    private @Nullable Integer nodes;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Change a value of the machine or the run.")
    private List<String> settings = new ArrayList<>();

    @Option(
            names = "--study",
            paramLabel = "NAME",
            description = "Take the best layout, and its nodes, from this study.")
    private @Nullable String study;

    @Override
    protected boolean storesData() {
        return study != null;
    }

    /** The study's keys go before the user's, which therefore override them. */
    private void takeBest(String name) {
        Study found = StudyServiceGrpc.newBlockingStub(channel("simulator"))
                .getStudy(GetStudyRequest.newBuilder().setName(name).build())
                .getStudy();
        if (!found.hasBest()) {
            throw Problem.badInput("NO_BEST_POINT", name + " has no best point. Resume it, or name another study.");
        }
        Map<String, String> best = new BestPoint(found).settings();
        if (nodes == null && best.containsKey("nodes")) {
            nodes = Config.of(List.of("nodes=" + best.get("nodes")))
                    .get("nodes")
                    .count();
        }
        settings.addAll(
                0,
                best.entrySet().stream()
                        .filter(entry -> entry.getKey().matches("ranks|(model|training|parallel|software)(\\..*)?"))
                        .map(entry -> entry.getKey() + "=" + entry.getValue())
                        .toList());
    }

    @Override
    protected void run() throws IOException {
        if (study != null) {
            takeBest(study);
        }
        var simulator = SimulatorServiceGrpc.newBlockingStub(channel("simulator"));
        ResolveNamesResponse names = simulator.resolveNames(ResolveNamesRequest.newBuilder()
                .setWorkload(WorkloadArgument.mayBeModel(workload) ? workload : "")
                .addAllSettings(settings)
                .build());
        DescribeMachineResponse described = simulator.describeMachine(DescribeMachineRequest.newBuilder()
                .setMachine(MachineArgument.choice(machine, nodes, names.getMachineSettingsList()))
                .build());
        TrainingSpec spec = new WorkloadArgument(workload, names.getModels(), List.of())
                .training(names.getWorkloadSettingsList())
                .orElseThrow(
                        () -> Problem.badInput(
                                "NOT_TRAINING",
                                workload
                                        + " is not a training run. Give a model from \"orrery model list\", a config.json, a training file or a launch file."));
        ExportTrainingResponse result = GraphServiceGrpc.newBlockingStub(channel("graph"))
                .exportTraining(ExportTrainingRequest.newBuilder()
                        .setFramework(framework)
                        .setSpec(spec)
                        .setTarget(described.getTrainingTarget())
                        .build());
        warn(described.getWarningsList());
        warn(result.getWarningsList());
        print(result, out -> out.print(result.getText()));
    }
}
