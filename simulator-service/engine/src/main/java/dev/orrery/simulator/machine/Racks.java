package dev.orrery.simulator.machine;

import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The share of each rack that a job takes, where a rack is an innermost network of several nodes. Like Slurm's
 * {@code --segment}, it takes whole nodes, and as many as keep its groups from straddling two racks.
 */
final class Racks {
    /** The lowest and highest rank of a group. */
    private record Span(int first, int last) {
        int length() {
            return last - first + 1;
        }
    }

    private Racks() {}

    /** Where groups cannot all be kept whole, the narrowest are, as those exchange most often. */
    static int ranksInEach(Workload workload, int capacity, int nodeRanks) {
        List<Integer> choices = IntStream.iterate(capacity, ranks -> 2 * ranks > capacity, ranks -> ranks - nodeRanks)
                .boxed()
                .toList();
        for (List<Span> table : tables(workload, capacity)) {
            List<Integer> whole = choices.stream()
                    .filter(ranks -> table.stream().allMatch(span -> span.first() / ranks == span.last() / ranks))
                    .toList();
            choices = whole.isEmpty() ? choices : whole;
        }
        return choices.get(0);
    }

    /** Of each table of collective groups, those that a rack has room for. */
    private static List<List<Span>> tables(Workload workload, int capacity) {
        Set<Groups> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<List<Span>> tables = new ArrayList<>();
        for (Subroutine subroutine : workload.subroutines()) {
            for (Instruction instruction : subroutine.instructions()) {
                if (instruction.opcode().isCollective() && seen.add(instruction.groups())) {
                    tables.add(instruction.groups().lists().stream()
                            .map(Racks::spanOf)
                            .filter(span -> span.length() <= capacity)
                            .toList());
                }
            }
        }
        tables.removeIf(List::isEmpty);
        tables.sort(Comparator.comparingInt(table -> table.get(0).length()));
        return tables;
    }

    private static Span spanOf(IntList group) {
        IntSummaryStatistics ranks = group.stream().summaryStatistics();
        return new Span(ranks.getMin(), ranks.getMax());
    }
}
