package dev.orrery.graph.chakra;

import dev.orrery.graph.format.Exporter;
import dev.orrery.model.file.OutputFiles;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.chakra.Attribute;
import dev.orrery.proto.chakra.Header;
import dev.orrery.proto.chakra.Node;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Writes Chakra 0.0.4 as ASTRA-sim reads it: a file for each rank with its loops unrolled, and a group file. */
public final class ChakraExporter implements Exporter {
    @Override
    public String extension() {
        return "et";
    }

    @Override
    public void write(Workload workload, String stem, OutputFiles files, Warnings warnings, Progress progress)
            throws IOException {
        Map<Integer, Subroutine> entries = new HashMap<>();
        workload.programs()
                .forEach(program -> program.ranks().stream().forEach(rank -> entries.put(rank, program.entry())));
        String refusal = workload.attributes().get(Workload.NOT_RUNNABLE);
        if (refusal != null) {
            warnings.add("Chakra has no place to say that the copy should not be simulated: " + refusal);
        }
        Exporter.warnOfLostPeaks(workload, warnings);
        Unrolling.Shared shared = new Unrolling.Shared(warnings, progress);
        for (int rank = 0; rank < workload.rankCount(); rank++) {
            try (OutputStream out = new BufferedOutputStream(files.create(stem + "." + rank + ".et"))) {
                Header.newBuilder().setVersion("0.0.4").build().writeDelimitedTo(out);
                Subroutine entry = entries.get(rank);
                if (entry != null) {
                    new Unrolling(rank, shared, node -> encode(node).writeDelimitedTo(out)).write(entry);
                }
            }
        }
        if (!shared.groups.isEmpty()) {
            String json = shared.groups.entrySet().stream()
                    .map(group -> "  \"" + group.getValue() + "\": " + group.getKey())
                    .collect(Collectors.joining(",\n", "{\n", "\n}\n"));
            try (OutputStream out = files.create(stem + ".comm_groups.json")) {
                out.write(json.getBytes(StandardCharsets.UTF_8));
            }
        }
    }

    static Node encode(EtNode node) {
        Node.Builder record = Node.newBuilder()
                .setId(node.id())
                .setName(node.name())
                .setType(node.type())
                .addAllControlEdges(node.controlEdges())
                .addAllDataEdges(node.dataEdges())
                .setMicros(node.micros());
        new TreeMap<>(node.attributes()).forEach((name, value) -> record.addAttributes(attribute(name, value)));
        return record.build();
    }

    /** ASTRA-sim asks for each attribute in one type. */
    private static Attribute.Builder attribute(String name, Object value) {
        Attribute.Builder attribute = Attribute.newBuilder().setName(name);
        if (value instanceof Long whole) {
            return switch (name) {
                case "is_cpu_op" -> attribute.setBoolValue(whole);
                case "tensor_size" -> attribute.setUint64Value(whole);
                case "comm_src", "comm_dst", "comm_tag" -> attribute.setInt32Value(whole);
                default -> attribute.setInt64Value(whole);
            };
        }
        return value instanceof Double real
                ? attribute.setDoubleValue(real)
                : attribute.setStringValue(value.toString());
    }
}
