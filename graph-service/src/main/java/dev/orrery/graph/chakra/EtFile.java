package dev.orrery.graph.chakra;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.UnknownFieldSet;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.quantity.Units;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One rank's execution trace: records of protobuf, each after its length. It is decoded field by field, because the
 * schema's versions reuse numbers and nothing in a file says which it has.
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
    private static final SortedMap<Integer, String> FIRST_FIELDS = new TreeMap<>(
            Map.of(6, "tensor_size", 12, "num_ops", 16, "comm_src", 17, "comm_dst", 18, "comm_size", 19, "comm_tag"));

    /** There is no magic number: a file is one if it starts with a node, perhaps after a header. */
    static boolean recognises(InputFile file) {
        try (InputStream stream = file.open()) {
            CodedInputStream in = CodedInputStream.newInstance(stream);
            UnknownFieldSet first = next(in);
            UnknownFieldSet node = isHeader(first) ? next(in) : first;
            long type = varint(node, 3);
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
        List<UnknownFieldSet> held = new ArrayList<>();
        List<EtNode> nodes = new ArrayList<>();
        UnknownFieldSet header = null;
        try (InputStream stream = file.open()) {
            CodedInputStream in = CodedInputStream.newInstance(stream);
            for (boolean first = true; !in.isAtEnd(); first = false) {
                progress.report("reading nodes", nodes.size(), 0);
                UnknownFieldSet record = next(in);
                if (first && isHeader(record)) {
                    header = record;
                } else if (record.hasField(11)
                        && !record.getField(11).getLengthDelimitedList().isEmpty()) {
                    throw Problem.badInput(
                            "OLD_CHAKRA",
                            file.name()
                                    + ": this is Chakra 0.0.2 or 0.0.3, of mid-2023. Convert the trace again with a current Chakra.");
                } else if (header == null) {
                    held.add(record);
                } else {
                    nodes.add(OwnAttributes.restore(node(record)));
                }
                Limit.INSTRUCTIONS.check(nodes.size() + held.size(), file.name());
            }
            boolean oldest = held.stream()
                            .anyMatch(record -> record.asMap().keySet().stream().anyMatch(field -> field >= 12))
                    || file.baseName().endsWith(".eg");
            for (UnknownFieldSet record : held) {
                nodes.add(oldest ? firstFormatNode(record) : node(record));
            }
            return header == null
                    ? new EtFile(file.name(), "", "", nodes)
                    : new EtFile(
                            file.name(),
                            text(header, 1),
                            attributes(header, 2).getOrDefault("schema", "").toString(),
                            nodes);
        } catch (IOException e) {
            throw file.unreadable(new IOException("after " + Units.count(nodes.size() + held.size(), "node"), e));
        }
    }

    private static UnknownFieldSet next(CodedInputStream in) throws IOException {
        in.resetSizeCounter();
        int length = in.readRawVarint32();
        if (length < 0 || length > LARGEST_RECORD) {
            throw new IOException("a record's length is impossible");
        }
        return UnknownFieldSet.parseFrom(in.readRawBytes(length));
    }

    private static boolean isHeader(UnknownFieldSet record) {
        return record.asMap().entrySet().stream()
                .allMatch(field ->
                        field.getKey() <= 2 && field.getValue().getVarintList().isEmpty());
    }

    private static EtNode node(UnknownFieldSet record) throws IOException {
        String name = text(record, 2).intern();
        String inputs = name.equals(EtNode.GROUP_NODE) ? text(UnknownFieldSet.parseFrom(bytes(record, 8)), 1) : "";
        return new EtNode(
                varint(record, 1),
                name,
                (int) varint(record, 3),
                varints(record, 4),
                varints(record, 5),
                varint(record, 7),
                inputs,
                attributes(record, 10));
    }

    private static EtNode firstFormatNode(UnknownFieldSet record) throws IOException {
        long type = varint(record, 3);
        long kind = varint(record, 13);
        if (type < 0 || type >= FIRST_TYPES.length || kind < 0 || kind >= FIRST_KINDS.length) {
            throw new IOException("a node's type is unknown");
        }
        Map<String, Object> attributes = new HashMap<>();
        FIRST_FIELDS.forEach((field, name) -> attributes.put(name, varint(record, field)));
        attributes.put("involved_dim", varints(record, 14));
        if (kind > 0) {
            attributes.put("comm_type", (long) FIRST_KINDS[(int) kind]);
        }
        return new EtNode(
                varint(record, 1),
                text(record, 2),
                FIRST_TYPES[(int) type],
                List.of(),
                varints(record, 4),
                varint(record, 7),
                "",
                attributes);
    }

    private static Map<String, Object> attributes(UnknownFieldSet record, int field) throws IOException {
        Map<String, Object> attributes = new HashMap<>();
        for (ByteString bytes : record.getField(field).getLengthDelimitedList()) {
            UnknownFieldSet attribute = UnknownFieldSet.parseFrom(bytes);
            for (int number : attribute.asMap().keySet()) {
                Object value = value(attribute, number);
                if (value != null) {
                    attributes.put(text(attribute, 1).intern(), value);
                }
            }
        }
        return attributes;
    }

    /** The field's number gives the type. Of lists, only those of plain integers and bools are used. */
    private static @Nullable Object value(UnknownFieldSet attribute, int number) throws IOException {
        UnknownFieldSet.Field field = attribute.getField(number);
        long wide = field.getFixed64List().stream().findFirst().orElse(0L);
        int narrow = field.getFixed32List().stream().findFirst().orElse(0);
        return switch (number) {
            case 3 -> Double.valueOf(Double.longBitsToDouble(wide));
            case 5 -> Double.valueOf(Float.intBitsToFloat(narrow));
            case 7, 9, 11, 13, 27 -> Long.valueOf(varint(attribute, number));
            case 15, 17 -> Long.valueOf(CodedInputStream.decodeZigZag64(varint(attribute, number)));
            case 19 -> Long.valueOf(Integer.toUnsignedLong(narrow));
            case 23 -> Long.valueOf(narrow);
            case 21, 25 -> Long.valueOf(wide);
            case 8, 10, 12, 14, 28 -> varints(UnknownFieldSet.parseFrom(bytes(attribute, number)), 1);
            case 29 -> text(attribute, number);
            default -> null;
        };
    }

    private static long varint(UnknownFieldSet record, int field) {
        List<Long> values = record.getField(field).getVarintList();
        return values.isEmpty() ? 0 : values.get(values.size() - 1);
    }

    private static List<Long> varints(UnknownFieldSet record, int field) throws IOException {
        List<Long> values = new LongArrayList(record.getField(field).getVarintList());
        for (ByteString packed : record.getField(field).getLengthDelimitedList()) {
            for (CodedInputStream in = packed.newCodedInput(); !in.isAtEnd(); ) {
                values.add(in.readRawVarint64());
            }
        }
        return values;
    }

    private static ByteString bytes(UnknownFieldSet record, int field) {
        return record.getField(field).getLengthDelimitedList().stream()
                .findFirst()
                .orElse(ByteString.EMPTY);
    }

    private static String text(UnknownFieldSet record, int field) {
        return bytes(record, field).toStringUtf8();
    }
}
