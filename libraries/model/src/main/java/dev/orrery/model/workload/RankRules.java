package dev.orrery.model.workload;

import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** What a workload's programs and groups must satisfy about ranks. */
final class RankRules {
    private RankRules() {}

    static void checkCount(int rankCount) {
        if (rankCount < 1) {
            throw Problem.badInput("BAD_GRAPH", "a workload needs at least one rank.");
        }
        Limit.RANKS.check(rankCount, "A workload of " + rankCount + " ranks");
    }

    static void check(int rankCount, List<Program> programs, List<Subroutine> subroutines) {
        checkCount(rankCount);
        BitSet taken = new BitSet();
        for (Program program : programs) {
            checkProgram(program, rankCount, taken);
        }
        if (programs.isEmpty()) {
            throw Problem.badInput("BAD_GRAPH", "a workload needs at least one program.");
        }
        IdentityHashMap<Groups, Set<Opcode.Family>> checked = new IdentityHashMap<>();
        for (Subroutine subroutine : subroutines) {
            for (Instruction instruction : subroutine.instructions()) {
                if (instruction.groups().size() > 0
                        && checked.computeIfAbsent(instruction.groups(), g -> EnumSet.noneOf(Opcode.Family.class))
                                .add(instruction.opcode().family())) {
                    checkGroups(subroutine.name(), instruction, rankCount);
                }
            }
        }
    }

    private static void checkProgram(Program program, int rankCount, BitSet taken) {
        String subject = "program \"" + program.name() + "\" ";
        if (program.entry().probability() != 1 || program.entry().count() != 1) {
            throw Problem.badInput(
                    "BAD_GRAPH", subject + "needs an entry subroutine whose execution count and probability are 1.");
        }
        if (program.ranks().size() == 0) {
            throw Problem.badInput("BAD_GRAPH", subject + "has no rank to run it.");
        }
        int previous = -1;
        for (int rank : program.ranks().toArray()) {
            if (rank <= previous || rank >= rankCount) {
                throw Problem.badInput(
                        "BAD_GRAPH", subject + "must list its ranks in ascending order, below " + rankCount + ".");
            }
            if (taken.get(rank)) {
                throw Problem.badInput("BAD_GRAPH", subject + "is the second for rank " + rank + ". Keep one.");
            }
            taken.set(rank);
            previous = rank;
        }
    }

    private static void checkGroups(String subroutine, Instruction instruction, int rankCount) {
        Opcode.Family family = instruction.opcode().family();
        int size = family == Opcode.Family.SENDRECV ? 3 : 2;
        BitSet owners = new BitSet();
        for (IntList group : instruction.groups().lists()) {
            if (family == Opcode.Family.COLLECTIVE ? group.size() == 0 : group.size() != size) {
                String shape = size == 3 ? "[from, self, to]" : "[source, destination]";
                String wanted = family == Opcode.Family.COLLECTIVE ? "at least one member" : shape;
                throw InstructionRules.fault(
                        subroutine, instruction, "has the group " + group + ". It needs " + wanted);
            }
            for (int i = 0; i < group.size(); i++) {
                if (group.get(i) < 0 || group.get(i) >= rankCount) {
                    throw InstructionRules.fault(
                            subroutine,
                            instruction,
                            "names rank " + group.get(i) + ", outside 0 to " + (rankCount - 1));
                }
            }
            Groups.owners(group, family).forEach(rank -> {
                if (owners.get(rank)) {
                    throw InstructionRules.fault(
                            subroutine, instruction, "has rank " + rank + " twice in its groups. Keep one");
                }
                owners.set(rank);
            });
        }
    }
}
