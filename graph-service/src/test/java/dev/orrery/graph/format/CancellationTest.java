package dev.orrery.graph.format;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.graph.catalogue.Formats;
import dev.orrery.graph.pass.Chaining;
import dev.orrery.graph.pass.Disconnected;
import dev.orrery.graph.pass.Extension;
import dev.orrery.graph.pass.Trim;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Work that is long within one rank or one file still asks, as it goes, whether it is wanted. */
class CancellationTest {
    private static final int PATIENCE = 200;

    private final AtomicInteger asked = new AtomicInteger();
    private final Progress impatient = (stage, done, total) -> {
        if (asked.incrementAndGet() > PATIENCE) {
            throw new Problem(Problem.Kind.CANCELLED, "CANCELLED", "not wanted");
        }
    };

    static Stream<List<InputFile>> longImports() {
        String negations = IntStream.range(0, 2 * PATIENCE)
                .mapToObj(i -> "n" + i + " = f32[] negate(x)\n")
                .collect(Collectors.joining());
        return Stream.of(
                List.of(InputFile.of("m.hlo", "HloModule m\nENTRY main {\nx = f32[] parameter(0)\n" + negations + "}")),
                List.of(InputFile.of("s.yaml", "nodes: 1\nscript: [" + "barrier, ".repeat(2 * PATIENCE) + "step]")),
                List.of(InputFile.of(
                        "t.yaml", "model: {layers: 400, hidden: 64, heads: 1, vocab: 0}\nparallel: {pipeline: 400}")),
                List.of(
                        InputFile.of("r.sts", "VERSION 3.0\nPROCESSORS 1\nEND\n"),
                        InputFile.of("r.0.log", "PROJECTIONS-RECORD\n" + "14 0 0\n15 0 0\n".repeat(PATIENCE))));
    }

    @ParameterizedTest
    @MethodSource("longImports")
    void anImportStops(List<InputFile> files) {
        Importer importer = Formats.importerOf(files);
        assertThatThrownBy(() -> importer.read(files, importer.settings(List.of()), impatient))
                .hasMessageContaining("not wanted");
    }

    static Stream<BiFunction<Workload, Progress, Workload>> passes() {
        return Stream.of(
                Chaining::enforcePostOrder,
                Disconnected::drop,
                Trim::apply,
                (workload, progress) -> Extension.toReplicas(workload, 2, progress));
    }

    @ParameterizedTest
    @MethodSource("passes")
    void aPassStopsWithinOneSubroutine(BiFunction<Workload, Progress, Workload> pass) {
        Subroutine.Builder main = Subroutine.named("main");
        IntStream.range(0, 2 * PATIENCE).forEach(i -> main.then(Instruction.of(Opcode.DELAY, "work")));
        Workload workload = Workload.of("w", 1, main.build());
        assertThatThrownBy(() -> pass.apply(workload, impatient)).hasMessageContaining("not wanted");
    }

    @Test
    void unrollingStopsEvenWhereItWritesNothing() {
        Instruction.Builder loop = Subroutine.named("body")
                .then(Instruction.of(Opcode.NULL, "idle"))
                .loop("loop", 2 * PATIENCE);
        Workload workload =
                Workload.of("w", 1, Subroutine.named("main").then(loop).build());
        assertThatThrownBy(() -> Formats.exporter("et")
                        .write(workload, "w", name -> OutputStream.nullOutputStream(), new Warnings(), impatient))
                .hasMessageContaining("not wanted");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pb", "textproto"})
    void aParaGraphFileStopsWhileItIsParsed(String format) throws IOException {
        Workload workload = Workload.of(
                "w",
                1,
                Subroutine.named("main")
                        .then(Instruction.of(Opcode.NULL, "idle"))
                        .build());
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Formats.exporter(format).write(workload, "w", name -> out, new Warnings(), Progress.NONE);
        List<InputFile> files = List.of(InputFile.of("w", out.toByteArray()));
        Progress parsing = (stage, done, total) -> {
            if (stage.equals("parsing")) {
                throw new Problem(Problem.Kind.CANCELLED, "CANCELLED", "not wanted");
            }
        };
        assertThatThrownBy(() -> Formats.importerOf(files).read(files, Config.of(List.of()), parsing))
                .hasMessageContaining("not wanted");
    }
}
