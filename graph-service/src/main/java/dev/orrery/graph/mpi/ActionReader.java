package dev.orrery.graph.mpi;

import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Opcode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the lines that SimGrid writes with {@code smpirun -trace-ti}: a rank, an action and its numbers. */
final class ActionReader {
    /** The bytes of each predefined datatype, by SimGrid's number for it, on 64-bit Linux. */
    private static final int[] TYPE_BYTES = {
        8, 4, 1, 2, 8, 4, 1, 8, 1, 1, 2, 4, 8, 8, 16, 4, 1, 1, 2, 4, 8, 1, 2, 4, 8, 8, 16, 32, 8, 8, 8, 16, 16, 8, 8, 8,
        16, 16, 4, 4, 8, 16, 8, 16, 16, 4, 2, 4, 8, 16, 32, 1
    };

    private static final int DOUBLE = 0;
    private static final int CHAR = 2;
    private static final int PACKED = 57;
    private static final int COUNT = 59;

    private final int rankCount;
    private final double derivedBytes;
    private final Warnings warnings;
    private String[] words = {};
    private int defaultType = CHAR;
    private double reductionFlops;

    /** The bytes of a derived datatype are 0 if the user gave none. */
    ActionReader(int rankCount, double derivedBytes, Warnings warnings) {
        this.rankCount = rankCount;
        this.derivedBytes = derivedBytes;
        this.warnings = warnings;
    }

    /** What a line's words do, leaving out what costs nothing. */
    List<Action> read(int rank, String[] line) {
        words = line;
        reductionFlops = 0;
        Action action = action(rank, line[1].toLowerCase(Locale.ROOT));
        if (action == null) {
            return List.of();
        }
        return reductionFlops == 0 ? List.of(action) : List.of(action, new Action.Compute(reductionFlops, 0));
    }

    private @Nullable Action action(int rank, String name) {
        return switch (name) {
            case "init" -> {
                defaultType = words.length > 2 ? DOUBLE : CHAR;
                yield null;
            }
            case "finalize", "comm_size", "comm_split", "comm_dup", "location" -> null;
            case "compute" -> new Action.Compute(amount(0), 0);
            case "sleep" -> new Action.Compute(0, amount(0));
            case "send", "isend", "ssend", "issend", "bsend", "ibsend", "recv", "irecv" ->
                new Action.Message(
                        name.endsWith("send"),
                        !name.startsWith("i"),
                        name.endsWith("ssend"),
                        peer(0),
                        (int) number(1),
                        name.endsWith("recv") ? room(2, 3) : amount(2) * type(3));
            case "sendrecv" ->
                new Action.SendReceive(
                        new Action.Message(true, true, false, peer(1), Action.ANY_TAG, amount(0) * type(4)),
                        new Action.Message(false, true, false, peer(3), Action.ANY_TAG, room(2, 5)));
            case "wait", "test" ->
                new Action.Wait((int) number(0), (int) number(1), (int) number(2), name.equals("test"));
            case "waitall" -> new Action.WaitSome(words.length > 2 ? (int) amount(0) : Integer.MAX_VALUE);
            case "waitany" -> {
                warnings.add("The trace does not say which request ended an MPI_Waitany, so each takes the oldest.");
                yield new Action.WaitSome(1);
            }
            case "testall", "testany", "testsome" -> {
                warnings.add("The trace does not say which requests an MPI_Test" + name.substring(4)
                        + " completed, so nothing waits there.");
                yield null;
            }
            default -> collective(rank, name.startsWith("i") ? name.substring(1) : name, !name.startsWith("i"));
        };
    }

    private Action collective(int rank, String name, boolean blocking) {
        int n = rankCount;
        restoreReceiveCount(name);
        return switch (name) {
            case "barrier" -> new Action.Collective(name, Opcode.BARRIER, 0, 0, blocking);
            case "bcast" -> new Action.Collective(name, Opcode.BROADCAST, root(1), amount(0) * type(2), blocking);
            case "reduce" -> {
                reductionFlops = words.length > 3 ? amount(1) : 0;
                yield new Action.Collective(name, Opcode.REDUCE, root(2), amount(0) * type(3), blocking);
            }
            case "allreduce", "scan", "exscan" -> {
                if (name.endsWith("scan")) {
                    warnings.add("MPI_Scan and MPI_Exscan are priced as all-reduces.");
                }
                reductionFlops = words.length > 3 ? amount(1) : 0;
                yield new Action.Collective(name, Opcode.ALL_REDUCE, 0, amount(0) * type(2), blocking);
            }
            case "alltoall" -> new Action.Collective(name, Opcode.ALL_TO_ALL, 0, n * amount(1) * type(3), blocking);
            case "allgather" -> new Action.Collective(name, Opcode.ALL_GATHER, 0, n * amount(1) * type(3), blocking);
            // With MPI_IN_PLACE, only the root's other count means anything.
            case "gather" ->
                new Action.Collective(
                        name,
                        Opcode.GATHER,
                        root(2),
                        n * (rank == root(2) ? amount(1) * type(4) : amount(0) * type(3)),
                        blocking);
            case "scatter" ->
                new Action.Collective(
                        name,
                        Opcode.SCATTER,
                        root(2),
                        n * (rank == root(2) ? amount(0) * type(3) : amount(1) * type(4)),
                        blocking);
            case "allgatherv" -> {
                warnings.add("MPI_Allgatherv is priced as an even all-gather of the same total.");
                yield new Action.Collective(name, Opcode.ALL_GATHER, 0, sum(1, n) * type(exactly(n + 3) - 1), blocking);
            }
            case "reducescatter" -> reduceScatter(blocking);
            case "gatherv" ->
                rank == root(exactly(n + 4) - 3)
                        ? new Action.Uneven(name, Map.of(), counts(1, type(n + 3)), blocking)
                        : new Action.Uneven(name, Map.of(root(n + 1), amount(0) * type(n + 2)), Map.of(), blocking);
            case "scatterv" ->
                rank == root(exactly(n + 4) - 3)
                        ? new Action.Uneven(name, counts(0, type(n + 2)), Map.of(), blocking)
                        : new Action.Uneven(name, Map.of(), Map.of(root(n + 1), amount(n) * type(n + 3)), blocking);
            case "alltoallv" ->
                new Action.Uneven(
                        name, counts(1, type(exactly(2 * n + 4) - 2)), counts(n + 2, type(2 * n + 3)), blocking);
            default ->
                throw fault("the action \"" + words[1]
                        + "\" is not known. One-sided calls, persistent requests and MPI-IO cannot be imported");
        };
    }

    /** SimGrid leaves out a receive count of 0, which is what a gather has on all but its root. */
    private void restoreReceiveCount(String name) {
        int fields = words.length - 2;
        boolean leftOut = switch (name) {
            case "gather", "scatter" -> fields == 4;
            case "allgather", "alltoall" -> fields == 3 && number(0) == 0;
            default -> false;
        };
        if (leftOut) {
            List<String> all = new ArrayList<>(List.of(words));
            all.add(3, "0");
            words = all.toArray(String[]::new);
        }
    }

    /** For MPI_Reduce_scatter_block, SimGrid writes a 0 for each element of a block, and then the type. */
    private Action reduceScatter(boolean blocking) {
        int last = Math.max(0, words.length - 3);
        double elements = (double) last * rankCount;
        if (sum(0, last) > 0) {
            reductionFlops = amount(exactly(rankCount + 2) - 2);
            elements = sum(0, rankCount);
        }
        return new Action.Collective("reducescatter", Opcode.REDUCE_SCATTER, 0, elements * type(last), blocking);
    }

    private int exactly(int fields) {
        if (words.length - 2 != fields) {
            throw fault(words[1] + " has " + (words.length - 2) + " numbers, but among " + rankCount
                    + " ranks it needs " + fields + ". Only collectives on MPI_COMM_WORLD can be imported");
        }
        return fields;
    }

    private Map<Integer, Double> counts(int first, double elementBytes) {
        Map<Integer, Double> bytes = new TreeMap<>();
        IntStream.range(0, rankCount).forEach(peer -> bytes.put(peer, amount(first + peer) * elementBytes));
        return bytes;
    }

    private double sum(int first, int count) {
        return IntStream.range(first, first + count).mapToDouble(this::amount).sum();
    }

    /** The most that a receive takes, which a derived datatype leaves open. */
    private double room(int countField, int typeField) {
        boolean derived = typeField + 2 < words.length && number(typeField) < 0;
        return derived || number(countField) <= 0 ? Action.ANY_SIZE : amount(countField) * type(typeField);
    }

    /** Old traces, and those written by hand, leave the type out and mean bytes, or doubles after {@code init 1}. */
    private double type(int field) {
        int type = field + 2 < words.length ? (int) number(field) : defaultType;
        if (type >= 0 && type < TYPE_BYTES.length) {
            return TYPE_BYTES[type];
        }
        if (type == PACKED || type == COUNT) {
            return type == PACKED ? 1 : Long.BYTES;
        }
        if (derivedBytes == 0) {
            warnings.add(
                    "The trace does not give the size of derived datatypes, so their elements count as 1 byte. Give it with --set mpi.derived_bytes=SIZE.");
        }
        return derivedBytes == 0 ? 1 : derivedBytes;
    }

    private int root(int field) {
        int root = field + 2 < words.length ? peer(field) : 0;
        if (root < 0) {
            throw fault("the root is not a rank");
        }
        return root;
    }

    private int peer(int field) {
        double peer = number(field);
        if (peer != Action.NOBODY && (peer < 0 || peer >= rankCount || peer != Math.rint(peer))) {
            throw fault("there is no trace of rank " + words[field + 2] + ". Give the files of all ranks");
        }
        return (int) peer;
    }

    private double amount(int field) {
        if (number(field) < 0) {
            throw fault(words[field + 2] + " is negative. Give 0 or more");
        }
        return number(field);
    }

    private double number(int field) {
        if (field + 2 >= words.length) {
            throw fault(words[1] + " has too few numbers. Was the file cut short? Trace the run again");
        }
        try {
            return new BigDecimal(words[field + 2]).doubleValue();
        } catch (NumberFormatException e) {
            throw fault("\"" + words[field + 2] + "\" is not a number").causedBy(e);
        }
    }

    private static Problem fault(String what) {
        return Problem.badInput("BAD_TRACE", what + ".");
    }
}
