package dev.orrery.graph.mpi;

import dev.orrery.formats.otf2.Collective;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** One collective of an OTF2 archive. Each member recorded only the bytes that it sent and received, and all of them give its size. */
final class Otf2Collective {
    private final Collective.Kind kind;
    private final Communicator among;
    private final int root;
    private final long[] sent;
    private final long[] received;
    private double bytes = -1;

    private Otf2Collective(Collective first, Communicator among) {
        this.among = among;
        kind = first.kind();
        root = first.root();
        sent = new long[among.size()];
        received = new long[among.size()];
    }

    /** The n-th collective on a communicator is one call on all its members. */
    static Map<Otf2Rank.Request, Otf2Collective> match(String archive, List<Otf2Rank> ranks) {
        Map<Otf2Rank.Request, Otf2Collective> matched = new HashMap<>();
        Map<Integer, Communicator> communicators = new TreeMap<>();
        Map<Integer, List<Otf2Collective>> calls = new HashMap<>();
        List<Int2IntOpenHashMap> counts = new ArrayList<>();
        try {
            for (int rank = 0; rank < ranks.size(); rank++) {
                counts.add(new Int2IntOpenHashMap());
                for (Otf2Rank.Step step : ranks.get(rank).steps) {
                    Collective part = step instanceof Otf2Rank.Request request ? request.collective : null;
                    if (part != null && part.members().size() > 1) {
                        Communicator among = communicators.computeIfAbsent(
                                part.communicator(), unseen -> new Communicator(communicators.size(), part.members()));
                        List<Otf2Collective> own =
                                calls.computeIfAbsent(part.communicator(), unseen -> new ArrayList<>());
                        int place = counts.get(rank).addTo(part.communicator(), 1);
                        if (place == own.size()) {
                            own.add(new Otf2Collective(part, among));
                        }
                        own.get(place).add(rank, part);
                        matched.put((Otf2Rank.Request) step, own.get(place));
                    }
                }
            }
            communicators.forEach((id, among) -> among.members.stream().forEach(rank -> {
                int all = Objects.requireNonNull(calls.get(id)).size();
                if (counts.get(rank).get((int) id) != all) {
                    throw Fields.fault(
                            "rank " + rank + " calls " + counts.get(rank).get((int) id) + " of the " + all
                                    + " collectives on communicator " + id + ". Trace the run again");
                }
            }));
        } catch (Problem problem) {
            throw problem.at(archive);
        }
        return matched;
    }

    private void add(int rank, Collective part) {
        int position = among.positionOf(rank);
        if (position < 0 || part.kind() != kind || part.root() != root || (root >= 0 && among.positionOf(root) < 0)) {
            throw Fields.fault(
                    "rank " + rank + " calls " + nameOf(part.kind()) + " on communicator " + part.communicator()
                            + ", which does not match its members' " + nameOf(kind) + ". Trace the run again");
        }
        sent[position] = part.sentBytes();
        received[position] = part.receivedBytes();
    }

    /**
     * Adds a member's call, and gives what completes it.
     *
     * @param perPeer whether a buffer was counted once for each member that it goes to, as Score-P does
     */
    int write(int rank, boolean blocking, boolean perPeer, CollectiveCalls calls, int after, Warnings warnings) {
        if (kind == Collective.Kind.GATHERV || kind == Collective.Kind.SCATTERV) {
            long[] sizes = kind.isToRoot() ? sent : received;
            Map<Integer, Double> pieces = new TreeMap<>();
            if (rank == root) {
                IntStream.range(0, sizes.length)
                        .forEach(position -> pieces.put(among.members.get(position), (double) sizes[position]));
            } else {
                pieces.put(root, (double) sizes[among.positionOf(rank)]);
            }
            boolean sends = kind.isToRoot() != (rank == root);
            return calls.add(
                    new Action.Uneven(
                            nameOf(kind), among, sends ? pieces : Map.of(), sends ? Map.of() : pieces, blocking),
                    after);
        }
        if (bytes < 0) {
            bytes = wholeBuffer(perPeer, warnings);
            if (kind == Collective.Kind.ALLTOALLV
                    || kind == Collective.Kind.ALLTOALLW
                    || kind == Collective.Kind.ALLGATHERV) {
                warnings.add("OTF2 has no size for each peer of an " + nameOf(kind)
                        + ", so it runs as an even one with the most that any rank receives.");
            }
        }
        return calls.add(
                new Action.Collective(
                        nameOf(kind), kind.opcode, among, Math.max(0, among.positionOf(root)), bytes, blocking),
                after);
    }

    private double wholeBuffer(boolean perPeer, Warnings warnings) {
        int n = among.size();
        return switch (kind) {
            case BARRIER -> 0;
            case BCAST -> most(received);
            case REDUCE, REDUCE_SCATTER -> most(sent);
            case REDUCE_SCATTER_BLOCK -> perPeer ? n * eachOf(most(sent), warnings) : most(sent);
            case GATHER, GATHERV -> n * most(sent);
            case SCATTER, SCATTERV -> n * most(received);
            case ALLGATHER, ALLTOALL -> perPeer ? n * eachOf(most(received), warnings) : most(received);
            case ALLGATHERV, ALLTOALLV, ALLTOALLW -> most(received);
            case ALLREDUCE -> perPeer ? eachOf(most(received), warnings) : most(received);
            // The first member of a scan in place receives nothing.
            case SCAN -> most(received) / (!perPeer ? 1 : received[0] == 0 ? n - 1 : n);
            case EXSCAN -> most(received) / (perPeer ? n - 1 : 1);
        };
    }

    /**
     * One member's part of a total. With MPI_IN_PLACE a member does not count itself, and nothing records which it was.
     * Where both divide the total, sizes are more often multiples of the even one; but any size is a multiple of 1.
     */
    private double eachOf(double total, Warnings warnings) {
        int n = among.size();
        if (total == 0 || total % n != 0 || total % (n - 1) != 0) {
            return total / (total % n == 0 ? n : n - 1);
        }
        boolean inPlace = n > 2 && n % 2 == 0;
        warnings.add("The size of each " + nameOf(kind) + " among " + n + " ranks is taken to be that of a call "
                + (inPlace ? "with" : "without") + " MPI_IN_PLACE, which Score-P does not record. Otherwise it is "
                + Units.percent(1.0 / (inPlace ? n : n - 1)) + (inPlace ? " smaller." : " larger."));
        return total / (inPlace ? n - 1 : n);
    }

    /** A root counts the others' data too, so it is left out. */
    private double most(long[] sizes) {
        return (double) IntStream.range(0, sizes.length)
                .filter(position -> among.members.get(position) != root)
                .mapToLong(position -> sizes[position])
                .max()
                .orElse(0);
    }

    private static String nameOf(Collective.Kind kind) {
        return kind.name().toLowerCase(Locale.ROOT).intern();
    }
}
