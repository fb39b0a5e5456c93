package dev.orrery.model.workload;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.ExtensionRegistryLite;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.workload.v1.Header;
import dev.orrery.proto.workload.v1.Record;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Reads Orrery's own workload file, which {@code workload.proto} describes. */
public final class WorkloadReader {
    private final List<Groups> tables = new ArrayList<>(List.of(Groups.NONE));
    private final List<Subroutine> subroutines = new ArrayList<>();
    private final List<Instruction> instructions = new ArrayList<>();
    private final List<Program> programs = new ArrayList<>();

    private int version;

    private WorkloadReader() {}

    /** Whether a file that starts with these bytes is in this format. */
    public static boolean recognises(byte[] head) {
        return new String(head, StandardCharsets.ISO_8859_1).startsWith(WorkloadWriter.MAGIC);
    }

    public static Workload read(InputStream stream) throws IOException {
        if (!recognises(stream.readNBytes(WorkloadWriter.MAGIC.length()))) {
            throw damaged("it does not start as an Orrery workload does");
        }
        return new WorkloadReader().read(CodedInputStream.newInstance(stream, 1 << 16));
    }

    private Workload read(CodedInputStream in) throws IOException {
        Header header = next(in).getHeader();
        version = header.getFormatVersion();
        if (version < 1 || version > WorkloadWriter.VERSION) {
            throw Problem.badInput(
                    "UNKNOWN_VERSION",
                    "the workload has format version " + header.getFormatVersion() + ", and this release reads 1 to "
                            + WorkloadWriter.VERSION + ". Use a newer Orrery.");
        }
        for (Record record = next(in); !record.hasEnd(); record = next(in)) {
            add(record);
        }
        if (!instructions.isEmpty() || !in.isAtEnd()) {
            throw damaged("it does not end where its last record says");
        }
        return new Workload(
                header.getName(), header.getRankCount(), programs, header.getWarningsList(), header.getAttributesMap());
    }

    private static Record next(CodedInputStream in) throws IOException {
        if (in.isAtEnd()) {
            throw damaged("it is cut short");
        }
        in.resetSizeCounter();
        return in.readMessage(Record.parser(), ExtensionRegistryLite.getEmptyRegistry());
    }

    private void add(Record record) {
        switch (record.getKindCase()) {
            case GROUPS -> tables.add(groups(record.getGroups()));
            case INSTRUCTION -> instructions.add(instruction(record.getInstruction()));
            case SUBROUTINE -> {
                var s = record.getSubroutine();
                subroutines.add(
                        new Subroutine(s.getName(), instructions, s.getRoot(), s.getProbability(), s.getCount()));
                instructions.clear();
            }
            case PROGRAM -> {
                var p = record.getProgram();
                IntList ranks = IntList.copyOf(p.getRanksList());
                programs.add(new Program(p.getName(), earlier(subroutines, p.getEntry()), ranks, p.getIndividual()));
            }
            default -> throw damaged("it holds a record of an unknown kind");
        }
    }

    private static Groups groups(dev.orrery.proto.workload.v1.Groups message) {
        IntList members = IntList.copyOf(message.getMembersList());
        List<IntList> lists = new ArrayList<>();
        int from = 0;
        for (int size : message.getSizesList()) {
            if (size < 0 || size > members.size() - from) {
                throw damaged("a table of groups has too few members");
            }
            lists.add(members.slice(from, from + size));
            from += size;
        }
        return new Groups(lists);
    }

    private Instruction instruction(dev.orrery.proto.workload.v1.Instruction message) {
        Instruction.Builder instruction = Instruction.of(Opcode.named(message.getOpcode()), message.getName())
                .id(message.getId())
                .flops(message.getFlops())
                .transcendentals(message.getTranscendentals())
                .bytesIn(message.getInputBytes())
                .bytesOut(message.getOutputBytes())
                .seconds(message.getSeconds())
                .bond(message.hasBond() ? message.getBond() : -1)
                .tag(message.getTag())
                .groups(earlier(tables, message.getGroups()))
                .after(IntList.copyOf(message.getOperandsList()))
                .matrix(message.getMatrix())
                .category(message.getCategory().intern())
                .rendezvous(message.getRendezvous());
        instruction.stream(message.getStream());
        if (message.getSubroutinesCount() > 0) {
            instruction.subroutines(message.getSubroutinesList().stream()
                    .map(number -> earlier(subroutines, number))
                    .toList());
        }
        if (!message.getNumberType().isEmpty()) {
            instruction.type(NumberType.named(message.getNumberType()));
        }
        // Version 1 wrote the cost of overlap as a kernel, which the engine now charges itself.
        if (version == 1 && message.getName().equals("traffic of overlapped collectives")) {
            instruction.opcode(Opcode.NULL).bytesIn(0).bytesOut(0);
        }
        return instruction.shape(ShapeMessages.read(message)).build();
    }

    private static <T> T earlier(List<T> known, int number) {
        if (number < 0 || number >= known.size()) {
            throw damaged("a record refers to one that does not come before it");
        }
        return known.get(number);
    }

    private static Problem damaged(String how) {
        return Problem.badInput("DAMAGED_FILE", "the workload file is damaged: " + how + ". Copy or export it again.");
    }
}
