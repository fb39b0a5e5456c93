package dev.orrery.formats.paragraph;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Ownership;
import dev.orrery.model.workload.Program;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells one program as a ParaGraph graph. Its ids are kept if they are all different; otherwise instructions are
 * numbered from 1, and a shared subroutine is told once for each caller. One thread only.
 */
public final class GraphEncoder {
    /** The processor id of a composite graph. */
    public static final int COMPOSITE = -1;

    /** An instruction takes ten bytes or more, and protobuf reads no more than 2 GiB. */
    private static final double MOST_INSTRUCTIONS = Integer.MAX_VALUE / 10.0;

    private final Program program;
    private final boolean keepsIds;
    private final Ownership ownership = new Ownership();
    private long[] scratch = new long[16];
    private long nextId;

    public GraphEncoder(Program program) {
        this.program = program;
        Map<Subroutine, Double> copied = new HashMap<>();
        LongSet ids = new LongOpenHashSet();
        for (Subroutine subroutine : Workload.calleesFirst(List.of(program))) {
            double count = subroutine.instructions().size();
            for (Instruction instruction : subroutine.instructions()) {
                ids.add(instruction.id());
                for (Subroutine inner : instruction.subroutines()) {
                    count += copied.getOrDefault(inner, 0.0);
                }
            }
            copied.put(subroutine, count);
        }
        double total = copied.getOrDefault(program.entry(), 0.0);
        if (total > MOST_INSTRUCTIONS) {
            throw Problem.badInput(
                    "TOO_LARGE",
                    "program \"" + program.name() + "\" is too large for ParaGraph's format, which copies a"
                            + " subroutine for each caller. Write it as .orrery.");
        }
        keepsIds = ids.size() == total && !ids.contains(-1);
    }

    /** Whether the program's own ids are all different. */
    public boolean keepsIds() {
        return keepsIds;
    }

    /** The graph of one processor, in which others' communication is a null, or the {@link #COMPOSITE} graph. */
    public FieldSink.Source graphOf(int processor) {
        return sink -> {
            nextId = 1;
            sink.text(Field.NAME, program.name());
            sink.integer(Field.PROCESSOR_ID, processor);
            tell(sink, Field.ENTRY_SUBROUTINE, program.entry(), processor);
        };
    }

    private void tell(FieldSink sink, Field field, Subroutine subroutine, int processor) throws IOException {
        List<Instruction> all = subroutine.instructions();
        long firstId = nextId;
        nextId += all.size();
        sink.begin(field);
        sink.text(Field.NAME, subroutine.name());
        sink.integer(Field.SUBROUTINE_ROOT_ID, id(all, firstId, subroutine.root()));
        sink.real(Field.EXECUTION_PROBABILITY, subroutine.probability());
        sink.integer(Field.EXECUTION_COUNT, subroutine.count());
        for (int position = 0; position < all.size(); position++) {
            Instruction instruction = processor == COMPOSITE ? all.get(position) : seenBy(processor, all.get(position));
            sink.begin(Field.INSTRUCTIONS);
            sink.text(Field.NAME, instruction.name());
            sink.text(Field.OPCODE, instruction.opcode().label());
            sink.integer(Field.INSTRUCTION_ID, id(all, firstId, position));
            sink.real(Field.OPS, instruction.flops());
            sink.real(Field.BYTES_IN, instruction.bytesIn());
            sink.real(Field.BYTES_OUT, instruction.bytesOut());
            sink.real(Field.TRANSCENDENTALS, instruction.transcendentals());
            sink.real(Field.SECONDS, instruction.seconds());
            sink.integer(
                    Field.BONDED_INSTRUCTION_ID, instruction.bond() < 0 ? 0 : id(all, firstId, instruction.bond()));
            sink.integer(Field.COMMUNICATION_TAG, instruction.tag());
            tellGroups(sink, instruction, processor);
            IntList operands = instruction.operands();
            reserve(operands.size());
            for (int i = 0; i < operands.size(); i++) {
                scratch[i] = id(all, firstId, operands.get(i));
            }
            sink.integers(Field.OPERAND_IDS, scratch, operands.size());
            for (Subroutine inner : instruction.subroutines()) {
                tell(sink, Field.INNER_SUBROUTINES, inner, processor);
            }
            sink.end();
        }
        sink.end();
    }

    private Instruction seenBy(int processor, Instruction instruction) {
        if (!instruction.opcode().isCommunication()
                || ownership.groupOf(instruction, processor).size() > 0) {
            return instruction;
        }
        return Instruction.of(Opcode.NULL, instruction.name())
                .after(instruction.operands())
                .build();
    }

    private void tellGroups(FieldSink sink, Instruction instruction, int processor) throws IOException {
        if (processor == COMPOSITE || instruction.groups().size() == 0) {
            for (IntList group : instruction.groups().lists()) {
                tellGroup(sink, group, -1);
            }
            return;
        }
        int ownPlace = switch (instruction.opcode().family()) {
            case SEND -> 0;
            case RECV, SENDRECV -> 1;
            default -> -1;
        };
        tellGroup(sink, ownership.groupOf(instruction, processor), ownPlace);
    }

    private void tellGroup(FieldSink sink, IntList group, int leftOut) throws IOException {
        reserve(group.size());
        int count = 0;
        for (int i = 0; i < group.size(); i++) {
            if (i != leftOut) {
                scratch[count++] = group.get(i);
            }
        }
        sink.begin(Field.COMMUNICATION_GROUPS);
        sink.integers(Field.GROUP_IDS, scratch, count);
        sink.end();
    }

    private long id(List<Instruction> all, long firstId, int position) {
        return keepsIds ? all.get(position).id() : firstId + position;
    }

    private void reserve(int count) {
        if (scratch.length < count) {
            scratch = new long[count];
        }
    }
}
