package dev.orrery.model.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.model.kernel.Attention;
import dev.orrery.model.kernel.Gemm;
import dev.orrery.model.kernel.GroupedGemm;
import dev.orrery.model.kernel.HostWork;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.kernel.Scan;
import dev.orrery.model.kernel.Shape;
import dev.orrery.model.problem.Problem;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WorkloadTest {
    private static Instruction.Builder delay(String name) {
        return Instruction.of(Opcode.DELAY, name);
    }

    private static Subroutine of(Instruction.Builder... instructions) {
        Subroutine.Builder list = Subroutine.named("s");
        Stream.of(instructions).forEach(list::add);
        return list.build();
    }

    private static byte[] bytes(Workload workload) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        WorkloadWriter.write(workload, out);
        return out.toByteArray();
    }

    private static Workload sample() {
        Subroutine shared = of(
                delay("d").id(7).flops(1).transcendentals(2).bytesIn(3).bytesOut(4).seconds(5).stream(6)
                        .type(NumberType.FP8)
                        .shape(new Gemm(1, 2, 3, 4))
                        .category("c"),
                Instruction.of(Opcode.SEND_START, "s")
                        .bond(2)
                        .tag(-1)
                        .rendezvous(true)
                        .groups(Groups.everyone(2)),
                Instruction.of(Opcode.SEND_DONE, "e").bond(1).after(1, 0).groups(Groups.everyone(2)));
        Subroutine caller = of(Subroutine.named("body")
                .then(Instruction.of(Opcode.CALL, "c").running(shared, shared))
                .loop("l", 9));
        List<Program> programs = List.of(
                new Program("a", caller, IntList.of(0, 2), false), new Program("b", shared, IntList.of(1), true));
        return new Workload("w", 3, programs, List.of("careful"), Map.of("k", "v"));
    }

    @Test
    void postOrderStartsAtTheRootAndEndsWithIt() {
        assertThat(of(delay("a"), delay("b"), delay("loose"), delay("root").after(1, 0))
                        .postOrder())
                .isEqualTo(IntList.of(1, 0, 2, 3));
    }

    @Test
    void aSubroutineThatBreaksARuleCannotExist() {
        Subroutine once = of(delay("d"));
        Subroutine twice = Subroutine.named("t").then(delay("d")).build(1, 2);
        assertThatThrownBy(() -> of(delay("a").after(1), delay("b").after(0), delay("r")))
                .hasMessageContaining("\"a\" needs \"b\" needs \"a\"");
        assertThatThrownBy(() -> of(delay("a").after(1), delay("r"))).hasMessageContaining("root as an operand");
        assertThatThrownBy(() -> of(delay("a").after(4))).hasMessageContaining("outside its subroutine");
        assertThatThrownBy(() -> of(delay("a").seconds(Double.NaN))).hasMessageContaining("seconds NaN");
        assertThatThrownBy(() -> of(delay("a").running(once))).hasMessageContaining("Use a call");
        assertThatThrownBy(() -> of(delay("a").groups(Groups.everyone(2)))).hasMessageContaining("only communication");
        assertThatThrownBy(() -> of(Instruction.of(Opcode.WHILE, "w").running(once)))
                .hasMessageContaining("exactly two");
        assertThatThrownBy(() -> of(Instruction.of(Opcode.CALL, "c").running(twice)))
                .hasMessageContaining("only a while");
        assertThatThrownBy(() -> of(Instruction.of(Opcode.CONDITIONAL, "c").running(once, once)))
                .hasMessageContaining("sum to 2");
        assertThatThrownBy(() -> of(
                        Instruction.of(Opcode.SEND_START, "s").bond(1),
                        delay("r").bond(0)))
                .hasMessageContaining("other half");
    }

    @Test
    void aWorkloadThatBreaksARuleCannotExist() {
        Subroutine trio = of(Instruction.of(Opcode.BARRIER, "b").groups(Groups.everyone(3)));
        Program first = new Program("p", trio, IntList.of(0), false);
        assertThatThrownBy(() -> Workload.of("w", 2, trio)).hasMessageContaining("names rank 2");
        assertThatThrownBy(() -> Workload.of("w", 1 << 21, trio)).hasMessageContaining("ORRERY_MAX_RANKS");
        assertThatThrownBy(() -> new Workload("w", 3, List.of(first, first), List.of(), Map.of()))
                .hasMessageContaining("second for rank 0");
    }

    @Test
    void theFileKeepsEveryFieldAndWhatIsShared() throws IOException {
        Workload copy = WorkloadReader.read(new ByteArrayInputStream(bytes(sample())));
        assertThat(copy).usingRecursiveComparison().isEqualTo(sample());
        assertThat(copy.subroutines()).hasSize(4);
        assertThat(bytes(copy)).isEqualTo(bytes(sample()));
    }

    @Test
    void aFileOfAnyOtherLengthIsRefused() throws IOException {
        byte[] whole = bytes(sample());
        IntStream.rangeClosed(0, whole.length + 1)
                .filter(length -> length != whole.length)
                .forEach(length -> assertThatThrownBy(
                                () -> WorkloadReader.read(new ByteArrayInputStream(Arrays.copyOf(whole, length))))
                        .isInstanceOfAny(Problem.class, IOException.class));
    }

    @Test
    void everyKindOfShapeSurvivesTheFile() throws IOException {
        List<Shape> shapes = List.of(
                new Gemm(1, 2, 3, 4),
                new GroupedGemm(new Gemm(5, 6, 7, 8)),
                new GroupedGemm(new Gemm(5, 6, 7, 8), true, false),
                new GroupedGemm(new Gemm(5, 6, 7, 8), false, true),
                new Attention(1, 2, 3, 4, 2, 6, 7, 8, false, false).served(),
                new Attention(1, 2, 3, 4, 2, 6, 7, 8, true, false),
                new Scan(1, 2, 3, 4, 5, false, true),
                new Scan(1, 2, 3, 4, 5, true, false),
                new HostWork(HostWork.Kind.COPY, 6));
        Subroutine.Builder main = Subroutine.named("main");
        shapes.forEach(shape -> main.then(Instruction.of(Opcode.DELAY, "kernel").shape(shape)));
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        WorkloadWriter.write(Workload.of("shapes", 1, main.build()), file);
        assertThat(WorkloadReader.read(new ByteArrayInputStream(file.toByteArray()))
                        .programs()
                        .get(0)
                        .entry()
                        .instructions())
                .extracting(Instruction::shape)
                .isEqualTo(shapes);
    }
}
