package dev.orrery.translator.lowering;

import dev.orrery.formats.paragraph.Field;
import dev.orrery.formats.paragraph.FieldSink;
import dev.orrery.model.problem.Progress;
import java.io.IOException;

/** A translated graph as ParaGraph's fields. Making subroutines of it for {@code GraphEncoder} would double the cost. */
final class ProcessorGraph implements FieldSink.Source {
    private static final int REPORT_EVERY = 4096;

    private final String name;
    private final int rank;
    private final Body entry;
    private final Progress progress;
    private long[] values = new long[16];
    private long instructionCount;

    ProcessorGraph(String name, int rank, Body entry, Progress progress) {
        this.progress = progress;
        this.name = name;
        this.rank = rank;
        this.entry = entry;
    }

    /** Known once the graph has been told. */
    long instructionCount() {
        return instructionCount;
    }

    @Override
    public void tell(FieldSink sink) throws IOException {
        instructionCount = 0;
        sink.text(Field.NAME, name);
        sink.integer(Field.PROCESSOR_ID, rank);
        tell(sink, Field.ENTRY_SUBROUTINE, entry);
    }

    private void tell(FieldSink sink, Field field, Body body) throws IOException {
        sink.begin(field);
        sink.text(Field.NAME, body.name);
        sink.integer(Field.SUBROUTINE_ROOT_ID, body.nodes.get(body.root()).id);
        sink.real(Field.EXECUTION_PROBABILITY, body.probability());
        sink.integer(Field.EXECUTION_COUNT, body.count);
        for (int position = 0; position < body.nodes.size(); position++) {
            Node node = body.nodes.get(position);
            if (++instructionCount % REPORT_EVERY == 0) {
                progress.report("writing", instructionCount, 0);
            }
            sink.begin(Field.INSTRUCTIONS);
            tellScalars(sink, node, body);
            tellLists(sink, node, body);
            for (int i = 0; i < node.bodies.size(); i++) {
                tell(sink, Field.INNER_SUBROUTINES, node.bodies.get(i));
            }
            sink.end();
        }
        sink.end();
    }

    private static void tellScalars(FieldSink sink, Node node, Body parent) throws IOException {
        sink.text(Field.NAME, node.name);
        sink.text(Field.OPCODE, node.opcode.label());
        sink.integer(Field.INSTRUCTION_ID, node.id);
        sink.real(Field.OPS, node.flops);
        sink.real(Field.BYTES_IN, node.bytesIn);
        sink.real(Field.BYTES_OUT, node.bytesOut);
        sink.real(Field.TRANSCENDENTALS, node.transcendentals);
        sink.real(Field.SECONDS, node.seconds);
        sink.integer(Field.BONDED_INSTRUCTION_ID, node.bond < 0 ? 0 : parent.nodes.get(node.bond).id);
        sink.integer(Field.COMMUNICATION_TAG, node.tag);
    }

    private void tellLists(FieldSink sink, Node node, Body parent) throws IOException {
        if (values.length < node.group.size() + node.operands.size()) {
            values = new long[node.group.size() + node.operands.size()];
        }
        int count = 0;
        for (int i = 0; i < node.group.size(); i++) {
            // A message's group names only its peers.
            if (node.group.get(i) != rank || node.opcode.isCollective()) {
                values[count++] = node.group.get(i);
            }
        }
        if (count > 0) {
            sink.begin(Field.COMMUNICATION_GROUPS);
            sink.integers(Field.GROUP_IDS, values, count);
            sink.end();
        }
        for (int i = 0; i < node.operands.size(); i++) {
            values[i] = parent.nodes.get(node.operands.get(i)).id;
        }
        sink.integers(Field.OPERAND_IDS, values, node.operands.size());
    }
}
