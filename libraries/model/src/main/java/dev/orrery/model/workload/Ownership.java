package dev.orrery.model.workload;

import it.unimi.dsi.fastutil.ints.Int2IntMap;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.Map;

/** Finds the group that a rank owns, with one pass over each table of groups. One thread only. */
public final class Ownership {
    private final IdentityHashMap<Groups, Map<Opcode.Family, Int2IntMap>> owners = new IdentityHashMap<>();

    /** The rank's group in an instruction, or an empty list if it passes over it. */
    public IntList groupOf(Instruction instruction, int rank) {
        Groups groups = instruction.groups();
        int index = owners.computeIfAbsent(groups, table -> new EnumMap<>(Opcode.Family.class))
                .computeIfAbsent(instruction.opcode().family(), groups::byOwner)
                .get(rank);
        return index < 0 ? IntList.EMPTY : groups.get(index);
    }
}
