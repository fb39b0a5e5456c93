package dev.orrery.graph.chakra;

import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.IntList;
import java.util.HashMap;
import java.util.Map;

/**
 * How long recorded collectives took to move their data. A member's duration includes its wait for the others, which
 * a replay finds for itself, so the transfer is the shortest: that of the last to come.
 */
final class TransferTimes {
    /** A communicator's collective, by its place among them. */
    record Call(long tag, IntList members, int ordinal) {
        static Call of(long tag, Groups groups, int rank, int ordinal) {
            int own = 0;
            while (own < groups.size() - 1 && groups.get(own).stream().noneMatch(member -> member == rank)) {
                own++;
            }
            return new Call(tag, groups.get(own), ordinal);
        }
    }

    private final Map<Call, Double> shortest = new HashMap<>();

    void add(Call call, double seconds) {
        shortest.merge(call, seconds, Math::min);
    }

    double of(Call call, double recorded) {
        return shortest.getOrDefault(call, recorded);
    }
}
