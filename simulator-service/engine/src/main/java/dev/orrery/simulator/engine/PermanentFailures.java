package dev.orrery.simulator.engine;

import dev.orrery.model.problem.Problem;
import java.util.List;
import java.util.Objects;

/** Says so when a run cannot end because a device or a link has failed for good. */
final class PermanentFailures {
    private PermanentFailures() {}

    /** Called when nothing more is due. */
    static void check(List<LogicalProcess> processes) {
        for (LogicalProcess process : processes) {
            for (Actor actor : process.actors) {
                if (actor.dead && actor.root != null) {
                    int device = Objects.requireNonNull(process.plan.options.cluster())
                            .deviceOf(actor.rank);
                    throw Problem.badInput(
                            "DEAD_DEVICE",
                            "overrides.devices: device" + device + " is dead while rank " + actor.rank
                                    + " has work left on it, so the run never ends. Give the fault an \"until\", or place no rank there.");
                }
            }
        }
        if (processes.stream().anyMatch(process -> process.clock.network.hasStrandedFlows())) {
            throw Problem.badInput(
                    "SPLIT_NETWORK",
                    "overrides: links die and leave some ranks with no route between them, so the run never ends."
                            + " Give the fault an \"until\", or leave another way.");
        }
    }
}
