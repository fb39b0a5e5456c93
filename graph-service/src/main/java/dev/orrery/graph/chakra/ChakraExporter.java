package dev.orrery.graph.chakra;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.orrery.graph.format.Exporter;
import dev.orrery.model.file.OutputFiles;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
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
                UnknownFieldSet.newBuilder().addField(1, text("0.0.4")).build().writeDelimitedTo(out);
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

    static UnknownFieldSet encode(EtNode node) {
        UnknownFieldSet.Field.Builder attributes = UnknownFieldSet.Field.newBuilder();
        new TreeMap<>(node.attributes())
                .forEach((name, value) -> attributes.addLengthDelimited(attribute(name, value)));
        return UnknownFieldSet.newBuilder()
                .addField(1, varints(List.of(node.id())))
                .addField(2, text(node.name()))
                .addField(3, varints(List.of((long) node.type())))
                .addField(4, varints(node.controlEdges()))
                .addField(5, varints(node.dataEdges()))
                .addField(7, varints(List.of(node.micros())))
                .addField(10, attributes.build())
                .build();
    }

    /** ASTRA-sim asks for each attribute in one type. */
    private static ByteString attribute(String name, Object value) {
        UnknownFieldSet.Builder attribute = UnknownFieldSet.newBuilder().addField(1, text(name));
        if (value instanceof Long whole) {
            int field = switch (name) {
                case "is_cpu_op" -> 27;
                case "tensor_size" -> 13;
                case "comm_src", "comm_dst", "comm_tag" -> 7;
                default -> 9;
            };
            attribute.addField(field, varints(List.of(whole)));
        } else if (value instanceof Double real) {
            attribute.addField(
                    3,
                    UnknownFieldSet.Field.newBuilder()
                            .addFixed64(Double.doubleToLongBits(real))
                            .build());
        } else {
            attribute.addField(29, text(value.toString()));
        }
        return attribute.build().toByteString();
    }

    private static UnknownFieldSet.Field varints(List<Long> values) {
        UnknownFieldSet.Field.Builder field = UnknownFieldSet.Field.newBuilder();
        values.forEach(field::addVarint);
        return field.build();
    }

    private static UnknownFieldSet.Field text(String value) {
        return UnknownFieldSet.Field.newBuilder()
                .addLengthDelimited(ByteString.copyFromUtf8(value))
                .build();
    }
}
