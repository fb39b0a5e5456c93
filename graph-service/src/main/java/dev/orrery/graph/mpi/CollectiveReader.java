package dev.orrery.graph.mpi;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.workload.Opcode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Reads a collective's numbers, whose meaning depends on the communicator and on the caller's position in it. */
final class CollectiveReader {
    static final List<String> NAMES = List.of(
            "barrier",
            "bcast",
            "reduce",
            "allreduce",
            "scan",
            "exscan",
            "alltoall",
            "allgather",
            "gather",
            "scatter",
            "allgatherv",
            "reducescatter",
            "gatherv",
            "scatterv",
            "alltoallv");

    /** What all the members' lines of one call have in common. */
    record Signature(String name, double root, double size) {}

    private final Action.Call call;
    private final Fields in;
    private final Communicator among;
    private final int position;
    private final int n;
    private double reductionFlops;

    private CollectiveReader(Action.Call call, Communicator among, int rank) {
        this.call = call;
        this.among = among;
        in = complete(call);
        position = among.positionOf(rank);
        n = among.size();
    }

    /** The call, and then the arithmetic of its reduction. */
    static List<Action> read(Action.Call call, Communicator among, int rank) {
        try {
            CollectiveReader reader = new CollectiveReader(call, among, rank);
            Action action = reader.action();
            return reader.reductionFlops == 0
                    ? List.of(action)
                    : List.of(action, new Action.Compute(reader.reductionFlops, 0));
        } catch (Problem problem) {
            throw problem.at(call.file() + ":" + call.line());
        }
    }

    /** Members may count the same data in different derived types, so with those no size is part of it. */
    static Signature signature(Action.Call call, boolean derivedTypes) {
        try {
            Fields in = complete(call);
            double root = switch (call.name()) {
                case "bcast" -> in.amountOrZero(1);
                case "reduce", "gather", "scatter" -> in.amountOrZero(2);
                default -> 0;
            };
            double size = switch (call.name()) {
                case "barrier", "gather", "scatter" -> 0;
                case "bcast" -> derivedTypes ? 0 : in.amount(0) * in.type(2);
                case "reduce", "allreduce", "scan", "exscan" -> in.amount(0);
                case "alltoall", "allgather" -> derivedTypes ? 0 : in.amount(1) * in.type(3);
                default -> in.size();
            };
            return new Signature(call.name(), root, size);
        } catch (Problem problem) {
            throw problem.at(call.file() + ":" + call.line());
        }
    }

    private Action action() {
        return switch (call.name()) {
            case "barrier" -> even(Opcode.BARRIER, 0, 0);
            case "bcast" -> even(Opcode.BROADCAST, root(1), in.amount(0) * in.type(2));
            case "reduce" -> {
                reductionFlops = in.amountOrZero(1);
                yield even(Opcode.REDUCE, root(2), in.amount(0) * in.type(3));
            }
            case "allreduce", "scan", "exscan" -> {
                reductionFlops = in.amountOrZero(1);
                yield even(Opcode.ALL_REDUCE, 0, in.amount(0) * in.type(2));
            }
            case "alltoall" -> even(Opcode.ALL_TO_ALL, 0, n * received());
            case "allgather" -> even(Opcode.ALL_GATHER, 0, n * received());
            // With MPI_IN_PLACE, only the root's other count means anything.
            case "gather" ->
                even(Opcode.GATHER, root(2), n * (position == root(2) ? in.amount(1) * in.type(4) : sent(3)));
            case "scatter" ->
                even(Opcode.SCATTER, root(2), n * (position == root(2) ? sent(3) : in.amount(1) * in.type(4)));
            case "allgatherv" -> allGatherV();
            case "reducescatter" -> reduceScatter();
            case "gatherv" -> {
                expect(n + 1, 3);
                yield position == root(n + 1)
                        ? uneven(Map.of(), counts(1, in.type(n + 3)))
                        : uneven(Map.of(among.members.get(root(n + 1)), sent(n + 2)), Map.of());
            }
            case "scatterv" -> {
                expect(n + 1, 3);
                yield position == root(n + 1)
                        ? uneven(counts(0, in.type(n + 2)), Map.of())
                        : uneven(Map.of(), Map.of(among.members.get(root(n + 1)), in.amount(n) * in.type(n + 3)));
            }
            default -> {
                expect(2 * n + 2, 2);
                yield uneven(counts(1, in.type(2 * n + 2)), counts(n + 2, in.type(2 * n + 3)));
            }
        };
    }

    /** SimGrid leaves out a receive count of 0, which is what a gather has on all but its root. */
    private static Fields complete(Action.Call call) {
        Fields in = call.fields();
        boolean leftOut = switch (call.name()) {
            case "gather", "scatter" -> in.size() == 4;
            case "allgather", "alltoall" -> in.size() == 3 && in.number(0) == 0;
            default -> false;
        };
        return leftOut ? in.withZeroAt(1) : in;
    }

    private Action allGatherV() {
        expect(n + 1, 2);
        // A smaller communicator's line with types can be as long as this one's without.
        if (in.size() < n + 3 && in.amount(0) != in.amount(1 + position)) {
            throw misfit(n + 3);
        }
        double element = in.type(n + 2);
        if (IntStream.range(1, n).allMatch(peer -> in.amount(1 + peer) == in.amount(1))) {
            return even(Opcode.ALL_GATHER, 0, in.sum(1, n) * element);
        }
        Map<Integer, Double> sent = new TreeMap<>();
        among.members.stream().forEach(rank -> sent.put(rank, in.amount(1 + position) * element));
        return uneven(sent, counts(1, element));
    }

    /** For MPI_Reduce_scatter_block, SimGrid writes a 0 for each element of a block, and then the type. */
    private Action reduceScatter() {
        int last = Math.max(0, in.size() - 1);
        if (in.sum(0, last) == 0) {
            return even(Opcode.REDUCE_SCATTER, 0, (double) last * n * in.type(last));
        }
        expect(n + 1, 1);
        reductionFlops = in.amount(n);
        return even(Opcode.REDUCE_SCATTER, 0, in.sum(0, n) * in.type(n + 1));
    }

    private Action even(Opcode opcode, int root, double bytes) {
        return new Action.Collective(call.name(), opcode, among, root, bytes, call.blocking());
    }

    private Action uneven(Map<Integer, Double> sent, Map<Integer, Double> received) {
        return new Action.Uneven(call.name(), among, sent, received, call.blocking());
    }

    private double sent(int type) {
        return in.amount(0) * in.type(type);
    }

    private double received() {
        return in.amount(1) * in.type(3);
    }

    private Map<Integer, Double> counts(int first, double elementBytes) {
        Map<Integer, Double> bytes = new TreeMap<>();
        IntStream.range(0, n)
                .forEach(peer -> bytes.put(among.members.get(peer), in.amount(first + peer) * elementBytes));
        return bytes;
    }

    private void expect(int needed, int optional) {
        if (in.size() < needed || in.size() > needed + optional) {
            throw misfit(needed + optional);
        }
    }

    private Problem misfit(int fields) {
        return Problem.badInput(
                "NO_COMMUNICATORS",
                in.action() + " has " + in.size() + " numbers, but among " + n + " ranks SimGrid writes " + fields
                        + ". " + Communicators.ADVICE);
    }

    private int root(int field) {
        double root = in.amountOrZero(field);
        if (root >= n || root != Math.rint(root)) {
            throw Fields.fault("the root is " + in.words().get(field) + ", but the communicator has " + n
                    + " ranks. Give the files of all ranks, or correct mpi.communicators");
        }
        return (int) root;
    }
}
