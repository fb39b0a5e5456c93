package dev.orrery.simulator.prediction;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.simulator.v1.SimulationOptions;
import dev.orrery.simulator.compute.ComputeModel;
import java.util.List;

/** Checks that a workload has the recorded times that a replay needs. */
final class Replays {
    private Replays() {}

    static void check(Workload workload, SimulationOptions options, Warnings warnings) {
        if (!options.getAlgorithm().isEmpty()
                || ComputeModel.Source.named(options.getCompute()) == ComputeModel.Source.ROOFLINE) {
            throw Problem.badInput(
                    "BAD_OPTIONS", "A replay uses recorded times alone. Drop --replay, or the choice of model.");
        }
        List<Instruction> all = workload.subroutines().stream()
                .flatMap(subroutine -> subroutine.instructions().stream())
                .toList();
        if (all.stream().noneMatch(instruction -> instruction.seconds() > 0)) {
            throw Problem.badInput(
                    "NOTHING_RECORDED", "The workload has no recorded times to replay. Predict it on a --machine.");
        }
        List<Instruction> free = all.stream()
                .filter(each -> each.communicatesItself()
                        && each.seconds() == 0
                        && !each.opcode().isDone())
                .filter(each -> each.opcode().family() != Opcode.Family.RECV)
                .filter(each -> !each.category().equals(Workload.TRANSFER))
                .toList();
        if (!free.isEmpty()) {
            warnings.add("Collectives and sends such as \"" + free.get(0).name() + "\" (" + free.size()
                    + " in all) have" + " no recorded time, and cost nothing in a replay.");
        }
    }
}
