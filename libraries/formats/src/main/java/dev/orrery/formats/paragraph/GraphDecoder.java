package dev.orrery.formats.paragraph;

import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Program;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.proto.paragraph.CommunicationGroupProto;
import dev.orrery.proto.paragraph.GraphProto;
import dev.orrery.proto.paragraph.InstructionProto;
import dev.orrery.proto.paragraph.SubroutineProto;
import it.unimi.dsi.fastutil.ints.IntLinkedOpenHashSet;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/** Turns one parsed graph into a program, with the checks that the model does not make itself. */
final class GraphDecoder {
    private final long rankLimit = Limit.RANKS.value();
    private final GraphProto graph;
    private final Map<Groups, Groups> tables;
    private final BitSet named;
    private final Progress progress;
    private final BitSet owners = new BitSet();
    private final LongSet ids = new LongOpenHashSet();

    /** Adds the ranks that the graph names to {@code named}, and shares equal groups through {@code tables}. */
    GraphDecoder(GraphProto graph, Map<Groups, Groups> tables, BitSet named, Progress progress) {
        this.graph = graph;
        this.tables = tables;
        this.named = named;
        this.progress = progress;
    }

    Program decode() {
        Subroutine entry = subroutine(graph.getEntrySubroutine());
        boolean individual = graph.getProcessorId() >= 0;
        if (individual) {
            owners.set(rank(graph.getProcessorId()));
        } else if (owners.isEmpty()) {
            owners.set(0);
        }
        named.or(owners);
        return new Program(graph.getName(), entry, IntList.of(owners.stream()), individual);
    }

    private Subroutine subroutine(SubroutineProto message) {
        List<InstructionProto> list = message.getInstructionsList();
        Long2IntMap positions = new Long2IntOpenHashMap(list.size());
        positions.defaultReturnValue(-1);
        for (InstructionProto instruction : list) {
            long id = instruction.getInstructionId();
            if (id == -1 || !ids.add(id)) {
                throw fault(message, instruction, "has the id " + id + ", which is taken. Give it one of its own");
            }
            positions.put(id, positions.size());
        }
        int[] bonds = bonds(message, positions);
        List<Instruction> instructions = new ArrayList<>(list.size());
        for (InstructionProto instruction : list) {
            if (instructions.size() % 4096 == 0) {
                progress.report("reading", ids.size(), 0);
            }
            instructions.add(instruction(message, instruction, positions, bonds[instructions.size()]));
        }
        return new Subroutine(
                message.getName(),
                instructions,
                positions.get(message.getSubroutineRootId()),
                message.getExecutionProbability(),
                message.getExecutionCount());
    }

    private static int[] bonds(SubroutineProto parent, Long2IntMap positions) {
        int[] bonds = new int[parent.getInstructionsCount()];
        Arrays.fill(bonds, -1);
        for (int i = 0; i < bonds.length; i++) {
            InstructionProto message = parent.getInstructions(i);
            if (message.getBondedInstructionId() != 0) {
                bonds[i] = position(parent, message, positions, "bonded id", message.getBondedInstructionId());
                if (bonds[bonds[i]] < 0) {
                    bonds[bonds[i]] = i;
                }
            }
        }
        return bonds;
    }

    private Instruction instruction(SubroutineProto parent, InstructionProto message, Long2IntMap positions, int bond) {
        Opcode opcode;
        try {
            opcode = Opcode.named(message.getOpcode());
        } catch (Problem unknown) {
            throw unknown.at(place(parent, message));
        }
        if (graph.getProcessorId() >= 0 && bond < 0 && (opcode.isStart() || opcode.isDone())) {
            throw fault(parent, message, "has no bonded_instruction_id. Bond it with the other half of its pair");
        }
        IntLinkedOpenHashSet operands = new IntLinkedOpenHashSet(message.getOperandIdsCount());
        for (int i = 0; i < message.getOperandIdsCount(); i++) {
            operands.add(position(parent, message, positions, "operand id", message.getOperandIds(i)));
        }
        List<Subroutine> inner = new ArrayList<>(message.getInnerSubroutinesCount());
        for (SubroutineProto each : message.getInnerSubroutinesList()) {
            inner.add(subroutine(each));
        }
        return Instruction.of(opcode, message.getName())
                .id(message.getInstructionId())
                .flops(message.getOps())
                .transcendentals(message.getTranscendentals())
                .bytesIn(message.getBytesIn())
                .bytesOut(message.getBytesOut())
                .seconds(message.getSeconds())
                .bond(bond)
                .tag(message.getCommunicationTag())
                .groups(groups(parent, message, opcode))
                .after(operands.toIntArray())
                .subroutines(inner)
                .build();
    }

    private Groups groups(SubroutineProto parent, InstructionProto message, Opcode opcode) {
        boolean individual = graph.getProcessorId() >= 0 && opcode.isCommunication();
        if (message.getCommunicationGroupsCount() == 0 && !individual) {
            return Groups.NONE;
        }
        List<IntList> lists = new ArrayList<>();
        for (CommunicationGroupProto group : message.getCommunicationGroupsList()) {
            int[] members = new int[group.getGroupIdsCount()];
            for (int i = 0; i < members.length; i++) {
                if (group.getGroupIds(i) < 0) {
                    throw fault(parent, message, "names processor " + group.getGroupIds(i) + ". Number them from 0");
                }
                members[i] = rank(group.getGroupIds(i));
                named.set(members[i]);
            }
            lists.add(IntList.of(members));
        }
        if (individual) {
            lists = List.of(compositeForm(parent, message, opcode, lists));
        } else {
            // Workload refuses a group that is too short to have an owner.
            lists.stream()
                    .filter(group -> opcode.isCollective() || group.size() >= 2)
                    .forEach(group -> Groups.owners(group, opcode.family()).forEach(owners::set));
        }
        return tables.computeIfAbsent(new Groups(lists), table -> table);
    }

    private IntList compositeForm(SubroutineProto parent, InstructionProto message, Opcode opcode, List<IntList> all) {
        int self = rank(graph.getProcessorId());
        String hint = ". This is the graph of processor " + self + "; a composite graph needs processor_id: -1";
        if (all.size() != 1) {
            throw fault(parent, message, "has " + all.size() + " groups, and needs exactly one" + hint);
        }
        IntList group = all.get(0);
        boolean member = group.stream().anyMatch(rank -> rank == self);
        if (opcode.isCollective()) {
            if (!member) {
                throw fault(parent, message, "has a group without its own processor" + hint);
            }
            return group;
        }
        boolean both = opcode == Opcode.SENDRECV;
        if (member || group.size() != (both ? 2 : 1)) {
            String wanted = both ? "[from, to], both other processors" : "one other processor";
            throw fault(parent, message, "has the group " + group + ", and needs " + wanted + hint);
        }
        if (both) {
            return IntList.of(group.get(0), self, group.get(1));
        }
        return opcode.family() == Opcode.Family.SEND ? IntList.of(self, group.get(0)) : IntList.of(group.get(0), self);
    }

    private int rank(long processor) {
        if (processor >= Math.min(rankLimit, Integer.MAX_VALUE)) {
            throw Limit.RANKS.exceededBy("Processor " + processor);
        }
        return (int) processor;
    }

    private static int position(
            SubroutineProto parent, InstructionProto message, Long2IntMap positions, String role, long id) {
        int position = positions.get(id);
        if (position < 0) {
            throw fault(parent, message, "has the " + role + " " + id + ". Name an instruction of the same subroutine");
        }
        return position;
    }

    private static Problem fault(SubroutineProto parent, InstructionProto message, String what) {
        return Problem.badInput("BAD_GRAPH", place(parent, message) + " " + what + ".")
                .with("instruction", message.getName());
    }

    private static String place(SubroutineProto parent, InstructionProto message) {
        return "instruction \"" + message.getName() + "\" in subroutine \"" + parent.getName() + "\"";
    }
}
