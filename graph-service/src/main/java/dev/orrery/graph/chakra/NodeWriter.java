package dev.orrery.graph.chakra;

import dev.orrery.hardware.Chip;
import dev.orrery.hardware.Chips;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Workload;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;

/**
 * Writes one rank's nodes so that ASTRA-sim can run them. It stops at a metadata node, a node on the host, a
 * computation with no operations or no bytes, a transfer of nothing or to the same rank, and at most collectives, so
 * each of those gets a stand-in, with the truth in {@link OwnAttributes}.
 */
final class NodeWriter {
    /** ASTRA-sim prices every computation by its duration or every one by its work, so this chip gives whichever one lacks. */
    private static final Chip NOMINAL = Chips.named(Chips.STANDARD);

    private final IOConsumer<EtNode> sink;
    private final Warnings warnings;

    /** By id, when each node would end if nothing but its operands held it up. */
    private final DoubleArrayList ends = new DoubleArrayList();

    private double busyUntil;

    /** What rounding has taken from the computations so far, which the next one makes up. */
    private double owedMicros;

    NodeWriter(IOConsumer<EtNode> sink, Warnings warnings) {
        this.sink = sink;
        this.warnings = warnings;
    }

    long join(List<Long> after) throws IOException {
        return empty("join", EtNode.METADATA, new HashMap<>(), after);
    }

    long computation(Instruction work, List<Long> after) throws IOException {
        Map<String, Object> attributes = OwnAttributes.of(work, 0);
        double bytes = work.bytesIn() + work.bytesOut();
        double seconds = work.seconds() > 0 ? work.seconds() : NOMINAL.sustainedSeconds(work.kernel());
        if (work.seconds() == 0) {
            warnings.add(
                    "Computations with no recorded time are written with their times on an H100. For another device, set ASTRA-sim's roofline-enabled. Orrery prices them afresh.");
        }
        double start = start(after);
        double end = start + seconds;
        boolean onHost = work.category().equals(Workload.HOST);
        if (onHost || work.category().equals(Workload.PAUSE)) {
            // ASTRA-sim runs one computation at a time, so these keep only the time that the device does not hide.
            seconds = Math.max(0, end - Math.max(start, busyUntil));
        }
        busyUntil = Math.max(busyUntil, end);
        double operations = work.flops();
        if (work.flops() + bytes == 0) {
            operations = seconds * NOMINAL.peaks().gemmRate(NumberType.BF16);
            warnings.add("Computations that have only a time are written with the operations that take as long at the"
                    + " peak of an H100. Leave ASTRA-sim's roofline-enabled off to keep the times.");
        }
        put(attributes, "num_ops", Math.max(1, Math.round(operations)), work.flops());
        put(attributes, "tensor_size", Math.max(1, Math.round(bytes)), bytes);
        put(attributes, "is_cpu_op", 0, onHost ? 1 : 0);
        if (work.stream() > 0) {
            attributes.put("stream", (long) work.stream());
        }
        long micros = Math.max(0, Math.round(seconds * 1e6 + owedMicros));
        owedMicros += seconds * 1e6 - (double) micros;
        return node(work, EtNode.COMPUTE, micros, attributes, after, end);
    }

    /** The attributes name its group, its root and its tag. */
    long collective(Instruction call, int ranks, Map<String, Object> attributes, List<Long> after) throws IOException {
        Opcode standIn = switch (call.opcode()) {
            case BARRIER -> Opcode.ALL_REDUCE;
            case BROADCAST, GATHER -> Opcode.ALL_GATHER;
            case REDUCE, SCATTER -> Opcode.REDUCE_SCATTER;
            default -> call.opcode();
        };
        if (standIn != call.opcode()) {
            warnings.add("ASTRA-sim does not simulate " + call.opcode().label() + ", so other tools read each as "
                    + standIn.label() + " of the same buffer.");
        }
        put(attributes, "comm_type", EtNode.KINDS.indexOf(standIn), EtNode.KINDS.indexOf(call.opcode()));
        double buffer = Math.max(ranks, call.opcode() == Opcode.BARRIER ? 0 : call.bytesOut());
        put(
                attributes,
                "comm_size",
                Math.round(buffer / (EtNode.takesShard(standIn) ? ranks : 1)),
                call.bytesOut() / (EtNode.takesShard(call.opcode()) ? ranks : 1));
        return transfer(call, EtNode.COLLECTIVE, ranks == 1, attributes, after);
    }

    /** The attributes name its ends and its tag. */
    long message(Instruction end, int type, double bytes, Map<String, Object> attributes, List<Long> after)
            throws IOException {
        attributes.putAll(OwnAttributes.of(end, 0));
        put(attributes, "comm_size", Math.max(1, Math.round(bytes)), bytes);
        return transfer(
                end,
                type,
                attributes.get("comm_src") instanceof Long source && source.equals(attributes.get("comm_dst")),
                attributes,
                after);
    }

    private long transfer(Instruction call, int type, boolean alone, Map<String, Object> attributes, List<Long> after)
            throws IOException {
        if (alone) {
            attributes.put(OwnAttributes.SECONDS, call.seconds());
            return empty(call.name(), type, attributes, after);
        }
        attributes.put("is_cpu_op", 0L);
        return node(call, type, Math.round(call.seconds() * 1e6), attributes, after, start(after) + call.seconds());
    }

    /** The least computation, in place of a node of another type. */
    private long empty(String name, int type, Map<String, Object> attributes, List<Long> after) throws IOException {
        attributes.putAll(
                Map.of(OwnAttributes.NODE_TYPE, (long) type, "is_cpu_op", 0L, "num_ops", 1L, "tensor_size", 1L));
        return write(new EtNode(ends.size(), name, EtNode.COMPUTE, List.of(), after, 0, "", attributes), start(after));
    }

    private long node(
            Instruction source, int type, long micros, Map<String, Object> attributes, List<Long> after, double end)
            throws IOException {
        if ((double) micros / 1e6 != source.seconds()) {
            attributes.put(OwnAttributes.SECONDS, source.seconds());
        }
        return write(new EtNode(ends.size(), source.name(), type, List.of(), after, micros, "", attributes), end);
    }

    private long write(EtNode node, double end) throws IOException {
        sink.accept(node);
        ends.add(end);
        return node.id();
    }

    private double start(List<Long> after) {
        return after.stream()
                .mapToDouble(id -> ends.getDouble(id.intValue()))
                .max()
                .orElse(0);
    }

    private static void put(Map<String, Object> attributes, String name, long written, double truth) {
        attributes.put(name, written);
        if ((double) written != truth) {
            attributes.put(OwnAttributes.PREFIX + name, truth);
        }
    }
}
