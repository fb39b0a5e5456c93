package dev.orrery.simulator.plan;

import static dev.orrery.simulator.Fixtures.machine;
import static dev.orrery.simulator.Fixtures.options;
import static dev.orrery.simulator.Fixtures.predict;
import static dev.orrery.simulator.Fixtures.preset;
import static dev.orrery.simulator.Fixtures.simulation;
import static dev.orrery.testkit.Workloads.collective;
import static dev.orrery.testkit.Workloads.compute;
import static dev.orrery.testkit.Workloads.talk;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Program;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.simulator.v1.Folding;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.simulator.machine.Machine;
import dev.orrery.simulator.prediction.Simulation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts of classes and of the solver's work, which hold the engine's speed where symmetry is broken. */
class WorkTest {
    private static final int STAGES = 4;
    private static final int BATCHES = 6;

    @Test
    void anEvenStepHasAClassForEachStage() {
        assertThat(predict(step(32), preset("dgx-h100")).getFolding().getRankClassCount())
                .isEqualTo(STAGES);
    }

    @ParameterizedTest
    @CsvSource({
        "32, overrides.devices.300.speed=80%, 4",
        "32, overrides.links.scale_out.device300.speed=50%, 6",
        "45, network.scale_out.pod_size=16, 6",
        "45, overrides.devices.300.speed=80%, 10"
    })
    void classesFollowOutcomesAndNotDistancesRoundARing(int replicas, String setting, int perStage) {
        Simulation simulation = simulation(step(replicas), preset("dgx-h100", setting), options(), Progress.NONE);
        Prediction prediction = simulation.run(null);
        assertThat(simulation.plan().ranks.count()).isGreaterThanOrEqualTo(STAGES * replicas / 2);
        assertThat(prediction.getFolding().getRankClassCount()).isLessThanOrEqualTo(STAGES * perStage);
        assertThat(prediction.getBreakdown())
                .isEqualTo(predict(
                                step(replicas),
                                preset("dgx-h100", setting),
                                options().setNoFold(true))
                        .getBreakdown());
    }

    @Test
    void underHashedRoutingEachFlowCostsAFewVisitsToItsLinks() {
        Folding folding = predict(step(64), preset("dgx-h100", "network.scale_out.routing=ecmp"))
                .getFolding();
        assertThat(folding.getSolverStepCount())
                .isBetween(folding.getSimulatedFlowCount(), 20 * folding.getSimulatedFlowCount());
    }

    @Test
    void aFewBytesStartNoFlowsAndStillTakeTheirTimeOnTheWire() {
        // Each of a ring's 14 passes has two links of 1 us, and 8 bytes at 1 GB/s.
        Prediction prediction =
                predict(collective(Opcode.ALL_REDUCE, 64, 8), machine("switch", "network.net.latency=1 us"));
        assertThat(prediction.getFolding().getSimulatedFlowCount()).isZero();
        assertThat(prediction.getSeconds()).isCloseTo(14 * 2.008e-6, within(2e-11));
    }

    @Test
    void smallPiecesThatAddUpToMoreThanAPacketAreShared() {
        Machine machine = machine("switch", "network.net.latency=1 ms", "collectives.algorithm=direct");
        assertThat(predict(collective(Opcode.ALL_TO_ALL, 64 * 100, 64), machine)
                        .getFolding()
                        .getSimulatedFlowCount())
                .isPositive();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "nodes=512",
                "network.scale_out.oversubscription=3",
                "overrides.links.scale_out.device9.speed=50%"
            })
    void anAllToAllIsRoutedForEachPairOfSwitches(String setting) {
        long[] reserved = {0};
        List<Double> routed = new ArrayList<>();
        Progress progress = (stage, done, total) -> {
            if (stage.equals("routing messages") && total > 0) {
                routed.add((double) done / (double) total);
            }
        };
        Prediction prediction = Reservation.within(
                bytes -> reserved[0] += bytes,
                () -> simulation(
                                collective(Opcode.ALL_TO_ALL, 1 << 30, 4096),
                                preset("dgx-h100", setting),
                                options(),
                                progress)
                        .run(null));
        assertThat(prediction.getMessageCount()).isEqualTo(4096L * 4095);
        assertThat(prediction.getFolding().getSimulatedFlowCount()).isLessThan(100);
        assertThat(reserved[0]).as("bytes, for 16.8 million pairs").isLessThan(200L << 20);
        assertThat(routed).anyMatch(share -> share > 0.4 && share < 0.6).anyMatch(share -> share > 0.9);
    }

    @Test
    void progressCountsFlowsThatAreUnderWay() {
        List<Long> shares = new ArrayList<>();
        Progress progress = (stage, done, total) -> {
            if (stage.equals("simulating")) {
                shares.add(100 * done / total);
            }
        };
        Machine machine = machine("fat-tree, leaf_size: 8, routing: ecmp", "collectives.algorithm=direct");
        var unused = simulation(collective(Opcode.ALL_TO_ALL, 1e8, 128), machine, options(), progress)
                .run(null);
        assertThat(shares).isSorted().anyMatch(share -> share > 10 && share < 90);
    }

    @Test
    void threadsChangeNothingInTheResult() {
        Machine machine = preset("dgx-h100", "network.scale_out.routing=ecmp", "overrides.devices.30.speed=80%");
        Prediction one = predict(step(8), machine, options().setNoFold(true).setThreadCount(1));
        Prediction many = predict(step(8), machine, options().setNoFold(true).setThreadCount(4));
        assertThat(many.toBuilder().clearEngineSeconds().build())
                .isEqualTo(one.toBuilder().clearEngineSeconds().build());
    }

    /** A pipeline of nodes for each replica, whose gradients are reduced while its later batches are on the way. */
    private static Workload step(int replicas) {
        int width = 8 * replicas;
        Groups nodes = new Groups(IntStream.range(0, STAGES * replicas)
                .mapToObj(node -> IntList.range(8 * node, 8 * node + 8))
                .toList());
        Groups onward = new Groups(IntStream.range(0, (STAGES - 1) * width)
                .mapToObj(rank -> IntList.of(rank, rank + width))
                .toList());
        Groups rails = new Groups(IntStream.range(0, STAGES * 8)
                .mapToObj(
                        ring -> IntList.of(IntStream.range(0, replicas).map(i -> ring / 8 * width + 8 * i + ring % 8)))
                .toList());
        List<Program> programs = new ArrayList<>();
        for (int stage = 0; stage < STAGES; stage++) {
            Subroutine.Builder batch = Subroutine.named("batch")
                    .then(talk(Opcode.RECV, 4e6, onward))
                    .then(compute("norm", 1e-4))
                    .then(talk(Opcode.ALL_GATHER, 3e7, nodes))
                    .then(compute("layer", 5e-3))
                    .then(talk(Opcode.SEND, 4e6, onward));
            Subroutine.Builder main = Subroutine.named("stage " + stage);
            int first = main.add(batch.loop("first batches", BATCHES / 2));
            int rest = main.add(batch.loop("last batches", BATCHES / 2).after(first));
            int reduced = main.add(talk(Opcode.REDUCE_SCATTER, 4e8, rails).after(first));
            main.add(talk(Opcode.ALL_REDUCE, 4, rails).after(rest, reduced));
            programs.add(new Program(
                    "stage " + stage, main.build(), IntList.range(stage * width, (stage + 1) * width), false));
        }
        return new Workload("step", STAGES * width, programs, List.of(), Map.of());
    }
}
