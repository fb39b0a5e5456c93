package dev.orrery.formats.paragraph;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import it.unimi.dsi.fastutil.ints.IntIterator;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** Writes binary protobuf. A message starts with its length, so a first pass keeps four bytes for each. */
class BinarySink implements FieldSink {
    private final CodedOutputStream out;
    private final IntIterator lengths;

    BinarySink(CodedOutputStream out, IntIterator lengths) {
        this.out = out;
        this.lengths = lengths;
    }

    static void write(Source graph, OutputStream stream) throws IOException {
        Measure measure = new Measure();
        graph.tell(measure);
        CodedOutputStream out = CodedOutputStream.newInstance(stream, 1 << 16);
        graph.tell(new BinarySink(out, measure.lengths.iterator()));
        out.flush();
        stream.flush();
    }

    @Override
    public void begin(Field field) throws IOException {
        out.writeTag(field.number(), WireFormat.WIRETYPE_LENGTH_DELIMITED);
        out.writeUInt32NoTag(lengths.nextInt());
    }

    @Override
    public void end() {}

    @Override
    public void text(Field field, String value) throws IOException {
        if (!value.isEmpty()) {
            // The JDK encodes several times faster than protobuf does.
            out.writeByteArray(field.number(), value.getBytes(StandardCharsets.UTF_8));
        }
    }

    @Override
    public void integer(Field field, long value) throws IOException {
        if (value != 0) {
            out.writeInt64(field.number(), value);
        }
    }

    @Override
    public void real(Field field, double value) throws IOException {
        if (Double.doubleToRawLongBits(value) != 0) {
            out.writeDouble(field.number(), value);
        }
    }

    @Override
    public void integers(Field field, long[] values, int count) throws IOException {
        if (count > 0) {
            out.writeTag(field.number(), WireFormat.WIRETYPE_LENGTH_DELIMITED);
            out.writeUInt32NoTag(packedLength(values, count));
            for (int i = 0; i < count; i++) {
                out.writeInt64NoTag(values[i]);
            }
        }
    }

    private static int packedLength(long[] values, int count) {
        int length = 0;
        for (int i = 0; i < count; i++) {
            length += CodedOutputStream.computeInt64SizeNoTag(values[i]);
        }
        return length;
    }

    private static final class Measure implements FieldSink {
        private final MessageLengths lengths = new MessageLengths();
        private long written;

        @Override
        public void begin(Field field) {
            written += CodedOutputStream.computeTagSize(field.number());
            lengths.begin(written);
        }

        @Override
        public void end() {
            lengths.end(written);
        }

        @Override
        public void text(Field field, String value) {
            written += value.isEmpty() ? 0 : CodedOutputStream.computeStringSize(field.number(), value);
        }

        @Override
        public void integer(Field field, long value) {
            written += value == 0 ? 0 : CodedOutputStream.computeInt64Size(field.number(), value);
        }

        @Override
        public void real(Field field, double value) {
            if (Double.doubleToRawLongBits(value) != 0) {
                written += CodedOutputStream.computeDoubleSize(field.number(), value);
            }
        }

        @Override
        public void integers(Field field, long[] values, int count) {
            if (count > 0) {
                int length = packedLength(values, count);
                written += CodedOutputStream.computeUInt32Size(field.number(), length);
                written += length;
            }
        }
    }
}
