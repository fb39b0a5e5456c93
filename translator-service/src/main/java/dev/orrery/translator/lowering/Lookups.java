package dev.orrery.translator.lowering;

import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Ownership;
import it.unimi.dsi.fastutil.ints.Int2IntMap;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Facts about groups that every member needs, worked out once, so that a member's cost does not grow with them. */
final class Lookups {
    final Ownership ownership = new Ownership();
    private final Map<IntList, Int2IntMap> positions = new HashMap<>();
    private final Map<IntList, IntList> reversals = new HashMap<>();
    private final List<IntList> singles = new ArrayList<>();

    /** A list of one position. Most instructions have one operand, so these are shared. */
    IntList single(int position) {
        while (singles.size() <= position) {
            singles.add(IntList.of(singles.size()));
        }
        return singles.get(position);
    }

    int position(IntList group, int rank) {
        return positions.computeIfAbsent(group, Lookups::positionsOf).get(rank);
    }

    IntList reversed(IntList group) {
        return reversals.computeIfAbsent(
                group,
                unseen -> IntList.of(IntStream.range(0, group.size()).map(i -> group.get(group.size() - 1 - i))));
    }

    private static Int2IntMap positionsOf(IntList group) {
        Int2IntMap found = new Int2IntOpenHashMap(group.size());
        for (int i = 0; i < group.size(); i++) {
            found.put(group.get(i), i);
        }
        return found;
    }
}
