package dev.orrery.graph.chakra;

import dev.orrery.graph.format.Draft;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Turns one rank's nodes into instructions. */
final class EtProgram {
    private final EtFile file;
    private final int rank;
    private final Communicators communicators;
    private final double elementBytes;
    private final Warnings warnings;
    private final Map<Long, Integer> streams = new HashMap<>();
    private final Map<Integer, TransferTimes.Call> timed = new HashMap<>();

    /** The bytes of an element are 0 where sizes are bytes already. */
    EtProgram(EtFile file, int rank, Communicators communicators, double elementBytes, Warnings warnings) {
        this.file = file;
        this.rank = rank;
        this.communicators = communicators;
        this.elementBytes = elementBytes;
        this.warnings = warnings;
    }

    /** Notes the durations of the rank's collectives. All ranks do so before any is built. */
    void time(TransferTimes times, Progress progress) {
        if (file.nodes().stream().anyMatch(node -> runsInTurn(node) && node.seconds() > 0)) {
            Map<Long, Integer> counts = new HashMap<>();
            for (int i : order(new Edges(file, warnings, progress))) {
                EtNode node = file.nodes().get(i);
                if (runsInTurn(node)) {
                    long tag = communicators.tagOf(node);
                    int ordinal = counts.merge(tag, 1, Integer::sum);
                    if (node.seconds() > 0) {
                        TransferTimes.Call call = TransferTimes.Call.of(tag, groupsOf(node), rank, ordinal);
                        timed.put(i, call);
                        times.add(call, node.seconds());
                    }
                }
            }
        }
    }

    Subroutine build(TransferTimes times, Progress progress) {
        List<EtNode> nodes = file.nodes();
        Edges edges = new Edges(file, warnings, progress);
        Draft draft = new Draft("rank " + rank);
        int[] positions = new int[nodes.size()];
        Map<Long, Integer> lastInGroup = new HashMap<>();
        boolean hostWaits = false;
        for (int i : order(edges)) {
            progress.report("linking", draft.size(), nodes.size());
            EtNode node = nodes.get(i);
            int[] operands = IntStream.of(edges.operandsOf(i))
                    .map(operand -> positions[operand])
                    .toArray();
            hostWaits |= IntStream.of(edges.operandsOf(i))
                    .anyMatch(operand -> isCollective(nodes.get(operand)) && !isCollective(node));
            try {
                if (isCollective(node) && node.has(OwnAttributes.TAG)) {
                    positions[i] = draft.add(
                            OwnAttributes.apply(node, collective(node)).tag(node.whole(OwnAttributes.TAG, 0) + 1),
                            operands);
                } else if (isCollective(node)) {
                    // A communicator runs one collective at a time.
                    long tag = communicators.tagOf(node);
                    int[] after = IntStream.concat(
                                    IntStream.of(operands), IntStream.of(lastInGroup.getOrDefault(tag, Draft.NONE)))
                            .toArray();
                    TransferTimes.Call call = timed.get(i);
                    double seconds = call == null ? 0 : times.of(call, node.seconds());
                    positions[i] = draft.add(collective(node).tag(tag).seconds(seconds), after);
                    lastInGroup.put(tag, positions[i]);
                } else {
                    positions[i] = draft.add(OwnAttributes.apply(node, other(node)), operands);
                }
            } catch (Problem problem) {
                throw problem.at(file.name());
            }
        }
        if (!lastInGroup.isEmpty() && !hostWaits && nodes.stream().anyMatch(EtNode::onHost)) {
            warnings.add(
                    "No computation in the trace waits for a collective, so another network cannot show as it should. Import the run's PyTorch profiler traces instead.");
        }
        return draft.build(1);
    }

    private int[] order(Edges edges) {
        return edges.order(position -> runsInTurn(file.nodes().get(position)));
    }

    private Groups groupsOf(EtNode node) {
        try {
            return communicators.groupsOf(node, rank);
        } catch (Problem problem) {
            throw problem.at(file.name());
        }
    }

    /** Whether it is a collective that meets the others' by its place in its communicator. */
    private static boolean runsInTurn(EtNode node) {
        return isCollective(node) && !node.has(OwnAttributes.TAG);
    }

    static boolean isCollective(EtNode node) {
        return node.type() == EtNode.COLLECTIVE && node.has("comm_type") && !node.onHost();
    }

    /** The other end of a send or a receive, or -1. */
    static long peerOf(EtNode node) {
        return node.onHost()
                ? -1
                : node.type() == EtNode.SEND
                        ? node.whole("comm_dst", -1)
                        : node.type() == EtNode.RECV ? node.whole("comm_src", -1) : -1;
    }

    private Instruction.Builder collective(EtNode node) {
        long kind = node.whole("comm_type", 0);
        if (kind < 0 || kind >= EtNode.KINDS.size()) {
            throw Problem.badInput("BAD_GRAPH", node + " has comm_type " + kind + ". Give 0 to 9.");
        }
        Opcode opcode = EtNode.KINDS.get((int) kind);
        Groups groups = communicators.groupsOf(node, rank);
        if (communicators.isGuessed(node)) {
            warnings.add("Some collectives have no pg_name, and are taken to span all ranks.");
        }
        if (!node.has("comm_size") && opcode != Opcode.BARRIER) {
            warnings.add("Some collectives have no comm_size, and cost only their latency.");
        }
        long root = EtNode.ROOTED.contains(opcode) ? node.whole("comm_src", -1) : -1;
        if (root > 0 && groups.size() == 1 && groups.get(0).stream().anyMatch(member -> member == root)) {
            groups = Groups.of(IntStream.concat(
                            IntStream.of((int) root), groups.get(0).stream().filter(member -> member != root))
                    .toArray());
        }
        return start(opcode, node)
                .groups(groups)
                .bytesOut(bytes(node, "comm_size")
                        * (EtNode.takesShard(opcode) ? groups.get(0).size() : 1));
    }

    private Instruction.Builder other(EtNode node) {
        long peer = peerOf(node);
        if (peer >= 0) {
            // Tag 0 has a meaning of its own here.
            long tag = node.whole("comm_tag", 0) + (node.whole("comm_tag", 0) < 0 ? 0 : 1);
            double bytes = bytes(node, "comm_size");
            return (node.type() == EtNode.SEND
                            ? Draft.send(node.name(), rank, (int) peer, tag, bytes)
                            : Draft.receive(node.name(), (int) peer, rank, tag, bytes))
                    .seconds(node.seconds());
        }
        switch (node.type()) {
            case 0, EtNode.METADATA -> {
                return Instruction.of(Opcode.NULL, node.name());
            }
            case EtNode.LOAD, EtNode.STORE ->
                warnings.add(
                        "Memory loads and stores are priced as the device's own memory traffic; there is no remote memory.");
            case EtNode.SEND, EtNode.RECV ->
                warnings.add("Sends and receives that name no peer keep their recorded durations on any network.");
            case EtNode.COLLECTIVE ->
                warnings.add(
                        "Collective nodes that run on the host or have no comm_type are wrappers, and only take their recorded durations.");
            case EtNode.COMPUTE -> {}
            default -> throw Problem.badInput("BAD_GRAPH", node + " has type " + node.type() + ". Give 0 to 7.");
        }
        Instruction.Builder work = start(Opcode.DELAY, node);
        if (node.onHost()) {
            return work.category(Workload.HOST);
        }
        int stream =
                node.has("stream") ? streams.computeIfAbsent(node.whole("stream", 0), unseen -> 1 + streams.size()) : 0;
        // A writer that counts elements also counts a multiply-add as one operation.
        return work.stream(stream)
                .flops(node.amount("num_ops") * (elementBytes > 0 ? 2 : 1))
                .bytesIn(bytes(node, "tensor_size"));
    }

    private static Instruction.Builder start(Opcode opcode, EtNode node) {
        return Instruction.of(opcode, node.name().isEmpty() ? "node " + node.id() : node.name())
                .seconds(node.seconds());
    }

    private double bytes(EtNode node, String attribute) {
        return node.amount(attribute) * (elementBytes > 0 ? elementBytes : 1);
    }
}
