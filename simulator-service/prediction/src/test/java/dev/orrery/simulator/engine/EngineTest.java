package dev.orrery.simulator.engine;

import static dev.orrery.simulator.Fixtures.machine;
import static dev.orrery.simulator.Fixtures.options;
import static dev.orrery.simulator.Fixtures.predict;
import static dev.orrery.testkit.Workloads.collective;
import static dev.orrery.testkit.Workloads.compute;
import static dev.orrery.testkit.Workloads.joined;
import static dev.orrery.testkit.Workloads.talk;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Program;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.simulator.machine.Machine;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EngineTest {
    private static final Machine SWITCH = machine("switch");
    private static final Groups PAIR = Groups.of(new int[] {0, 1});

    @ParameterizedTest
    @CsvSource({"flow,false", "flow,true", "analytic,false", "analytic,true"})
    void anUncontendedRingTakesTheTextbookTime(String network, boolean noFold) {
        Prediction ring = predict(
                collective(Opcode.ALL_REDUCE, 64e6, 64),
                machine("switch", "network.net.latency=1 us"),
                options().setNetwork(network).setNoFold(noFold));
        assertThat(ring.getSeconds()).isCloseTo(2 * 63 * (2e-6 + 1e-3), within(1e-12));
        assertThat(ring.getMessageCount()).isEqualTo(2 * 63 * 64);
        assertThat(ring.getLinks(0).getSizeBytes()).isCloseTo(2 * 63 * 1e6, within(1e-3));
    }

    @Test
    void aRingWrittenOutAsMessagesTakesAsLong() {
        Groups shift = new Groups(IntStream.range(0, 8)
                .mapToObj(r -> IntList.of((r + 7) % 8, r, (r + 1) % 8))
                .toList());
        Subroutine main = Subroutine.named("main")
                .then(Subroutine.named("pass")
                        .then(talk(Opcode.SENDRECV, 1e6, shift))
                        .loop("passes", 14))
                .build();
        Machine tree = machine("fat-tree", "network.net.leaf_size=2", "network.net.oversubscription=4");
        assertThat(predict(Workload.of("ring", 8, main), tree).getSeconds())
                .isCloseTo(14 * 1e6 / 0.5e9, within(1e-12))
                .isEqualTo(predict(collective(Opcode.ALL_REDUCE, 8e6, 8), tree).getSeconds());
    }

    @Test
    void oneStreamQueuesAndTwoOverlap() {
        for (int stream = 0; stream < 2; stream++) {
            Subroutine.Builder main = Subroutine.named("main");
            main.add(compute("a", 3));
            main.add(compute("b", 2).stream(stream));
            assertThat(predict(Workload.of("streams", 1, joined(main).build()), SWITCH)
                            .getSeconds())
                    .isEqualTo(stream == 0 ? 5 : 3);
        }
    }

    @Test
    void timeSplitsIntoComputeExposedCommunicationAndWaiting() {
        // Rank 1 arrives 2 s late. The all-reduce takes 4 s, of which 1 s hides behind computing.
        List<Program> programs = IntStream.range(0, 2)
                .mapToObj(rank -> {
                    Subroutine.Builder main = Subroutine.named("main" + rank);
                    int first = main.add(compute("before", 1 + 2 * rank));
                    main.add(talk(Opcode.ALL_REDUCE, 4e9, PAIR).after(first));
                    main.add(compute("beside", 1).after(first));
                    return new Program("p" + rank, joined(main).build(), IntList.of(rank), false);
                })
                .toList();
        Prediction prediction = predict(
                new Workload("late", 2, programs, List.of(), Map.of()),
                SWITCH,
                options().addRanks(0).addRanks(1));
        assertThat(prediction.getSeconds()).isEqualTo(7);
        assertThat(prediction.getRanksList())
                .extracting(rank -> List.of(
                        rank.getBreakdown().getComputeSeconds(),
                        rank.getBreakdown().getCommunicationSeconds(),
                        rank.getBreakdown().getWaitingSeconds()))
                .containsExactly(List.of(2.0, 4.0, 1.0), List.of(4.0, 3.0, 0.0));
        assertThat(prediction.getCriticalPath().getStepsList())
                .extracting(step -> step.getName() + " " + step.getRank() + " " + step.getStartSeconds())
                .containsExactly("before 1 0.0", "all-reduce 1 3.0");
    }

    @Test
    void aPipelineFillsAndThenRunsAtItsSlowestStage() {
        Groups onward = Groups.of(new int[] {0, 1}, new int[] {1, 2}, new int[] {2, 3});
        Subroutine main = Subroutine.named("main")
                .then(Subroutine.named("batch")
                        .then(talk(Opcode.RECV, 1e3, onward))
                        .then(compute("stage", 1e-3))
                        .then(talk(Opcode.SEND, 1e3, onward))
                        .loop("batches", 1_000_000))
                .build();
        Prediction prediction = predict(Workload.of("pipeline", 4, main), SWITCH);
        assertThat(prediction.getSeconds()).isCloseTo((1_000_000 + 2) * 1.001e-3 + 1e-3, within(1e-9));
        assertThat(prediction.getMessageCount()).isEqualTo(3_000_000);
        assertThat(prediction.getFolding().getSkippedSeconds()).isGreaterThan(0.99 * prediction.getSeconds());
    }

    @Test
    void theHostsWorkTakesTimeButIsNotTheDevicesCompute() {
        Subroutine.Builder main = Subroutine.named("main");
        main.add(compute("launching", 5).category(Workload.HOST));
        main.add(compute("kernel", 1));
        Prediction prediction =
                predict(Workload.of("host", 1, joined(main).build()), machine("switch", "device.speed=50%"));
        assertThat(List.of(prediction.getSeconds(), prediction.getBreakdown().getComputeSeconds()))
                .containsExactly(5.0, 2.0);
    }

    @Test
    void aRendezvousWaitsForItsReceiver() {
        for (boolean rendezvous : new boolean[] {false, true}) {
            Subroutine main = Subroutine.named("main")
                    .then(talk(Opcode.SEND, 1e9, PAIR).rendezvous(rendezvous))
                    .then(compute("work", 5))
                    .then(talk(Opcode.RECV, 1e9, PAIR))
                    .build();
            assertThat(predict(Workload.of("pair", 2, main), SWITCH).getSeconds())
                    .isEqualTo(rendezvous ? 11 : 6);
        }
    }

    @Test
    void branchesFollowTheirProbabilitiesAndTheSeed() {
        Instruction.Builder branch = Instruction.of(Opcode.CONDITIONAL, "branch")
                .running(
                        Subroutine.named("slow").then(compute("slow", 3)).build(0.25, 1),
                        Subroutine.named("quick").then(compute("quick", 1)).build(0.75, 1));
        Workload workload = Workload.of(
                "branches",
                1,
                Subroutine.named("main")
                        .then(Subroutine.named("body").then(branch).loop("loop", 10_000))
                        .build());
        double seconds = predict(workload, SWITCH, options().setSeed(1)).getSeconds();
        // Four standard deviations of 2 x sqrt(10,000 x 0.25 x 0.75).
        assertThat(seconds)
                .isCloseTo(15_000, within(350.0))
                .isEqualTo(predict(workload, SWITCH, options().setSeed(1)).getSeconds())
                .isNotEqualTo(predict(workload, SWITCH, options().setSeed(2)).getSeconds());
    }

    @Test
    void aDeadlockNamesWhoWaitsForWhom() {
        Subroutine main = Subroutine.named("main")
                .then(talk(Opcode.RECV, 8, PAIR).name("halo").tag(7))
                .build();
        assertThatThrownBy(() -> predict(Workload.of("lonely", 2, main), SWITCH))
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.kind()).isEqualTo(Problem.Kind.DEADLOCK))
                .hasMessageContaining("rank 1 waits in recv \"halo\" (tag 7) for rank 0, which has finished");
    }

    @Test
    void anUnreceivedMessageIsReported() {
        Subroutine main =
                Subroutine.named("main").then(talk(Opcode.SEND, 8, PAIR)).build();
        assertThat(predict(Workload.of("lost", 2, main), SWITCH).getWarningsList())
                .anyMatch(warning -> warning.contains("never received"));
    }

    @Test
    void recordedTimesWinUnlessTheRooflineIsForced() {
        Machine machine = machine("switch", "device={vector: {fp32: 1 TFLOP/s}, memory: 1 GB, memory_rate: 100 GB/s}");
        Subroutine main = Subroutine.named("main")
                .then(compute("arithmetic", 7).flops(2e12).bytesIn(1e9).type(NumberType.FP32))
                .then(compute("traffic", 0)
                        .flops(1e9)
                        .bytesIn(2e11)
                        .bytesOut(1e11)
                        .type(NumberType.FP32))
                .build();
        Workload workload = Workload.of("kernels", 1, main);
        assertThat(predict(workload, machine).getSeconds()).isEqualTo(7 + 3);
        assertThat(predict(workload, machine, options().setCompute("recorded")).getSeconds())
                .isEqualTo(7);
        assertThat(predict(workload, machine, options().setCompute("roofline")).getOperationsList())
                .extracting(cost -> cost.getName() + " " + cost.getSeconds() + " " + cost.getBound())
                .containsExactly("traffic 3.0 memory", "arithmetic 2.0 compute");
    }

    @Test
    void aChainOfAMillionInstructionsRuns() {
        Subroutine.Builder main = Subroutine.named("main");
        for (int i = 0; i < 1_000_000; i++) {
            main.then(compute("step", 1e-6));
        }
        assertThat(predict(Workload.of("chain", 2, main.build()), SWITCH).getDurationPicos())
                .isEqualTo(1_000_000_000_000L);
    }

    /** The all-gather moves 1 GB at 1 GB/s, and takes 2 passes over 2 GB of a 10 GB/s memory. */
    @Test
    void aKernelPaysForTheCollectiveBesideIt() {
        Machine machine = machine(
                "switch", "device={vector: {fp32: 1 GFLOP/s}, memory: 1 TB, memory_rate: 10 GB/s, overlap_passes: 2}");
        for (double[] known : new double[][] {{3, 3.4}, {0.9, 1.3}, {0.25, 1}}) {
            Subroutine.Builder both = Subroutine.named("main");
            both.add(Instruction.of(Opcode.DELAY, "kernel").flops(known[0] * 1e9));
            both.add(talk(Opcode.ALL_GATHER, 2e9, Groups.everyone(2)));
            assertThat(predict(Workload.of("both", 2, joined(both).build()), machine)
                            .getSeconds())
                    .isCloseTo(known[1], Offset.offset(1e-9));
        }
        Subroutine inTurn = Subroutine.named("main")
                .then(talk(Opcode.ALL_GATHER, 2e9, Groups.everyone(2)))
                .then(Instruction.of(Opcode.DELAY, "kernel").flops(1e9))
                .build();
        assertThat(predict(Workload.of("in turn", 2, inTurn), machine).getSeconds())
                .isCloseTo(2, Offset.offset(1e-9));
    }
}
