package dev.orrery.formats.paragraph;

import dev.orrery.model.file.OutputFiles;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Program;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import java.util.List;

/** Writes a workload as ParaGraph's files. A graph that was read comes out as upstream would write it. */
public final class ParaGraphWriter {
    private ParaGraphWriter() {}

    /** Writes {@code STEM.EXTENSION} for one program, or {@code STEM.RANK.EXTENSION} for several. */
    public static void write(Workload workload, Encoding encoding, String stem, OutputFiles files, Warnings warnings)
            throws IOException {
        warnOfLostFields(workload, warnings);
        List<Program> programs = workload.programs();
        Program first = programs.get(0);
        if (programs.size() == 1) {
            boolean individual = first.individual() && first.ranks().size() == 1;
            if (!individual) {
                warnOfLostRanks(workload, warnings);
            }
            int processor = individual ? first.ranks().get(0) : GraphEncoder.COMPOSITE;
            FieldSink.Source graph = new GraphEncoder(first).graphOf(processor);
            try (OutputStream out = files.create(stem + "." + encoding.extension())) {
                encoding.write(graph, out);
            }
            return;
        }
        for (Program program : programs) {
            GraphEncoder encoder = new GraphEncoder(program);
            for (int rank : program.ranks().toArray()) {
                try (OutputStream out = files.create(stem + "." + rank + "." + encoding.extension())) {
                    encoding.write(encoder.graphOf(rank), out);
                }
            }
        }
    }

    /** Says what a workload holds that the format has no place for. */
    public static void warnOfLostFields(Workload workload, Warnings warnings) {
        String lacks = "ParaGraph's format has no ";
        for (Subroutine subroutine : workload.subroutines()) {
            for (Instruction instruction : subroutine.instructions()) {
                if (instruction.type() != null || instruction.matrix()) {
                    warnings.add(lacks + "number types or matrix shapes, so a roofline prices the copy differently.");
                }
                if (instruction.stream() != 0) {
                    warnings.add(lacks + "streams, so the copy's computations do not overlap.");
                }
                if (instruction.category().equals(Workload.HOST)) {
                    warnings.add(lacks + "host, so the copy's time on the host does not overlap the device's.");
                }
                if (List.of(Workload.ATTENTION, Workload.PORTABLE_ATTENTION).contains(instruction.category())) {
                    warnings.add(lacks + "categories, so the copy prices attention as a plain GEMM.");
                }
                if (instruction.rendezvous()) {
                    warnings.add(lacks + "rendezvous, so the copy's sends do not wait for their receives.");
                }
                if (instruction.category().equals(Workload.PERMUTE)) {
                    warnings.add(lacks + "collective permute, so the copy counts each as a send and a receive.");
                }
            }
        }
        if (workload.attributes().containsKey(Workload.NOT_RUNNABLE)) {
            warnings.add(lacks + "place to say that the copy should not be simulated: "
                    + workload.attributes().get(Workload.NOT_RUNNABLE));
        }
        if (!workload.warnings().isEmpty()) {
            warnings.add(lacks + "place for the import's warnings, which hold for the copy too.");
        }
    }

    private static void warnOfLostRanks(Workload workload, Warnings warnings) {
        BitSet shown = new BitSet();
        for (Subroutine subroutine : workload.subroutines()) {
            for (Instruction instruction : subroutine.instructions()) {
                for (IntList group : instruction.groups().lists()) {
                    Groups.owners(group, instruction.opcode().family()).forEach(shown::set);
                }
            }
        }
        if (shown.isEmpty()) {
            shown.set(0);
        }
        IntList ranks = workload.programs().get(0).ranks();
        if (!IntList.of(shown.stream()).equals(ranks)) {
            warnings.add("A composite graph knows its processors only from its groups, so the copy runs on "
                    + shown.cardinality() + " where this workload runs on " + ranks.size() + ".");
        }
    }
}
