package dev.orrery.graph.chakra;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.UnknownFieldSet;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.chakra.Attribute;
import dev.orrery.proto.chakra.FirstNode;
import dev.orrery.proto.chakra.Header;
import dev.orrery.proto.chakra.Inputs;
import dev.orrery.proto.chakra.Integers;
import dev.orrery.proto.chakra.Node;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One rank's execution trace: records of protobuf, each after its length. The schema's versions reuse numbers, and
 * nothing in a file says which it has.
 *
 * @param schema the header's name for the program that wrote it
 */
record EtFile(String name, String version, String schema, List<EtNode> nodes) {
    private static final int LARGEST_RECORD = 1 << 26;

    /** Today's node types and collective kinds, by those of the first format. */
    private static final int[] FIRST_TYPES = {
        0, EtNode.LOAD, EtNode.STORE, EtNode.COMPUTE, EtNode.SEND, EtNode.RECV, EtNode.COLLECTIVE
    };

    private static final int[] FIRST_KINDS = {-1, 0, 6, 2, 7};

    /** There is no magic number: a file is one if it starts with a node, perhaps after a header. */
    static boolean recognises(InputFile file) {
        try (InputStream stream = file.open()) {
            CodedInputStream in = CodedInputStream.newInstance(stream);
            byte[] first = next(in);
            byte[] record = isHeader(first) ? next(in) : first;
            UnknownFieldSet node = UnknownFieldSet.parseFrom(record);
            long type = FirstNode.parseFrom(record).getType();
            return type > 0
                    && type <= EtNode.COLLECTIVE
                    && node.getField(1).getLengthDelimitedList().isEmpty()
                    && node.asMap().entrySet().stream()
                            .allMatch(field -> field.getKey() <= 20
                                    && field.getValue().getGroupList().isEmpty()
                                    && field.getValue().getFixed64List().isEmpty()
                                    && field.getValue().getFixed32List().isEmpty());
        } catch (IOException e) {
            return false;
        }
    }

    static EtFile read(InputFile file, Progress progress) {
        List<byte[]> held = new ArrayList<>();
        List<EtNode> nodes = new ArrayList<>();
        Header header = null;
        boolean oldest = file.baseName().endsWith(".eg");
        try (InputStream stream = file.open()) {
            CodedInputStream in = CodedInputStream.newInstance(stream);
            for (boolean first = true; !in.isAtEnd(); first = false) {
                progress.report("reading nodes", nodes.size(), 0);
                byte[] record = next(in);
                if (first && isHeader(record)) {
                    header = Header.parseFrom(record);
                    continue;
                }
                FirstNode old = FirstNode.parseFrom(record);
                if (old.getLaterAttributesCount() > 0) {
                    throw Problem.badInput(
                            "OLD_CHAKRA",
                            file.name()
                                    + ": this is Chakra 0.0.2 or 0.0.3, of mid-2023. Convert the trace again with a current Chakra.");
                } else if (header == null) {
                    held.add(record);
                    oldest = oldest
                            || old.getAllFields().keySet().stream()
                                    .anyMatch(field -> field.getNumber() >= FirstNode.NUM_OPS_FIELD_NUMBER);
                } else {
                    nodes.add(OwnAttributes.restore(node(record)));
                }
                Limit.INSTRUCTIONS.check(nodes.size() + held.size(), file.name());
            }
            for (byte[] record : held) {
                nodes.add(oldest ? firstFormatNode(FirstNode.parseFrom(record)) : node(record));
            }
            return header == null
                    ? new EtFile(file.name(), "", "", nodes)
                    : new EtFile(
                            file.name(),
                            header.getVersion(),
                            attributes(header.getAttributesList())
                                    .getOrDefault("schema", "")
                                    .toString(),
                            nodes);
        } catch (IOException e) {
            throw file.unreadable(new IOException("after " + Units.count(nodes.size() + held.size(), "node"), e));
        }
    }

    private static byte[] next(CodedInputStream in) throws IOException {
        in.resetSizeCounter();
        int length = in.readRawVarint32();
        if (length < 0 || length > LARGEST_RECORD) {
            throw new IOException("a record's length is impossible");
        }
        return in.readRawBytes(length);
    }

    private static boolean isHeader(byte[] record) throws IOException {
        return UnknownFieldSet.parseFrom(record).asMap().entrySet().stream()
                .allMatch(field ->
                        field.getKey() <= 2 && field.getValue().getVarintList().isEmpty());
    }

    private static EtNode node(byte[] record) throws IOException {
        Node node = Node.parseFrom(record);
        String name = node.getName().intern();
        return new EtNode(
                node.getId(),
                name,
                node.getType(),
                node.getControlEdgesList(),
                node.getDataEdgesList(),
                node.getMicros(),
                name.equals(EtNode.GROUP_NODE)
                        ? Inputs.parseFrom(node.getInputs()).getValues()
                        : "",
                attributes(node.getAttributesList()));
    }

    private static EtNode firstFormatNode(FirstNode node) throws IOException {
        long type = node.getType();
        long kind = node.getCommType();
        if (type < 0 || type >= FIRST_TYPES.length || kind < 0 || kind >= FIRST_KINDS.length) {
            throw new IOException("a node's type is unknown");
        }
        Map<String, Object> attributes = new HashMap<>(Map.of(
                "tensor_size",
                node.getTensorSize(),
                "num_ops",
                node.getNumOps(),
                "comm_src",
                node.getCommSrc(),
                "comm_dst",
                node.getCommDst(),
                "comm_size",
                node.getCommSize(),
                "comm_tag",
                node.getCommTag(),
                "involved_dim",
                node.getInvolvedDimList()));
        if (kind > 0) {
            attributes.put("comm_type", (long) FIRST_KINDS[(int) kind]);
        }
        return new EtNode(
                node.getId(),
                node.getName(),
                FIRST_TYPES[(int) type],
                List.of(),
                node.getParentsList(),
                node.getMicros(),
                "",
                attributes);
    }

    private static Map<String, Object> attributes(List<Attribute> written) {
        Map<String, Object> attributes = new HashMap<>();
        for (Attribute attribute : written) {
            if (attribute.getValueCase() != Attribute.ValueCase.VALUE_NOT_SET) {
                attributes.put(attribute.getName().intern(), value(attribute));
            }
        }
        return attributes;
    }

    private static Object value(Attribute attribute) {
        Object value = attribute.getField(Attribute.getDescriptor()
                .findFieldByNumber(attribute.getValueCase().getNumber()));
        return switch (attribute.getValueCase()) {
            case FLOAT_VALUE -> Double.valueOf(attribute.getFloatValue());
            case FIXED32_VALUE -> Long.valueOf(Integer.toUnsignedLong(attribute.getFixed32Value()));
            case SFIXED32_VALUE -> Long.valueOf(attribute.getSfixed32Value());
            default -> value instanceof Integers list ? list.getValuesList() : value;
        };
    }
}
