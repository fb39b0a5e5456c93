package dev.orrery.simulator;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.proto.simulator.v1.SimulationOptions;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.machine.Machine;
import dev.orrery.simulator.prediction.Simulation;
import dev.orrery.simulator.prediction.Translator;
import dev.orrery.translator.catalogue.Algorithms;
import java.util.List;

/** Small machines and workloads, simulated without gRPC. */
public final class Fixtures {
    public static final Translator TRANSLATOR = (library, collectives, warnings) -> collectives.stream()
            .map(collective -> Algorithms.schedule(collective, library, warnings))
            .toList();

    private Fixtures() {}

    /** One level of 1 GB/s links with no latency, unless the settings say otherwise. */
    public static Machine machine(String topology, String... settings) {
        String yaml = "{network: {net: {topology: " + topology
                + ", rate: 1 GB/s, latency: 0 s}}, collectives: {algorithm: ring}}";
        return Machine.read(InputFile.of("test.yaml", yaml), List.of(settings), new Warnings());
    }

    public static Machine preset(String name, String... settings) {
        return Machine.preset(name, List.of(settings), new Warnings());
    }

    public static SimulationOptions.Builder options() {
        return SimulationOptions.newBuilder();
    }

    public static Prediction predict(Workload workload, Machine machine) {
        return predict(workload, machine, options());
    }

    public static Prediction predict(Workload workload, Machine machine, SimulationOptions.Builder options) {
        return simulation(workload, machine, options, Progress.NONE).run(null);
    }

    public static Simulation simulation(
            Workload workload, Machine machine, SimulationOptions.Builder options, Progress progress) {
        Cluster cluster = options.getReplay() ? null : Cluster.forRanks(machine, 0, workload.rankCount());
        return new Simulation(workload, cluster, options.build(), TRANSLATOR, new Warnings(), progress);
    }
}
