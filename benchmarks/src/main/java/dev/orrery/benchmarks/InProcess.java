package dev.orrery.benchmarks;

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

/** The simulator and the translator without their RPCs, for benchmarks of the engine and the models. */
final class InProcess {
    static final Translator TRANSLATOR = (library, collectives, warnings) -> collectives.stream()
            .map(collective -> Algorithms.schedule(collective, library, warnings))
            .toList();

    private InProcess() {}

    static Prediction predict(Workload workload, Machine machine, SimulationOptions options) {
        Cluster cluster = Cluster.forRanks(machine, 0, workload.rankCount());
        return new Simulation(workload, cluster, options, TRANSLATOR, new Warnings(), Progress.NONE).run(null);
    }
}
