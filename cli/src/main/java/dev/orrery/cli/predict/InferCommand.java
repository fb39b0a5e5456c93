package dev.orrery.cli.predict;

import dev.orrery.cli.graph.ServingArgument;
import dev.orrery.cli.graph.WorkloadArgument;
import dev.orrery.cli.machine.MachineArgument;
import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.CsvFlag;
import dev.orrery.cli.shell.LocalFiles;
import dev.orrery.cli.shell.Uses;
import dev.orrery.cli.trace.TraceArgument;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.simulator.v1.DeploymentRanking;
import dev.orrery.proto.simulator.v1.MachineChoice;
import dev.orrery.proto.simulator.v1.PredictServingRequest;
import dev.orrery.proto.simulator.v1.PricedMachine;
import dev.orrery.proto.simulator.v1.ResolveNamesRequest;
import dev.orrery.proto.simulator.v1.ResolveNamesResponse;
import dev.orrery.proto.simulator.v1.SearchDeploymentsRequest;
import dev.orrery.proto.simulator.v1.ServingPrediction;
import dev.orrery.proto.simulator.v1.ServingServiceGrpc;
import dev.orrery.proto.simulator.v1.SimulatorServiceGrpc;
import dev.orrery.proto.simulator.v1.StartServingPredictionRequest;
import dev.orrery.proto.tracing.v1.Answer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code orrery infer}. */
@Command(
        name = "infer",
        description = "Predict the latency, throughput and cost of serving a model, or find the cheapest deployment.",
        footer =
                "%nExamples:%n  orrery infer llama3-70b --machine dgx-h100 --set load.concurrency=[1,8,64]%n  orrery infer llama3-70b --machine dgx-h100 --price 2.50 --best --set limits.tpot=40ms --set load.rate=20")
@Uses({"--data", "--detach"})
public final class InferCommand extends ClientCommand {
    @Parameters(paramLabel = "MODEL", description = "A model such as llama3-70b, a config.json, or a serving file.")
    private String model = "";

    @Option(
            names = "--machine",
            paramLabel = "MACHINE",
            order = 1,
            required = true,
            description = MachineArgument.HELP + " Repeat it for --best to choose.")
    private List<String> machines = new ArrayList<>();

    @Option(
            names = "--prefill-machine",
            paramLabel = "MACHINE",
            order = 2,
            description = "Another machine for the prefill workers.")
    private @Nullable String prefillMachine;

    @Option(
            names = "--chip",
            paramLabel = "CHIP",
            order = 3,
            description = "Another chip for --machine: a name, such as h200, or a chip file.")
    private @Nullable String chip;

    @Option(
            names = "--price",
            paramLabel = "AMOUNT",
            split = ",",
            order = 4,
            description = "That of a device for an hour: one for each machine, the prefill machine's last.")
    private List<String> prices = new ArrayList<>();

    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            order = 5,
            description = "Change a value of the serving file or the machine, as in parallel.tensor=4.")
    private List<String> settings = new ArrayList<>();

    @Option(
            names = "--best",
            order = 6,
            description = "Search for the cheapest deployment that keeps limits.ttft and limits.tpot.")
    private boolean best;

    @Mixin
    private TraceOutputs traces = new TraceOutputs();

    @Mixin
    private CsvFlag csv = new CsvFlag();

    @Override
    protected boolean storesData() {
        return traces.stores();
    }

    @Override
    protected void run() throws IOException {
        int count = machines.size() + (prefillMachine == null ? 0 : 1);
        List<Double> amounts = RunFlags.amounts(prices);
        if (!prices.isEmpty() && prices.size() != count) {
            throw Problem.badInput("BAD_OPTIONS", "Give a --price for each of " + Units.count(count, "machine") + ".");
        } else if (best && csv.isGiven()) {
            throw Problem.badInput("BAD_OPTIONS", "--csv writes the loads of one deployment. With --best, use --json.");
        } else if (best ? prefillMachine != null || traces.keepsTrace() : machines.size() > 1) {
            throw Problem.badInput(
                    "BAD_OPTIONS",
                    best
                            ? "--best chooses among the --machine flags, and records no timeline. Run its winner for one."
                            : "Several machines are compared by --best. Add that, or give one.");
        }
        ResolveNamesResponse names = SimulatorServiceGrpc.newBlockingStub(channel("simulator"))
                .resolveNames(ResolveNamesRequest.newBuilder()
                        .setWorkload(WorkloadArgument.mayBeModel(model) ? model : "")
                        .addAllSettings(settings)
                        .build());
        ServingArgument source = ServingArgument.read(model, names.getWorkloadSettingsList());
        List<PricedMachine> offers = new ArrayList<>();
        for (String machine : Stream.concat(machines.stream(), Stream.ofNullable(prefillMachine))
                .toList()) {
            MachineChoice choice = MachineArgument.choice(machine, null, names.getMachineSettingsList());
            offers.add(PricedMachine.newBuilder()
                    .setMachine(MachineArgument.withChip(choice, offers.size() < machines.size() ? chip : null))
                    .setPrice(prices.isEmpty() ? 0 : amounts.get(offers.size()))
                    .build());
        }
        traces.prepare(this, 1);
        csv.open(this);
        if (best) {
            search(source, offers);
        } else {
            predict(source, offers);
        }
    }

    private void predict(ServingArgument source, List<PricedMachine> offers) throws IOException {
        StartServingPredictionRequest.Builder request = StartServingPredictionRequest.newBuilder();
        PredictServingRequest.Builder work = request.getPredictionBuilder()
                .setSpec(source.spec())
                .setMachine(offers.get(0))
                .setCurve(traces.reports());
        if (prefillMachine != null) {
            work.setPrefillMachine(offers.get(1));
        }
        traces.options(model, offers.get(0).getMachine()).ifPresent(work::setTrace);
        ServingPrediction.Builder result = await(
                () -> LocalFiles.upload(
                        service()::startServingPrediction,
                        request.build(),
                        source.trace().stream().toList()),
                ServingPrediction.class)
                .toBuilder();
        warn(result.getWarningsList());
        if (!traces.write(this, List.of(result.getTrace()), answer().setServing(result.build()))) {
            result.clearTrace();
        }
        csv.write(result.getResultsList());
        print(result.build(), out -> new ServingText(out, !prices.isEmpty()).print(model, result.build()));
    }

    private void search(ServingArgument source, List<PricedMachine> offers) throws IOException {
        var request = SearchDeploymentsRequest.newBuilder()
                .setSpec(source.spec())
                .addAllMachines(offers)
                .build();
        DeploymentRanking ranking = await(
                () -> LocalFiles.upload(
                        service()::searchDeployments,
                        request,
                        source.trace().stream().toList()),
                DeploymentRanking.class);
        warn(ranking.getWarningsList());
        var unused = traces.write(this, List.of(), answer().setDeployments(ranking));
        print(ranking, out -> new ServingText(out, !prices.isEmpty()).print(ranking));
    }

    private Answer.Builder answer() {
        return Answer.newBuilder().setSubject(TraceArgument.titleOf(model)).setPriced(!prices.isEmpty());
    }

    private ServingServiceGrpc.ServingServiceStub service() {
        return ServingServiceGrpc.newStub(channel("simulator"));
    }
}
