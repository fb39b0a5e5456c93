package dev.orrery.graph;

import dev.orrery.graph.catalogue.Formats;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** What an importer makes of some files, summed for each rank with loops multiplied out. */
public record Imported(Workload workload) {
    /** The files are names and texts in turn. */
    public static Imported of(List<String> settings, String... files) {
        List<InputFile> inputs = IntStream.range(0, files.length / 2)
                .mapToObj(i -> InputFile.of(files[2 * i], files[2 * i + 1]))
                .toList();
        return new Imported(Formats.read(Formats.importerOf(inputs), inputs, settings, Progress.NONE));
    }

    public double seconds(int rank) {
        return sum(
                rank,
                each -> each.opcode() == Opcode.DELAY && !each.category().equals(Workload.HOST) ? each.seconds() : 0);
    }

    public double sent(int rank) {
        return sum(
                rank,
                each -> each.opcode().family() == Opcode.Family.SEND
                                && !each.opcode().isDone()
                        ? each.bytesIn()
                        : 0);
    }

    public double buffers(int rank, Opcode collective) {
        return sum(rank, each -> each.opcode() == collective ? each.bytesOut() : 0);
    }

    public double sum(int rank, ToDoubleFunction<Instruction> figure) {
        return workload.programs().stream()
                .filter(program -> program.ranks().stream().anyMatch(each -> each == rank))
                .mapToDouble(program -> sum(program.entry(), figure))
                .sum();
    }

    private static double sum(Subroutine subroutine, ToDoubleFunction<Instruction> figure) {
        double sum = 0;
        for (Instruction instruction : subroutine.instructions()) {
            sum += figure.applyAsDouble(instruction);
            for (Subroutine inner : instruction.subroutines()) {
                sum += (double) inner.count() * sum(inner, figure);
            }
        }
        return sum;
    }
}
