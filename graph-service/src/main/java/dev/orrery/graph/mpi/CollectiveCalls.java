package dev.orrery.graph.mpi;

import dev.orrery.graph.format.Draft;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Writes one rank's collectives. Where a member needs nothing from some of the others, as in a small reduce, it must
 * not wait for them, so the call becomes the messages that an MPI library sends.
 */
final class CollectiveCalls {
    private static final long WHOLE_GROUP = 1;

    /** Above any tag of a program's own. */
    private static final long FIRST_TAG = 1L << 32;

    private static final int COMMUNICATOR_SHIFT = 33;

    /** The messages that a rank starts together, once it has received those of the round before. */
    private record Round(List<Integer> destinations, List<Integer> sources) {}

    private record Body(Action.Collective call, long tag) {}

    private final int rank;
    private final Draft draft;
    private final double eagerBytes;
    private final Map<Body, Subroutine> bodies = new HashMap<>();
    private final Map<Communicator, Long> nonBlocking = new HashMap<>();

    CollectiveCalls(int rank, Draft draft, double eagerBytes) {
        this.rank = rank;
        this.draft = draft;
        this.eagerBytes = eagerBytes;
    }

    /** Adds a call, and gives what completes it, or {@link Draft#NONE} if it returns at once. */
    int add(Action.Collective call, int after) {
        Instruction.Builder whole = Instruction.of(call.opcode(), call.name())
                .groups(call.among().from(call.root()))
                .tag(WHOLE_GROUP)
                .bytesOut(call.bytes());
        boolean inPieces = call.opcode() == Opcode.GATHER || call.opcode() == Opcode.SCATTER;
        double bytes = call.bytes() / (inPieces ? call.among().size() : 1);
        List<Round> rounds = rounds(call, bytes < eagerBytes);
        if (rounds.isEmpty()) {
            return draft.add(whole, after);
        }
        long tag = tag(call.among(), call.blocking());
        int waited = rounds.size();
        while (bytes < eagerBytes
                && waited > 0
                && rounds.get(waited - 1).sources.isEmpty()) {
            waited--;
        }
        // The instruction ends when its messages do, so it holds only those that the rank waits for, if there are any.
        List<Round> held = waited == 0 ? rounds : rounds.subList(0, waited);
        int done = draft.add(
                whole.running(bodies.computeIfAbsent(new Body(call, tag), unseen -> body(call, held, tag, bytes))),
                after);
        for (Round round : rounds.subList(held.size(), rounds.size())) {
            round.destinations.forEach(peer -> draft.add(send(call.name(), peer, tag, bytes), done));
        }
        return waited == 0 ? Draft.NONE : done;
    }

    /** Adds a call with a size for each peer as its exact messages, and gives what completes it. */
    int add(Action.Uneven call, int after) {
        long tag = tag(call.among(), call.blocking());
        IntStream.Builder waited = IntStream.builder().add(after);
        call.sent().forEach((peer, bytes) -> {
            if (peer != rank && bytes > 0) {
                int position = draft.add(send(call.name(), peer, tag, bytes), after);
                waited.add(bytes < eagerBytes ? Draft.NONE : position);
            }
        });
        call.received().forEach((peer, bytes) -> {
            if (peer != rank && bytes > 0) {
                waited.add(draft.add(Draft.receive(call.name(), peer, rank, tag, bytes), after));
            }
        });
        return draft.join(call.name(), waited.build().toArray());
    }

    /** Whether an instruction is a collective, or a message of one. */
    static boolean isPartOfOne(Instruction instruction) {
        return instruction.opcode().isCollective() || instruction.tag() >= FIRST_TAG;
    }

    /** None if every member waits for every other, which the machine's own algorithm then prices. */
    private List<Round> rounds(Action.Collective call, boolean eager) {
        Communicator among = call.among();
        int place = Math.floorMod(among.positionOf(rank) - call.root(), among.size());
        if (call.name().endsWith("scan")) {
            return prefixSums(among, place);
        }
        boolean outward = call.opcode() == Opcode.BROADCAST || call.opcode() == Opcode.SCATTER;
        boolean inward = call.opcode() == Opcode.REDUCE || call.opcode() == Opcode.GATHER;
        if (!eager || among.size() == 1 || !(outward || inward)) {
            return List.of();
        }
        // One value takes a binomial tree, and a piece for each member goes directly.
        boolean tree = call.opcode() == Opcode.BROADCAST || call.opcode() == Opcode.REDUCE;
        List<Integer> parent = place == 0
                ? List.of()
                : List.of(among.after(call.root(), tree ? place - Integer.lowestOneBit(place) : 0));
        int reach = place == 0 ? among.size() : tree ? Integer.lowestOneBit(place) : 0;
        List<Integer> children = IntStream.iterate(1, step -> step < reach, step -> tree ? 2 * step : step + 1)
                .filter(step -> place + step < among.size())
                .mapToObj(step -> among.after(call.root(), place + step))
                .toList();
        return List.of(
                new Round(List.of(), outward ? parent : children), new Round(outward ? children : parent, List.of()));
    }

    /** Hillis and Steele's scan: a rank passes what it has to those 1, 2, 4 and so on places after it. */
    private static List<Round> prefixSums(Communicator among, int place) {
        List<Round> rounds = new ArrayList<>();
        for (int step = 1; step < among.size(); step *= 2) {
            rounds.add(new Round(
                    place + step < among.size() ? List.of(among.members.get(place + step)) : List.of(),
                    place >= step ? List.of(among.members.get(place - step)) : List.of()));
        }
        return rounds;
    }

    private Subroutine body(Action.Collective call, List<Round> rounds, long tag, double bytes) {
        Draft body = draft.inner(call.name());
        int[] after = {};
        for (Round round : rounds) {
            IntStream.Builder waited = IntStream.builder();
            for (int peer : round.destinations) {
                int position = body.add(send(call.name(), peer, tag, bytes), after);
                if (bytes >= eagerBytes) {
                    waited.add(position);
                }
            }
            for (int peer : round.sources) {
                waited.add(body.add(Draft.receive(call.name(), peer, rank, tag, bytes), after));
            }
            int[] ends = waited.build().toArray();
            after = ends.length == 0 ? after : ends;
        }
        return body.build(1);
    }

    private Instruction.Builder send(String name, int peer, long tag, double bytes) {
        return Draft.send(name, rank, peer, tag, bytes).rendezvous(bytes >= eagerBytes);
    }

    /** Non-blocking calls can overtake each other, so each has a tag of its own. */
    private long tag(Communicator among, boolean blocking) {
        return ((long) among.number << COMMUNICATOR_SHIFT)
                + FIRST_TAG
                + (blocking ? 0 : nonBlocking.merge(among, 1L, Long::sum));
    }
}
