package dev.orrery.formats.kineto;

import dev.orrery.formats.kineto.Meeting.Part;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.Opcode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** How far each rank's clock is ahead of the lowest rank's that it is tied to, judged by what they end together. */
public final class Clocks {
    /** Collectives end further apart than this only if the hosts' clocks differ. */
    static final long SKEW_NANOS = 200_000;
    /** NCCL's buffer. A smaller message may leave long before it is received. */
    private static final double BUFFER_BYTES = 4 << 20;

    private record Anchor(Part own, Meeting meeting) {}

    private final Map<Integer, Long> offsets = new HashMap<>();

    Clocks(Set<Integer> ranks, List<Meeting> meetings, Warnings warnings) {
        Map<Integer, List<Anchor>> anchors = meetings.stream()
                .filter(Clocks::endsTogether)
                .flatMap(meeting -> meeting.parts().stream().map(part -> new Anchor(part, meeting)))
                .collect(Collectors.groupingBy(anchor -> anchor.own.rank()));
        Set<Meeting> followed = new HashSet<>();
        Set<Integer> reached = new HashSet<>();
        Deque<Integer> tied = new ArrayDeque<>();
        for (int root : ranks) {
            if (reached.add(root)) {
                tied.add(root);
            }
            while (!tied.isEmpty()) {
                int rank = tied.remove();
                List<Anchor> own = anchors.getOrDefault(rank, List.of());
                offsets.put(rank, leadOf(own));
                own.stream()
                        .map(Anchor::meeting)
                        .filter(followed::add)
                        .flatMap(meeting -> meeting.parts().stream())
                        .map(Part::rank)
                        .filter(reached::add)
                        .forEachOrdered(tied::add);
            }
        }
        long most = offsets.values().stream().mapToLong(Math::abs).max().orElse(0);
        if (most > 0) {
            warnings.add("The ranks' clocks differ by up to " + Units.seconds((double) most / 1e9)
                    + ", and were aligned by the ends of their collectives.");
        }
    }

    /** In nanoseconds. */
    public long offsetOf(int rank) {
        return offsets.getOrDefault(rank, 0L);
    }

    long startOf(Part part) {
        return part.kernel().start() - offsetOf(part.rank());
    }

    long endOf(Part part) {
        return part.kernel().end() - offsetOf(part.rank());
    }

    /** The median lead over the ranks that are aligned already. */
    private long leadOf(List<Anchor> anchors) {
        long[] leads = anchors.stream()
                .flatMapToLong(anchor -> anchor.meeting.parts().stream()
                        .filter(other -> offsets.containsKey(other.rank()))
                        .limit(1)
                        .mapToLong(other -> anchor.own.kernel().end() - endOf(other)))
                .sorted()
                .toArray();
        long median = leads.length == 0 ? 0 : leads[leads.length / 2];
        return Math.abs(median) > SKEW_NANOS ? median : 0;
    }

    private static boolean endsTogether(Meeting meeting) {
        Part first = meeting.parts().get(0);
        Opcode opcode = first.opcode();
        if (opcode == null || meeting.parts().size() < 2) {
            return false;
        }
        if (opcode.isCollective()) {
            return Operations.endsTogether(opcode) && meeting.isConsistent();
        }
        Part send = meeting.parts().get(opcode == Opcode.SEND ? 0 : 1);
        Part receive = meeting.parts().get(opcode == Opcode.SEND ? 1 : 0);
        return meeting.bytesOf(send) > BUFFER_BYTES
                || receive.kernel().start() < send.kernel().end();
    }
}
