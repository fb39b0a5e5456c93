package dev.orrery.model.workload;

import it.unimi.dsi.fastutil.ints.Int2IntMap;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table of ordered lists of ranks, which many instructions share. {@link Opcode.Family} says what a list means. A
 * rank that owns no group of an instruction passes over it.
 */
public record Groups(List<IntList> lists) {
    public static final Groups NONE = new Groups(List.of());

    public Groups {
        lists = List.copyOf(lists);
    }

    public static Groups of(int[]... lists) {
        return new Groups(Stream.of(lists).map(IntList::of).toList());
    }

    /** One group of ranks 0 up to {@code rankCount}, exclusive. */
    public static Groups everyone(int rankCount) {
        return new Groups(List.of(IntList.range(0, rankCount)));
    }

    public int size() {
        return lists.size();
    }

    public IntList get(int index) {
        return lists.get(index);
    }

    /** The ranks that own a group, under an opcode of some family. */
    public static IntStream owners(IntList group, Opcode.Family family) {
        return switch (family) {
            case COLLECTIVE -> group.stream();
            case SEND -> IntStream.of(group.get(0));
            case RECV, SENDRECV -> IntStream.of(group.get(1));
            default -> IntStream.empty();
        };
    }

    /** For each rank, the index of the group that it owns, or -1. Costs a pass over the table, so keep it. */
    public Int2IntMap byOwner(Opcode.Family family) {
        Int2IntMap owned = new Int2IntOpenHashMap();
        owned.defaultReturnValue(-1);
        for (int i = 0; i < size(); i++) {
            int index = i;
            owners(get(i), family).forEach(rank -> owned.put(rank, index));
        }
        return owned;
    }
}
