package dev.orrery.graph.mpi;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs the ranks' programs without time, to tell a deadlock of their own from one that a wrong communicator makes. */
final class DryRun {
    private static final class Node {
        final int rank;
        final Instruction instruction;
        final List<Node> users = new ArrayList<>(1);
        int waitsFor;

        Node(int rank, Instruction instruction) {
            this.rank = rank;
            this.instruction = instruction;
        }

        void follow(Node earlier) {
            earlier.users.add(this);
            waitsFor++;
        }
    }

    private record Channel(IntList pair, long tag) {}

    private final boolean withCollectives;
    private final Deque<Node> ready = new ArrayDeque<>();

    /** The ends of messages that have no other end yet: on a channel, only sends or only receives. */
    private final Map<Channel, Deque<Node>> posted = new HashMap<>();

    /** For each group, the calls that each of its members waits in. */
    private final Map<IntList, Map<Integer, Deque<Node>>> meetings = new HashMap<>();

    private long unfinished;

    private DryRun(List<Subroutine> ranks, boolean withCollectives, Progress progress) {
        this.withCollectives = withCollectives;
        for (int rank = 0; rank < ranks.size(); rank++) {
            progress.report("checking communicators", rank, ranks.size());
            link(rank, ranks.get(rank), List.of());
        }
        while (!ready.isEmpty()) {
            progress.report("checking communicators", 0, 0);
            start(ready.remove());
        }
    }

    /** A rank that can never end its part in a collective, in programs that would finish without their collectives. */
    static Optional<String> stuckCollective(List<Subroutine> ranks, Progress progress) {
        DryRun run = new DryRun(ranks, true, progress);
        List<Node> stuck = new ArrayList<>();
        run.posted.values().forEach(stuck::addAll);
        run.meetings.values().forEach(members -> members.values().forEach(stuck::addAll));
        return stuck.stream()
                .filter(node -> CollectiveCalls.isPartOfOne(node.instruction))
                .min(Comparator.comparingInt((Node node) -> node.rank).thenComparing(node -> node.instruction.name()))
                .filter(unused -> new DryRun(ranks, false, progress).unfinished == 0)
                .map(node -> "rank " + node.rank + "'s " + node.instruction.name() + " would never end.");
    }

    /** Adds a subroutine's instructions, and gives the last. */
    private Node link(int rank, Subroutine subroutine, List<Node> before) {
        List<Node> nodes = new ArrayList<>();
        for (Instruction instruction : subroutine.instructions()) {
            List<Node> operands = instruction.operands().size() == 0
                    ? before
                    : instruction.operands().stream().mapToObj(nodes::get).toList();
            if (!instruction.subroutines().isEmpty()) {
                nodes.add(link(rank, instruction.subroutines().get(0), operands));
                continue;
            }
            Node node = new Node(rank, instruction);
            operands.forEach(node::follow);
            if (operands.isEmpty()) {
                ready.add(node);
            }
            unfinished++;
            nodes.add(node);
        }
        return nodes.get(subroutine.root());
    }

    private void start(Node node) {
        Instruction instruction = node.instruction;
        if (!instruction.opcode().isCommunication() || (!withCollectives && CollectiveCalls.isPartOfOne(instruction))) {
            finish(node);
        } else if (instruction.opcode().isCollective()) {
            meet(node, instruction.groups().get(0));
        } else {
            post(node, new Channel(instruction.groups().get(0), instruction.tag()));
        }
    }

    private void meet(Node node, IntList group) {
        Map<Integer, Deque<Node>> members = meetings.computeIfAbsent(group, unseen -> new HashMap<>());
        members.computeIfAbsent(node.rank, unseen -> new ArrayDeque<>(1)).add(node);
        if (members.size() == group.size()) {
            members.values().forEach(calls -> finish(calls.remove()));
            members.values().removeIf(Deque::isEmpty);
        }
    }

    private void post(Node node, Channel channel) {
        if (isEager(node)) {
            finish(node);
        }
        Deque<Node> waiting = posted.computeIfAbsent(channel, unseen -> new ArrayDeque<>(1));
        if (waiting.isEmpty() || waiting.element().instruction.opcode() == node.instruction.opcode()) {
            waiting.add(node);
        } else {
            List.of(node, waiting.remove()).stream()
                    .filter(end -> !isEager(end))
                    .forEach(this::finish);
        }
    }

    private static boolean isEager(Node node) {
        return node.instruction.opcode() == Opcode.SEND && !node.instruction.rendezvous();
    }

    private void finish(Node node) {
        unfinished--;
        for (Node user : node.users) {
            if (--user.waitsFor == 0) {
                ready.add(user);
            }
        }
    }
}
