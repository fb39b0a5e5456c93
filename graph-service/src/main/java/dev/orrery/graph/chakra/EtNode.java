package dev.orrery.graph.chakra;

import dev.orrery.model.workload.Opcode;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A node of an execution trace, in schema 0.0.4.
 *
 * @param inputs the printed values of its inputs, kept only where they describe process groups
 * @param attributes a Long for any integer or bool, or a Double, a String or a list of those
 */
record EtNode(
        long id,
        String name,
        int type,
        List<Long> controlEdges,
        List<Long> dataEdges,
        long micros,
        String inputs,
        Map<String, Object> attributes) {
    static final int METADATA = 1;
    static final int LOAD = 2;
    static final int STORE = 3;
    static final int COMPUTE = 4;
    static final int SEND = 5;
    static final int RECV = 6;
    static final int COLLECTIVE = 7;

    /** By {@code comm_type}. */
    static final List<Opcode> KINDS = List.of(
            Opcode.ALL_REDUCE,
            Opcode.REDUCE,
            Opcode.ALL_GATHER,
            Opcode.GATHER,
            Opcode.SCATTER,
            Opcode.BROADCAST,
            Opcode.ALL_TO_ALL,
            Opcode.REDUCE_SCATTER,
            Opcode.REDUCE_SCATTER,
            Opcode.BARRIER);

    /** The collectives whose {@code comm_src} is their root. */
    static final Set<Opcode> ROOTED =
            Set.of(Opcode.BROADCAST, Opcode.REDUCE, Opcode.GATHER, Opcode.SCATTER, Opcode.BARRIER);

    static final String GROUP_NODE = "## process_group:init ##";

    boolean has(String attribute) {
        return attributes.get(attribute) instanceof Number;
    }

    long whole(String attribute, long otherwise) {
        return attributes.get(attribute) instanceof Number number ? number.longValue() : otherwise;
    }

    double amount(String attribute) {
        return attributes.get(attribute) instanceof Number number ? number.doubleValue() : 0;
    }

    String text(String attribute) {
        return attributes.getOrDefault(attribute, "").toString();
    }

    boolean onHost() {
        return whole("is_cpu_op", 0) != 0;
    }

    double seconds() {
        return has(OwnAttributes.SECONDS) ? amount(OwnAttributes.SECONDS) : (double) micros / 1e6;
    }

    /** Whether {@code comm_size}, which is a rank's input, is one shard of a collective's whole buffer. */
    static boolean takesShard(Opcode opcode) {
        return opcode == Opcode.ALL_GATHER || opcode == Opcode.GATHER;
    }

    @Override
    public String toString() {
        return "node " + Long.toUnsignedString(id) + " (\"" + name + "\")";
    }
}
