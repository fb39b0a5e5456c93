package dev.orrery.simulator.api;

import dev.orrery.kit.call.Claim;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.kit.transfer.RemoteWorkloads;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.graph.v1.GenerateTrainingRequest;
import dev.orrery.proto.graph.v1.GenerateTrainingResponse;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.proto.simulator.v1.SimulateRequest;
import dev.orrery.proto.simulator.v1.SimulateResponse;
import dev.orrery.proto.translator.v1.LowerWorkloadRequest;
import dev.orrery.proto.translator.v1.LowerWorkloadResponse;
import dev.orrery.proto.translator.v1.TranslationServiceGrpc;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.machine.Machine;
import dev.orrery.simulator.prediction.Simulation;
import dev.orrery.simulator.prediction.TrainingReport;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Answers a request to simulate, with what it needs from the other services. */
final class Predictions {
    private final ServiceContext context;
    private final RemoteGemmTimer gemms;

    Predictions(ServiceContext context) {
        this.context = context;
        gemms = new RemoteGemmTimer(context);
    }

    SimulateResponse simulate(SimulateRequest request, Progress progress) throws IOException {
        return simulate(request, null, progress);
    }

    /** A given workload stands in for the one that the request would name. */
    SimulateResponse simulate(SimulateRequest request, @Nullable Workload given, Progress progress) throws IOException {
        try (Claim claim = new Claim(progress)) {
            return predict(request, given, claim);
        }
    }

    private SimulateResponse predict(SimulateRequest request, @Nullable Workload given, Progress progress)
            throws IOException {
        Warnings warnings = new Warnings();
        boolean replay = request.getOptions().getReplay();
        Machine machine = replay ? null : Machines.read(request.getMachine(), warnings);
        if (replay && (request.getMachine().hasPreset() || request.getMachine().hasFile())) {
            warnings.add("A replay uses recorded times alone, so the machine plays no part.");
        }
        progress.report("loading", 0, 0);
        Workload workload = given != null ? given : request.hasTraining() ? generate(request, machine) : load(request);
        Cluster cluster = machine == null
                ? null
                : Cluster.forRanks(machine, request.getMachine().getNodeCount(), workload.rankCount());
        Simulation simulation = new Simulation(
                workload,
                cluster,
                request.getOptions(),
                new RemoteTranslator(context),
                new RemoteBackends(context.backends()),
                warnings,
                progress);
        simulation.timeGemmsBy(gemms);
        Prediction prediction = request.hasTrace()
                ? new RemoteTracer(context).run(simulation, request.getTrace(), progress)
                : simulation.run(null);
        context.count("predictions", 1);
        context.count("flows", (double) prediction.getFolding().getSimulatedFlowCount());
        return SimulateResponse.newBuilder().setPrediction(prediction).build();
    }

    private Workload generate(SimulateRequest request, @Nullable Machine machine) throws IOException {
        if (machine == null || !request.getWorkload().isEmpty() || request.hasTranslation()) {
            throw Problem.badInput(
                    "BAD_REQUEST",
                    machine == null
                            ? "A training run has no recorded times to replay. Give --machine in place of --replay."
                            : "A training run goes with neither a stored workload nor a translation. Store it to translate it.");
        }
        var responses = GraphServiceGrpc.newBlockingStub(context.channel("graph"))
                .generateTraining(GenerateTrainingRequest.newBuilder()
                        .setSpec(request.getTraining())
                        .setTarget(TrainingReport.targetOf(
                                machine, request.getMachine().getNodeCount()))
                        .build());
        return RemoteWorkloads.read(responses, GenerateTrainingResponse::getChunk);
    }

    private Workload load(SimulateRequest request) throws IOException {
        if (!request.hasTranslation()) {
            return RemoteWorkloads.load(context.channel("graph"), request.getWorkload());
        }
        if (request.getOptions().getReplay()) {
            throw Problem.badInput(
                    "REPLAY_OF_TRANSLATION",
                    "A translation's messages have no recorded times to replay. Give a machine.");
        }
        var responses = TranslationServiceGrpc.newBlockingStub(context.channel("translator"))
                .lowerWorkload(LowerWorkloadRequest.newBuilder()
                        .setWorkload(request.getWorkload())
                        .setConfig(request.getTranslation())
                        .build());
        return RemoteWorkloads.read(responses, LowerWorkloadResponse::getChunk);
    }
}
