package dev.orrery.translator.lowering;

import dev.orrery.formats.paragraph.Encoding;
import dev.orrery.formats.paragraph.GraphEncoder;
import dev.orrery.formats.paragraph.OnePassWriter;
import dev.orrery.formats.paragraph.ParaGraphWriter;
import dev.orrery.model.file.OutputFiles;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Program;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.List;

/** Writes a workload as ParaGraph's per-processor graphs. It holds one processor's graph at a time. */
public final class GraphExport {
    private final Workload workload;
    private final Lowering lowering;
    private final BitSet processors = new BitSet();
    private int graphCount;
    private long instructionCount;

    public GraphExport(Workload workload, Translation translation, Warnings warnings, Progress progress) {
        this.workload = workload;
        lowering = new Lowering(workload, translation, warnings, progress);
        workload.programs().forEach(program -> program.ranks().stream().forEach(processors::set));
        warnings.addAll(workload.warnings());
        ParaGraphWriter.warnOfLostFields(workload, warnings);
    }

    public void requireConsecutive() {
        if (processors.cardinality() != processors.length()) {
            throw Problem.badInput(
                    "PROCESSOR_GAP",
                    "The processors are not consecutive from 0: processor " + processors.nextClearBit(0)
                            + " is missing. Put it in a group, or drop the check.");
        }
    }

    /** Leaves out the graphs of all other processors. */
    public void keepOnly(List<Integer> wanted) {
        for (int rank : wanted) {
            if (rank < 0 || !processors.get(rank)) {
                throw Problem.badInput(
                        "NO_SUCH_RANK", "The workload has no processor " + rank + ". Name one that it has.");
            }
        }
        processors.clear();
        wanted.forEach(processors::set);
    }

    /** Writes {@code PROCESSOR.EXTENSION} for each processor. */
    public void write(Encoding encoding, OutputFiles files) throws IOException {
        OnePassWriter binary = new OnePassWriter();
        for (Program program : workload.programs()) {
            Processor.Form form =
                    new GraphEncoder(program).keepsIds() ? Processor.Form.OWN_IDS : Processor.Form.NEW_IDS;
            long lastId = form == Processor.Form.OWN_IDS ? lastIdOf(program) : 0;
            for (int rank : program.ranks().stream().filter(processors::get).toArray()) {
                String name = program.individual() ? program.name() : program.name() + "_" + rank;
                var graph = new ProcessorGraph(
                        name,
                        rank,
                        new Processor(lowering, rank, lastId, form).translate(program.entry()),
                        lowering.progress);
                try (OutputStream out = files.create(rank + "." + encoding.extension())) {
                    if (encoding == Encoding.BINARY) {
                        binary.write(graph, out);
                    } else {
                        encoding.write(graph, out);
                    }
                }
                instructionCount += graph.instructionCount();
                graphCount++;
            }
        }
    }

    public int graphCount() {
        return graphCount;
    }

    public long instructionCount() {
        return instructionCount;
    }

    private static long lastIdOf(Program program) {
        long count = 0;
        long largest = 0;
        for (Subroutine subroutine : Workload.calleesFirst(List.of(program))) {
            count += subroutine.instructions().size();
            for (Instruction instruction : subroutine.instructions()) {
                largest = Math.max(largest, instruction.id());
            }
        }
        return Math.max(count, largest);
    }
}
