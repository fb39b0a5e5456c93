package dev.orrery.simulator.api;

import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.kit.transfer.RemoteWorkloads;
import dev.orrery.llm.file.Models;
import dev.orrery.llm.training.Training;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Range;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.simulator.v1.Comparison;
import dev.orrery.proto.simulator.v1.Job;
import dev.orrery.proto.simulator.v1.JobsPrediction;
import dev.orrery.proto.simulator.v1.MachineChoice;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.proto.simulator.v1.RunOptions;
import dev.orrery.proto.simulator.v1.SimulateJobsRequest;
import dev.orrery.proto.simulator.v1.SimulateRequest;
import dev.orrery.proto.simulator.v1.SimulateResponse;
import dev.orrery.proto.translator.v1.LowerWorkloadRequest;
import dev.orrery.proto.translator.v1.LowerWorkloadResponse;
import dev.orrery.proto.translator.v1.TranslationServiceGrpc;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.machine.Machine;
import dev.orrery.simulator.prediction.SharedMachine;
import dev.orrery.simulator.prediction.Simulation;
import dev.orrery.simulator.prediction.TrainingTargets;
import dev.orrery.simulator.run.RunReport;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers a request to simulate, with what it needs from the other services. */
record Predictions(ServiceContext context) {

    SimulateResponse simulate(SimulateRequest request, Progress progress) throws IOException {
        return simulate(request, null, progress);
    }

    /** A given workload stands in for the one that the request would name. */
    SimulateResponse simulate(SimulateRequest request, @Nullable Workload given, Progress progress) throws IOException {
        return Reservation.releasedAfter(() -> predict(request, given, progress));
    }

    Comparison compare(SimulateRequest work, List<MachineChoice> machines, List<Double> prices, Progress progress)
            throws IOException {
        if (machines.isEmpty()
                || work.hasMachine()
                || !work.getTrace().getName().isEmpty()) {
            throw Problem.badInput(
                    "BAD_REQUEST",
                    "Give one or more machines, and leave simulation.machine and simulation.trace.name empty.");
        }
        if (!prices.isEmpty() && (prices.size() != machines.size() || !work.hasRun())) {
            throw Problem.badInput("BAD_REQUEST", "Give one price for each machine, and simulation.run.");
        }
        Comparison.Builder all = Comparison.newBuilder();
        for (MachineChoice machine : machines) {
            SimulateRequest.Builder one = work.toBuilder().setMachine(machine);
            if (!prices.isEmpty()) {
                one.getRunBuilder().clearPrice().setPricePerHour(prices.get(all.getPredictionsCount()));
            }
            if (work.hasTrace()) {
                String name = machine.hasFile()
                        ? ReceivedFiles.single(machine.getFile()).baseName()
                        : machine.getPreset();
                one.getTraceBuilder().setTitle(work.getTrace().getTitle() + " on " + name);
            }
            Prediction each = simulate(one.build(), progress).getPrediction();
            Prediction first = all.addPredictions(each).getPredictions(0);
            double speedUp =
                    each.getSeconds() == 0 ? 0 : first.getSeconds() / each.getSeconds() * workOf(each) / workOf(first);
            all.addSpeedUps(speedUp).addRankSpeedUps(speedUp * first.getRankCount() / each.getRankCount());
        }
        return all.build();
    }

    JobsPrediction jobs(SimulateJobsRequest request, Progress progress) throws IOException {
        Warnings warnings = new Warnings();
        Machine machine = Machines.read(request.getMachine(), warnings);
        List<SharedMachine.Job> jobs = new ArrayList<>();
        for (Job job : request.getJobsList()) {
            progress.report("loading the workload", jobs.size(), request.getJobsCount());
            IntList nodes = nodesOf(job);
            SimulateRequest.Builder one = SimulateRequest.newBuilder().setWorkload(job.getWorkload());
            Workload workload = job.hasTraining()
                    ? training(
                                    one.setTraining(job.getTraining()).build(),
                                    machine.with(List.of("overrides=null")),
                                    nodes.size(),
                                    progress)
                            .generate()
                    : load(one.build());
            jobs.add(new SharedMachine.Job(
                    job.getName().isEmpty() ? workload.name() : job.getName(), workload, nodes, job.getStartSeconds()));
        }
        context.count("predictions", 1);
        return new SharedMachine(
                        machine,
                        request.getOptions(),
                        new RemoteTranslator(context),
                        new RemoteBackends(context.backends()),
                        warnings,
                        progress)
                .predict(jobs, request.getMachine().getNodeCount());
    }

    private static IntList nodesOf(Job job) {
        if (job.getNodes().isBlank()) {
            return IntList.EMPTY;
        }
        Stream.of(job.getNodes().split(",", -1))
                .map(Range::of)
                .forEach(range -> Limit.RANKS.check(range.last() + 1, "A job on node " + range.last()));
        return IntList.of(Range.ranks(job.getNodes(), Integer.MAX_VALUE).stream());
    }

    /** Machines may be given training steps of different sizes. */
    private static double workOf(Prediction prediction) {
        return prediction.hasTraining()
                ? (double) prediction.getTraining().getPlan().getTokenCount()
                : 1;
    }

    private SimulateResponse predict(SimulateRequest request, @Nullable Workload given, Progress progress)
            throws IOException {
        Warnings warnings = new Warnings();
        RunOptions run = request.hasRun() ? RunReport.checked(request.getRun()) : null;
        boolean replay = request.getOptions().getReplay();
        Machine machine = replay ? null : Machines.read(request.getMachine(), warnings);
        if (replay && (request.getMachine().hasPreset() || request.getMachine().hasFile())) {
            warnings.add("A replay uses recorded times alone, so the machine plays no part.");
        }
        progress.report("loading the workload", 0, 0);
        int nodes = machine == null ? 0 : nodesOf(request, machine);
        Workload workload = given != null
                ? given
                : request.hasTraining()
                        ? training(request, machine, nodes, progress).generate()
                        : load(request);
        Cluster cluster = machine == null ? null : Cluster.of(machine, nodes, workload, warnings);
        Simulation simulation = new Simulation(
                workload,
                cluster,
                request.getOptions(),
                new RemoteTranslator(context),
                new RemoteBackends(context.backends()),
                warnings,
                progress);

        Prediction prediction = request.hasTrace()
                ? new RemoteTracer(context).run(simulation, request.getTrace(), progress)
                : simulation.run(null);
        if (run != null) {
            InputFile faults = run.hasFaultTrace() ? ReceivedFiles.single(run.getFaultTrace()) : null;
            prediction = prediction.toBuilder()
                    .setRun(RunReport.of(
                            prediction,
                            cluster,
                            run,
                            faults,
                            request.getOptions().getSeed(),
                            progress))
                    .build();
        }
        context.count("predictions", 1);
        context.count("flows", (double) prediction.getFolding().getSimulatedFlowCount());
        return SimulateResponse.newBuilder().setPrediction(prediction).build();
    }

    private static int nodesOf(SimulateRequest request, Machine machine) {
        int devices = request.getDeviceCount();
        if (devices == 0) {
            return request.getMachine().getNodeCount();
        }
        if (devices < 0 || request.getMachine().getNodeCount() != 0) {
            throw Problem.badInput("BAD_VALUE", "Give either the nodes or the devices, as a count of 1 or more.");
        }
        int each = Cluster.ranksOn(machine, 1);
        if (devices % each != 0) {
            throw Problem.badInput(
                    "BAD_VALUE",
                    Units.count(devices, "device") + " do not fill the nodes of " + machine.name() + ", which have "
                            + each + ". Give a multiple of " + each
                            + ", or train on part of a machine with the setting ranks=" + devices + ".");
        }
        return devices / each;
    }

    static Training training(SimulateRequest request, @Nullable Machine machine, int nodes, Progress progress) {
        if (machine == null || !request.getWorkload().isEmpty() || request.hasTranslation()) {
            throw Problem.badInput(
                    "BAD_REQUEST",
                    machine == null
                            ? "A training run has no recorded times to replay. Give --machine in place of --replay."
                            : "A training run goes with neither a stored workload nor a translation. Store it to translate it.");
        }
        return Training.of(
                request.getTraining(),
                ReceivedFiles::single,
                TrainingTargets.of(machine, nodes),
                TrainingTargets.deviceOf(machine),
                progress);
    }

    private Workload load(SimulateRequest request) throws IOException {
        try {
            return fetch(request);
        } catch (StatusRuntimeException | Problem failure) {
            Problem problem = Statuses.problemOf(failure);
            if (problem.kind() == Problem.Kind.NOT_FOUND
                    && Models.find(request.getWorkload()).isPresent()) {
                throw new Problem(
                        problem.kind(),
                        problem.reason(),
                        problem.message()
                                + " To train the model of that name, give it as training.model, in place of workload.");
            }
            throw failure;
        }
    }

    private Workload fetch(SimulateRequest request) throws IOException {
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
