package dev.orrery.cli.paragraph;

import dev.orrery.cli.graph.WorkloadArgument;
import dev.orrery.cli.graph.WorkloadOutput;
import dev.orrery.cli.shell.LocalFiles;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.graph.v1.BridgeHloRequest;
import dev.orrery.proto.graph.v1.BridgeHloResponse;
import dev.orrery.proto.graph.v1.BridgeOptions;
import dev.orrery.proto.graph.v1.BuilderServiceGrpc;
import dev.orrery.proto.graph.v1.Passes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "hlo_bridge",
        preprocessor = AbseilFlags.class,
        description = "Turn XLA HLO into a composite graph with times.",
        footer =
                "%nExample:%n  orrery paragraph hlo_bridge --hlo_module=examples/transformer.hlo --output_graph=step.pb --num_replicas=16")
final class HloBridgeTool extends Tool {
    @Option(names = "--hlo_module", paramLabel = "FILE", required = true, description = "HLO text.")
    Path module = Path.of("");

    @Option(names = "--output_graph", paramLabel = "FILE", required = true, description = OUTPUT)
    Path output = Path.of("");

    @Option(
            names = "--num_replicas",
            paramLabel = "N",
            description = "Replicas; also divides the profile's occurrences (default: 1).")
    int replicas = 1;

    @Option(names = "--estimate_tflops", paramLabel = "RATE", description = "In TFLOP/s (default: 125).")
    double teraflops = 125;

    @Option(names = "--estimate_ttrps", paramLabel = "RATE", description = "10^12 transcendentals/s (default: 125).")
    double transcendentals = 125;

    @Option(names = "--estimate_gibps", paramLabel = "RATE", description = "Memory, in GiB/s (default: 900).")
    double gibibytes = 900;

    @Option(names = "--enforce_postorder", description = "Chain the instructions, which removes all overlap.")
    boolean enforcePostorder;

    @Option(names = "--trim_graph", description = "Remove the subroutines of calls that cost nothing.")
    boolean trim;

    @Option(names = "--profiled_data", description = "Use the profile.")
    boolean profiled;

    @Option(names = "--profiled_data_file", paramLabel = "FILE", description = "The profile: HLO op stats as CSV.")
    String profile = "";

    @Option(
            names = "--time_from_trace",
            arity = "0..1",
            fallbackValue = "true",
            description = "Take computations' time, ops and bytes from the profile (default: true).")
    boolean times = true;

    @Option(
            names = "--instructions_from_trace",
            arity = "0..1",
            fallbackValue = "true",
            description = "Computations that the profile lacks cost nothing (default: true).")
    boolean instructions = true;

    @Option(
            names = "--loop_counters_from_trace",
            arity = "0..1",
            fallbackValue = "true",
            description = "Take trip counts from the profile (default: true).")
    boolean trips = true;

    @Option(names = "--set", paramLabel = "KEY=VALUE", description = "Give a value that the module lacks.")
    List<String> settings = new ArrayList<>();

    @Override
    protected void run() throws IOException {
        if (profiled && profile.isEmpty()) {
            throw Problem.badInput("NO_PROFILE", "--profiled_data needs the profile. Give --profiled_data_file.");
        }
        if (!profiled && !profile.isEmpty()) {
            warn(List.of("--profiled_data_file has no effect without --profiled_data."));
        }
        WorkloadOutput file = new WorkloadOutput(this, output);
        BridgeOptions.Builder options = BridgeOptions.newBuilder()
                .setReplicaCount(replicas)
                .setTeraflops(teraflops)
                .setTeratranscendentals(transcendentals)
                .setMemoryGibibytesPerSecond(gibibytes)
                .setEnforcePostorder(enforcePostorder)
                .setTimesFromProfile(times)
                .setInstructionsFromProfile(instructions)
                .setTripsFromProfile(trips)
                .addAllSettings(settings);
        var builder = BuilderServiceGrpc.newStub(channel("graph"));
        BridgeHloResponse response = LocalFiles.upload(
                builder::bridgeHlo,
                BridgeHloRequest.newBuilder().setOptions(options).build(),
                profiled ? List.of(module, Path.of(profile)) : List.of(module));
        file.write(
                WorkloadArgument.deletedAtEnd(this, response.getWorkload()),
                Passes.newBuilder().setTrim(trim).build());
    }
}
