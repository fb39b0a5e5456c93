package dev.orrery.graph.chakra;

import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Ownership;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One rank's program as a flat graph of Chakra nodes. What an instruction ends with is a list of node ids. */
final class Unrolling {
    /** Longer lists are joined by a node, so that edges do not multiply. */
    private static final int LONGEST_LIST = 8;

    interface Sink {
        void accept(EtNode node) throws IOException;
    }

    /** Messages that match in order. The ordinal is that among a pair's instructions with tag 0. */
    private record Channel(long tag, int ordinal) {}

    private record End(int type, int source, int destination) {}

    /** The numbers that all ranks must agree on. */
    static final class Shared {
        final Map<IntList, Integer> groups = new LinkedHashMap<>();
        private final Map<Channel, Integer> tags = new HashMap<>();
        private final Ownership ownership = new Ownership();
        private final Map<Subroutine, int[]> orders = new HashMap<>();
        private final Warnings warnings;
        private final Progress progress;

        Shared(Warnings warnings, Progress progress) {
            this.progress = progress;
            this.warnings = warnings;
        }
    }

    private final int rank;
    private final Shared shared;
    private final Sink sink;
    private final long most = Limit.INSTRUCTIONS.value();
    private final Map<End, IdentityHashMap<Instruction, Integer>> untagged = new HashMap<>();
    private long nextId;
    private long visits;

    Unrolling(int rank, Shared shared, Sink sink) {
        this.rank = rank;
        this.shared = shared;
        this.sink = sink;
    }

    void write(Subroutine entry) throws IOException {
        numberUntagged(entry, new HashSet<>());
        var unused = run(entry, List.of());
    }

    /** Messages with tag 0 match by their place in the post-order. */
    private void numberUntagged(Subroutine subroutine, Set<Subroutine> seen) {
        if (!subroutine.communicates() || !seen.add(subroutine)) {
            return;
        }
        for (int position : subroutine.postOrder().toArray()) {
            Instruction instruction = subroutine.instructions().get(position);
            instruction.subroutines().forEach(inner -> numberUntagged(inner, seen));
            Opcode opcode = instruction.opcode();
            if (instruction.tag() == 0
                    && instruction.communicatesItself()
                    && !opcode.isCollective()
                    && !opcode.isDone()) {
                endsOf(instruction, shared.ownership.groupOf(instruction, rank)).forEach(end -> {
                    IdentityHashMap<Instruction, Integer> ordinals =
                            untagged.computeIfAbsent(end, unseen -> new IdentityHashMap<>());
                    ordinals.put(instruction, ordinals.size());
                });
            }
        }
    }

    private static List<End> endsOf(Instruction instruction, IntList group) {
        List<End> ends = new ArrayList<>();
        if (group.size() > 0 && instruction.opcode().family() != Opcode.Family.SEND) {
            ends.add(new End(EtNode.RECV, group.get(0), group.get(1)));
        }
        if (group.size() > 0 && instruction.opcode().family() != Opcode.Family.RECV) {
            ends.add(new End(EtNode.SEND, group.get(group.size() - 2), group.get(group.size() - 1)));
        }
        return ends;
    }

    /** Ids break ties between ready nodes as positions do here, so they follow the positions wherever operands allow. */
    private int[] orderOf(Subroutine subroutine) {
        List<Instruction> all = subroutine.instructions();
        int[][] operands = all.stream()
                .map(each -> IntStream.concat(
                                each.operands().stream(),
                                each.opcode().isDone() && each.bond() >= 0
                                        ? IntStream.of(each.bond())
                                        : IntStream.empty())
                        .toArray())
                .toArray(int[][]::new);
        int[] order = Edges.order(operands, Comparator.naturalOrder(), shared.progress);
        if (order.length < operands.length) {
            throw Problem.badInput(
                    "CYCLE",
                    "subroutine \"" + subroutine.name()
                            + "\" has a start that needs its own done. Remove that operand.");
        }
        return order;
    }

    private List<Long> run(Subroutine subroutine, List<Long> entered) throws IOException {
        List<Instruction> instructions = subroutine.instructions();
        Map<Integer, List<Long>> ends = new HashMap<>();
        Map<Integer, List<Long>> inFlight = new HashMap<>();
        Set<Integer> last = new TreeSet<>();
        for (int position : shared.orders.computeIfAbsent(subroutine, this::orderOf)) {
            shared.progress.report("unrolling", visits, 0);
            if (++visits > most) {
                throw Limit.INSTRUCTIONS.exceededBy("Rank " + rank + "'s program, with its loops unrolled,");
            }
            Instruction instruction = instructions.get(position);
            Set<Long> before = new TreeSet<>(instruction.operands().size() == 0 ? entered : List.of());
            for (int operand : instruction.operands().toArray()) {
                before.addAll(ends.getOrDefault(operand, List.of()));
                last.remove(operand);
            }
            if (instruction.opcode().isDone()) {
                before.addAll(inFlight.getOrDefault(instruction.bond(), List.of()));
            }
            List<Long> after = joined(before);
            List<Long> end = instruction.opcode().isDone()
                    ? after
                    : emit(
                            instruction,
                            instruction.bond() < 0 ? instruction : instructions.get(instruction.bond()),
                            after);
            inFlight.put(position, end);
            ends.put(position, instruction.opcode().isStart() ? after : end);
            last.add(position);
        }
        return joined(last.stream()
                .flatMap(position -> ends.getOrDefault(position, List.of()).stream())
                .collect(Collectors.toCollection(TreeSet::new)));
    }

    private List<Long> emit(Instruction instruction, Instruction otherHalf, List<Long> after) throws IOException {
        Opcode.Family family = instruction.opcode().family();
        IntList group = shared.ownership.groupOf(instruction, rank);
        if (group.size() == 0 && (instruction.groups().size() > 0 || instruction.communicatesItself())) {
            return after;
        }
        if (!instruction.communicatesItself()) {
            return instruction.subroutines().isEmpty() ? compute(instruction, after) : call(instruction, after);
        }
        if (family == Opcode.Family.COLLECTIVE) {
            return List.of(collective(instruction, group, after));
        }
        List<Long> ends = new ArrayList<>();
        for (End end : endsOf(instruction, group)) {
            ends.add(message(
                    end,
                    instruction,
                    end.type == EtNode.RECV
                            ? Math.max(instruction.bytesOut(), otherHalf.bytesOut())
                            : Math.max(instruction.bytesIn(), otherHalf.bytesIn()),
                    after));
        }
        return ends;
    }

    private List<Long> call(Instruction instruction, List<Long> after) throws IOException {
        List<Subroutine> inner = instruction.subroutines();
        if (instruction.opcode() == Opcode.CONDITIONAL) {
            shared.warnings.add("Chakra has no branches, so each conditional takes its likeliest.");
            return run(Collections.max(inner, Comparator.comparingDouble(Subroutine::probability)), after);
        }
        List<Long> end = after;
        for (long left = inner.stream().mapToLong(Subroutine::count).min().orElse(1); left > 0; left--) {
            for (Subroutine subroutine : inner) {
                end = run(subroutine, end);
            }
        }
        return end;
    }

    private List<Long> compute(Instruction instruction, List<Long> after) throws IOException {
        double bytes = instruction.bytesIn() + instruction.bytesOut();
        if (instruction.opcode() == Opcode.NULL || instruction.seconds() + instruction.flops() + bytes == 0) {
            return after;
        }
        if (instruction.type() != null || instruction.gemm() != null || instruction.transcendentals() > 0) {
            shared.warnings.add("Chakra has no number types, matrix shapes or transcendentals, so those are lost.");
        }
        Map<String, Object> attributes =
                new HashMap<>(Map.of("num_ops", Math.round(instruction.flops()), "tensor_size", Math.round(bytes)));
        if (instruction.stream() > 0) {
            attributes.put("stream", (long) instruction.stream());
        }
        return List.of(node(EtNode.COMPUTE, instruction, attributes, after));
    }

    private long collective(Instruction instruction, IntList group, List<Long> after) throws IOException {
        Opcode opcode = instruction.opcode();
        IntList members = IntList.of(group.stream().sorted());
        int id = shared.groups.computeIfAbsent(members, unseen -> shared.groups.size() + 1);
        Map<String, Object> attributes = new HashMap<>(Map.of(
                "comm_type",
                (long) EtNode.KINDS.indexOf(opcode),
                "comm_size",
                Math.round(instruction.bytesOut() / (EtNode.takesShard(opcode) ? group.size() : 1)),
                "pg_name",
                Integer.toString(id)));
        if (EtNode.ROOTED.contains(opcode)) {
            attributes.put("comm_src", (long) group.get(0));
            shared.warnings.add("The workload has " + opcode.label() + "s, which ASTRA-sim does not simulate.");
        }
        return node(EtNode.COLLECTIVE, instruction, attributes, after);
    }

    private long message(End end, Instruction instruction, double bytes, List<Long> after) throws IOException {
        if (instruction.rendezvous()) {
            shared.warnings.add("Chakra's sends do not wait for their receives, so rendezvous is lost.");
        }
        int ordinal = untagged.getOrDefault(end, new IdentityHashMap<>()).getOrDefault(instruction, 0);
        long tag = shared.tags.computeIfAbsent(new Channel(instruction.tag(), ordinal), unseen -> shared.tags.size());
        return node(
                end.type,
                instruction,
                new HashMap<>(Map.of(
                        "comm_src",
                        (long) end.source,
                        "comm_dst",
                        (long) end.destination,
                        "comm_tag",
                        tag,
                        "comm_size",
                        Math.round(bytes))),
                after);
    }

    private long node(int type, Instruction instruction, Map<String, Object> attributes, List<Long> after)
            throws IOException {
        long micros = Math.round(instruction.seconds() * 1e6);
        attributes.put("is_cpu_op", instruction.category().equals(Workload.HOST) ? 1L : 0L);
        if ((double) micros / 1e6 != instruction.seconds()) {
            attributes.put(EtNode.EXACT_SECONDS, instruction.seconds());
            shared.warnings.add("Other tools read durations rounded to whole microseconds.");
        }
        sink.accept(new EtNode(nextId, instruction.name(), type, List.of(), after, micros, "", attributes));
        return nextId++;
    }

    private List<Long> joined(Set<Long> ids) throws IOException {
        if (ids.size() <= LONGEST_LIST) {
            return List.copyOf(ids);
        }
        sink.accept(new EtNode(nextId, "join", EtNode.METADATA, List.of(), List.copyOf(ids), 0, "", Map.of()));
        return List.of(nextId++);
    }
}
