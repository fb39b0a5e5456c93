package dev.orrery.graph.pass;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PassesTest {
    private static Instruction.Builder delay(String name) {
        return Instruction.of(Opcode.DELAY, name);
    }

    private static List<Instruction> entryOf(Workload workload) {
        return workload.programs().get(0).entry().instructions();
    }

    @Test
    void postOrderChainsAHundredThousandInstructions() {
        Subroutine.Builder main = Subroutine.named("main");
        IntStream.range(0, 100_000).forEach(i -> main.then(delay("chain")));
        main.add(delay("aside"));
        main.add(delay("root").after(99_999));
        List<Instruction> chained =
                entryOf(Chaining.enforcePostOrder(Workload.of("w", 1, main.build()), Progress.NONE));
        assertThat(chained.get(5).operands()).isEqualTo(IntList.of(4));
        assertThat(chained.get(100_000).operands()).isEqualTo(IntList.of(99_999));
        assertThat(chained.get(100_001).operands()).isEqualTo(IntList.of(99_999, 100_000));
    }

    @Test
    void aDisconnectedLoopGoesAndABondedPairStaysWhole() {
        Groups pair = Groups.of(new int[] {0, 1});
        Subroutine.Builder main = Subroutine.named("main");
        main.add(Subroutine.named("body").then(delay("x")).loop("loop", 3));
        main.add(Instruction.of(Opcode.SEND_START, "start").groups(pair).bond(2));
        main.add(Instruction.of(Opcode.SEND_DONE, "done").groups(pair).bond(1).after(1));
        main.add(delay("root").after(1));
        List<Instruction> kept = entryOf(Disconnected.drop(Workload.of("w", 2, main.build()), Progress.NONE));
        assertThat(kept).extracting(Instruction::name).containsExactly("start", "done", "root");
        assertThat(kept).extracting(Instruction::bond).containsExactly(1, 0, -1);
    }

    @Test
    void trimRemovesAnyIdleSubroutineOfACall() {
        Subroutine idle = Subroutine.named("idle").then(delay("nothing")).build();
        Subroutine busy = Subroutine.named("busy").then(delay("work").flops(1)).build();
        Subroutine.Builder main = Subroutine.named("main")
                .then(Instruction.of(Opcode.CALL, "half").running(busy, idle))
                .then(Instruction.of(Opcode.CALL, "empty").running(idle))
                .then(Instruction.of(Opcode.ALL_REDUCE, "sum")
                        .groups(Groups.everyone(2))
                        .running(idle));
        List<Instruction> trimmed = entryOf(Trim.apply(Workload.of("w", 2, main.build()), Progress.NONE));
        assertThat(trimmed.get(0).subroutines()).extracting(Subroutine::name).containsExactly("busy");
        assertThat(trimmed.get(1).opcode()).isEqualTo(Opcode.DELAY);
        assertThat(trimmed.get(2).subroutines()).hasSize(1);
    }

    @Test
    void extensionNeedsOneGroup() {
        Function<Groups, Workload> over = groups -> Workload.of(
                "w",
                2,
                Subroutine.named("main")
                        .then(Instruction.of(Opcode.BARRIER, "b").groups(groups))
                        .build());
        Workload extended = Extension.toReplicas(over.apply(Groups.everyone(2)), 5, Progress.NONE);
        assertThat(extended.programs().get(0).ranks()).isEqualTo(IntList.range(0, 5));
        assertThat(entryOf(extended).get(0).groups()).isEqualTo(Groups.everyone(5));
        assertThatThrownBy(() ->
                        Extension.toReplicas(over.apply(Groups.of(new int[] {0}, new int[] {1})), 5, Progress.NONE))
                .hasMessageContaining("has 2 groups");
    }
}
