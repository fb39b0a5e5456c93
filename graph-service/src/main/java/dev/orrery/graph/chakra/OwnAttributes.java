package dev.orrery.graph.chakra;

import com.google.protobuf.TextFormat;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.kernel.Shape;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.ShapeMessages;
import dev.orrery.model.workload.Subroutine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The attributes in which a node keeps what Chakra has no field for, or what ASTRA-sim needs to be otherwise. */
final class OwnAttributes {
    /** Before a standard attribute's name, it marks the true value. */
    static final String PREFIX = "orrery_";

    static final String SECONDS = PREFIX + "seconds";
    static final String NODE_TYPE = PREFIX + "node_type";

    /** A collective that has one meets those with the same, and waits for no other of its group. */
    static final String TAG = PREFIX + "tag";

    private static final String REDUCTION = PREFIX + "reduction_seconds";
    private static final String TRANSCENDENTALS = PREFIX + "transcendentals";
    private static final String TYPE = PREFIX + "number_type";
    private static final String MATRIX = PREFIX + "matrix";
    private static final String CATEGORY = PREFIX + "category";
    private static final String STREAM = PREFIX + "own_stream";
    private static final String RENDEZVOUS = PREFIX + "rendezvous";
    private static final String SHAPE = PREFIX + "shape";

    private OwnAttributes() {}

    /** Those of an instruction's fields that Chakra lacks and that are set. */
    static Map<String, Object> of(Instruction instruction, double reductionSeconds) {
        Map<String, Object> own = new HashMap<>(Map.of(
                REDUCTION,
                reductionSeconds,
                TRANSCENDENTALS,
                instruction.transcendentals(),
                TYPE,
                instruction.type() == null ? "" : instruction.type().label(),
                MATRIX,
                instruction.matrix() ? 1L : 0L,
                CATEGORY,
                instruction.category(),
                STREAM,
                (long) instruction.stream(),
                RENDEZVOUS,
                instruction.rendezvous() ? 1L : 0L,
                SHAPE,
                TextFormat.printer()
                        .emittingSingleLine(true)
                        .printToString(ShapeMessages.write(instruction.shape(), blank()))));
        own.values().removeAll(List.of(0L, 0.0, ""));
        return own;
    }

    /** The node with its true type and values in place of those for ASTRA-sim. */
    static EtNode restore(EtNode node) {
        if (node.attributes().keySet().stream().noneMatch(name -> name.startsWith(PREFIX))) {
            return node;
        }
        Map<String, Object> attributes = new HashMap<>(node.attributes());
        attributes.replaceAll((name, written) -> node.attributes().getOrDefault(PREFIX + name, written));
        return new EtNode(
                node.id(),
                node.name(),
                (int) node.whole(NODE_TYPE, node.type()),
                node.controlEdges(),
                node.dataEdges(),
                node.micros(),
                node.inputs(),
                attributes);
    }

    /** Gives an instruction what {@link #of} kept in its node. */
    static Instruction.Builder apply(EtNode node, Instruction.Builder instruction) {
        if (node.amount(REDUCTION) > 0 && EtProgram.isCollective(node)) {
            instruction.running(Subroutine.named("reduction")
                    .then(Instruction.of(Opcode.DELAY, "reduce").seconds(node.amount(REDUCTION)))
                    .build());
        }
        if (!node.text(TYPE).isEmpty()) {
            instruction.type(NumberType.named(node.text(TYPE)));
        }
        if (!node.text(CATEGORY).isEmpty()) {
            instruction.category(node.text(CATEGORY).intern());
        }
        if (node.has(STREAM)) {
            instruction.stream((int) node.whole(STREAM, 0));
        }
        if (!node.text(SHAPE).isEmpty()) {
            instruction.shape(shapeOf(node));
        }
        return instruction
                .transcendentals(node.amount(TRANSCENDENTALS))
                .matrix(node.has(MATRIX))
                .rendezvous(node.has(RENDEZVOUS));
    }

    private static @Nullable Shape shapeOf(EtNode node) {
        var message = blank();
        try {
            TextFormat.merge(node.text(SHAPE), message);
        } catch (TextFormat.ParseException e) {
            throw Problem.badInput(
                            "BAD_GRAPH",
                            "the " + SHAPE + " of node " + node.id() + " is damaged. Export the file again.")
                    .causedBy(e);
        }
        return ShapeMessages.read(message);
    }

    private static dev.orrery.proto.workload.v1.Instruction.Builder blank() {
        return dev.orrery.proto.workload.v1.Instruction.newBuilder();
    }
}
