package dev.orrery.model.workload;

import com.google.protobuf.CodedOutputStream;
import dev.orrery.proto.workload.v1.Header;
import dev.orrery.proto.workload.v1.Record;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;

/** Writes Orrery's own workload file, which {@code workload.proto} describes. Equal workloads give equal bytes. */
public final class WorkloadWriter {
    static final String MAGIC = "ORRERYWL";
    static final int VERSION = 2;

    private final CodedOutputStream out;
    private final IdentityHashMap<Groups, Integer> tablesSeen = new IdentityHashMap<>();
    private final Map<Groups, Integer> tables = new HashMap<>();
    private final Map<Subroutine, Integer> subroutines = new HashMap<>();

    private WorkloadWriter(OutputStream stream) {
        out = CodedOutputStream.newInstance(stream, 1 << 16);
        out.useDeterministicSerialization();
    }

    public static void write(Workload workload, OutputStream stream) throws IOException {
        new WorkloadWriter(stream).write(workload);
    }

    private void write(Workload workload) throws IOException {
        out.writeRawBytes(MAGIC.getBytes(StandardCharsets.US_ASCII));
        emit(Record.newBuilder()
                .setHeader(Header.newBuilder()
                        .setFormatVersion(VERSION)
                        .setName(workload.name())
                        .setRankCount(workload.rankCount())
                        .addAllWarnings(workload.warnings())
                        .putAllAttributes(workload.attributes())));
        for (Subroutine subroutine : workload.subroutines()) {
            for (Instruction instruction : subroutine.instructions()) {
                write(instruction);
            }
            Record.Builder record = Record.newBuilder();
            record.getSubroutineBuilder()
                    .setName(subroutine.name())
                    .setRoot(subroutine.root())
                    .setProbability(subroutine.probability())
                    .setCount(subroutine.count());
            emit(record);
            subroutines.put(subroutine, subroutines.size());
        }
        for (Program program : workload.programs()) {
            Record.Builder record = Record.newBuilder();
            var message = record.getProgramBuilder()
                    .setName(program.name())
                    .setEntry(numberOf(program.entry()))
                    .setIndividual(program.individual());
            program.ranks().stream().forEach(message::addRanks);
            emit(record);
        }
        emit(Record.newBuilder().setEnd(true));
        out.flush();
    }

    private void write(Instruction instruction) throws IOException {
        var message = dev.orrery.proto.workload.v1.Instruction.newBuilder()
                .setName(instruction.name())
                .setOpcode(instruction.opcode().label())
                .setId(instruction.id())
                .setFlops(instruction.flops())
                .setTranscendentals(instruction.transcendentals())
                .setInputBytes(instruction.bytesIn())
                .setOutputBytes(instruction.bytesOut())
                .setSeconds(instruction.seconds())
                .setTag(instruction.tag())
                .setGroups(numberOf(instruction.groups()))
                .setStream(instruction.stream())
                .setMatrix(instruction.matrix())
                .setCategory(instruction.category())
                .setRendezvous(instruction.rendezvous());
        if (instruction.bond() >= 0) {
            message.setBond(instruction.bond());
        }
        for (int i = 0; i < instruction.operands().size(); i++) {
            message.addOperands(instruction.operands().get(i));
        }
        instruction.subroutines().forEach(inner -> message.addSubroutines(numberOf(inner)));
        if (instruction.type() != null) {
            message.setNumberType(instruction.type().label());
        }
        emit(Record.newBuilder().setInstruction(ShapeMessages.write(instruction.shape(), message)));
    }

    private int numberOf(Subroutine subroutine) {
        return subroutines.getOrDefault(subroutine, -1);
    }

    private int numberOf(Groups groups) throws IOException {
        if (groups.size() == 0) {
            return 0;
        }
        Integer number = tablesSeen.get(groups);
        if (number == null) {
            number = tables.get(groups);
        }
        if (number == null) {
            Record.Builder record = Record.newBuilder();
            var message = record.getGroupsBuilder();
            for (IntList group : groups.lists()) {
                message.addSizes(group.size());
                for (int i = 0; i < group.size(); i++) {
                    message.addMembers(group.get(i));
                }
            }
            emit(record);
            number = tables.size() + 1;
            tables.put(groups, number);
        }
        tablesSeen.put(groups, number);
        return number;
    }

    private void emit(Record.Builder record) throws IOException {
        out.writeMessageNoTag(record.build());
    }
}
