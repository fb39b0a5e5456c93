package dev.orrery.graph.mpi;

import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.IntList;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** The ranks that call a collective together. Communicators compare by identity. */
final class Communicator {
    final int number;

    /** Each member's rank in MPI_COMM_WORLD, by its position here. */
    final IntList members;

    private final Map<Integer, Integer> positions = new HashMap<>();
    private final Map<Integer, Groups> rooted = new HashMap<>();

    Communicator(int number, IntList members) {
        this.number = number;
        this.members = members;
        IntStream.range(0, size()).forEach(position -> positions.put(members.get(position), position));
    }

    int size() {
        return members.size();
    }

    /** The position of a rank, or -1. */
    int positionOf(int rank) {
        return positions.getOrDefault(rank, -1);
    }

    /** The rank so many places after a position, round the end. */
    int after(int position, int places) {
        return members.get((position + places) % size());
    }

    /** Its members as a collective's group, which starts with the root. */
    Groups from(int root) {
        return rooted.computeIfAbsent(
                root,
                unseen -> Groups.of(
                        IntStream.range(0, size()).map(i -> after(root, i)).toArray()));
    }
}
