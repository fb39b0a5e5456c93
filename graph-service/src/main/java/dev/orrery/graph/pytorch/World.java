package dev.orrery.graph.pytorch;

import dev.orrery.formats.kineto.RankTrace;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.IntList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.IntStream;

/** The ranks to simulate, of which only some may have a trace. The others copy one, in groups of the same shape. */
final class World {
    final int size;
    private final int recordedSize;
    private final List<Integer> traced;
    private final Map<IntList, Groups> tables = new HashMap<>();

    World(SortedMap<Integer, RankTrace> traces, Config settings, Warnings warnings) {
        traced = List.copyOf(traces.keySet());
        int[] declared = traces.values().stream()
                .mapToInt(RankTrace::worldSize)
                .filter(each -> each > 0)
                .distinct()
                .toArray();
        if (declared.length > 1) {
            throw Problem.badInput(
                    "SEVERAL_RUNS",
                    "The traces are of runs of " + declared[0] + " and " + declared[1]
                            + " ranks. Keep one run in the folder.");
        }
        recordedSize = Math.max(traces.lastKey() + 1, declared.length == 0 ? 1 : declared[0]);
        size = settings.find("ranks")
                .map(value -> value.countWithin(Limit.RANKS))
                .orElse(recordedSize);
        if (traced.size() < recordedSize) {
            warnings.add(
                    "Only " + traced.size() + " of " + recordedSize
                            + " ranks have a trace, so the others copy those. A collective's recorded time may then include waiting. Export a trace on every rank, into one folder.");
        }
        if (size != recordedSize) {
            warnings.add(
                    "The run had " + Units.count(recordedSize, "rank") + " and now has " + size
                            + ". Groups that span the run are taken as data-parallel and resized, with the same buffers; others are repeated. --replay still gives collectives their recorded times.");
        }
    }

    /** Whether each rank runs its own trace. */
    boolean isAsRecorded() {
        return size == recordedSize && traced.size() == size;
    }

    int[] ranksRunning(int tracedRank) {
        int place = traced.indexOf(tracedRank);
        return isAsRecorded()
                ? new int[] {tracedRank}
                : IntStream.range(0, size)
                        .filter(rank -> {
                            int own = Collections.binarySearch(traced, rank % recordedSize);
                            return (own >= 0 ? own : rank % traced.size()) == place;
                        })
                        .toArray();
    }

    /** The table that stands for a recorded group. */
    Groups tableOf(IntList members) {
        return tables.computeIfAbsent(members, unseen -> isAsRecorded() ? new Groups(List.of(members)) : tile(members));
    }

    private Groups tile(IntList members) {
        int count = members.size();
        int stride = count == 1 ? 1 : members.get(1) - members.get(0);
        boolean regular = stride > 0
                && stride < Math.max(2, recordedSize)
                && IntStream.range(0, count).allMatch(i -> members.get(i) == members.get(0) + i * stride)
                && members.get(0) / stride % count == 0;
        int length = regular && stride * count == recordedSize ? size / stride : count;
        if (!regular || length == 0 || size % (stride * length) != 0) {
            throw Problem.badInput(
                    "MISSING_RANKS",
                    "The group " + members + " cannot be repeated over " + size
                            + " ranks. Give every rank's trace, and a multiple of " + recordedSize + " ranks.");
        }
        return new Groups(IntStream.range(0, size)
                .filter(rank -> rank / stride % length == 0)
                .mapToObj(first -> IntList.of(IntStream.range(0, length).map(i -> first + i * stride)))
                .toList());
    }
}
