package dev.orrery.graph.chakra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The nodes that are written, against what ASTRA-sim's Workload.cc and Statistics.cc do with them. */
class AstraRulesTest {
    private static final double PEAK = 989e12;
    private static final double MEMORY_RATE = 3350e9;

    private static List<EtNode> nodes(Subroutine.Builder program) throws IOException {
        List<EtNode> nodes = new ArrayList<>();
        new Unrolling(0, new Unrolling.Shared(new Warnings(), Progress.NONE), nodes::add).write(program.build());
        return nodes;
    }

    /** A rank runs one computation at a time: for its duration, or 1 ns if it has none. */
    private static double replayed(List<EtNode> nodes) {
        return nodes.stream()
                .mapToDouble(node -> Math.max(1e-9, (double) node.micros() / 1e6))
                .sum();
    }

    /** It divides operations by the rate that their intensity allows, which is NaN if there are none. */
    private static double onRoofline(List<EtNode> nodes) {
        return nodes.stream()
                .mapToDouble(node -> node.amount("num_ops")
                        / Math.min(PEAK, MEMORY_RATE * node.amount("num_ops") / node.amount("tensor_size")))
                .sum();
    }

    @Test
    void everyNodeIsOneThatItRuns() throws IOException {
        Subroutine.Builder program = Subroutine.named("main");
        for (Opcode opcode : Opcode.collectives()) {
            program.add(Instruction.of(opcode, "empty").groups(Groups.everyone(4)));
        }
        program.add(Instruction.of(Opcode.ALL_REDUCE, "alone").groups(Groups.everyone(1)));
        program.add(Instruction.of(Opcode.SENDRECV, "empty").groups(Groups.of(new int[] {1, 0, 2})));
        program.add(Instruction.of(Opcode.SENDRECV, "to itself").groups(Groups.of(new int[] {0, 0, 0})));
        program.add(Instruction.of(Opcode.DELAY, "copy").bytesIn(64));
        program.add(Instruction.of(Opcode.DELAY, "in registers").flops(64));
        program.add(Instruction.of(Opcode.DELAY, "launch").seconds(1e-6).category(Workload.HOST));
        program.add(Instruction.of(Opcode.DELAY, "after all").seconds(1e-6).after(IntList.range(0, program.size())));
        assertThat(nodes(program)).hasSize(9 + 1 + 2 + 2 + 3 + 2).allSatisfy(node -> {
            assertThat(node.attributes()).containsEntry("is_cpu_op", 0L);
            switch (node.type()) {
                case EtNode.COMPUTE ->
                    assertThat(node.amount("num_ops") * node.amount("tensor_size"))
                            .isPositive();
                case EtNode.COLLECTIVE -> {
                    assertThat(node.whole("comm_type", -1)).isIn(0L, 2L, 6L, 7L);
                    assertThat(node.whole("comm_size", 0)).isPositive();
                }
                default -> {
                    assertThat(node.type()).isIn(EtNode.SEND, EtNode.RECV);
                    assertThat(node.whole("comm_src", 0)).isNotEqualTo(node.whole("comm_dst", 0));
                    assertThat(node.whole("comm_size", 0)).isPositive();
                }
            }
        });
    }

    @Test
    void workWithNoTimeTakesAboutAsLongWithTheRooflineOff() throws IOException {
        List<EtNode> nodes = nodes(Subroutine.named("main")
                .then(Instruction.of(Opcode.DELAY, "product")
                        .flops(PEAK / 100)
                        .type(NumberType.BF16)
                        .matrix(true))
                .then(Instruction.of(Opcode.DELAY, "copy")
                        .bytesIn(MEMORY_RATE / 100)
                        .type(NumberType.FP32)));
        assertThat(onRoofline(nodes)).isCloseTo(0.02, withinPercentage(0.01));
        assertThat(replayed(nodes)).as("at half of the peaks or better").isBetween(0.02, 0.04);
    }

    @Test
    void timesBelowAMicrosecondAddUpWithTheRooflineOnOrOff() throws IOException {
        Subroutine.Builder body = Subroutine.named("body")
                .then(Instruction.of(Opcode.DELAY, "short").seconds(0.4e-6));
        List<EtNode> nodes = nodes(Subroutine.named("main").then(body.loop("loop", 1000)));
        assertThat(replayed(nodes)).isCloseTo(400e-6, within(1e-6));
        assertThat(onRoofline(nodes)).isCloseTo(400e-6, within(1e-6));
    }

    /** The host launches for 1 ms, and works for 7 more while the kernel takes 5. */
    @Test
    void theHostAddsOnlyWhatTheDeviceDoesNotHide() throws IOException {
        Subroutine.Builder program = Subroutine.named("main");
        int launch =
                program.add(Instruction.of(Opcode.DELAY, "launch").seconds(1e-3).category(Workload.HOST));
        program.add(Instruction.of(Opcode.DELAY, "kernel").seconds(5e-3).after(launch));
        program.add(Instruction.of(Opcode.DELAY, "python")
                .seconds(7e-3)
                .category(Workload.HOST)
                .after(launch));
        assertThat(replayed(nodes(program))).isCloseTo(8e-3, within(1e-6));
        assertThat(onRoofline(nodes(program))).isCloseTo(8e-3, within(1e-6));
    }
}
