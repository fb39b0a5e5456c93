package dev.orrery.formats.paragraph;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntIterator;
import it.unimi.dsi.fastutil.ints.IntIterators;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Writes the same bytes as {@link Encoding#BINARY}, but hears a graph only once and holds its file. That is quicker for
 * a graph that is too large for the processor's cache. The buffer is kept for the next graph. One thread only.
 */
public final class OnePassWriter {
    private static final int BUFFER = 1 << 16;

    private final Held held = new Held();
    /** By message, in the order in which they open: where its length belongs among the held bytes. */
    private final IntArrayList gaps = new IntArrayList();

    private final MessageLengths lengths = new MessageLengths();

    /** The stream is flushed and left open. */
    public void write(FieldSink.Source graph, OutputStream stream) throws IOException {
        held.reset();
        gaps.clear();
        lengths.clear();
        CodedOutputStream fields = CodedOutputStream.newInstance(held, BUFFER);
        graph.tell(new WithoutLengths(fields));
        fields.flush();
        CodedOutputStream out = CodedOutputStream.newInstance(stream, BUFFER);
        int from = 0;
        IntIterator length = lengths.iterator();
        for (int message = 0; message < gaps.size(); message++) {
            held.copy(from, gaps.getInt(message), out);
            out.writeUInt32NoTag(length.nextInt());
            from = gaps.getInt(message);
        }
        held.copy(from, held.size(), out);
        out.flush();
        stream.flush();
    }

    private static final class Held extends ByteArrayOutputStream {
        void copy(int from, int to, CodedOutputStream out) throws IOException {
            out.writeRawBytes(buf, from, to - from);
        }
    }

    private final class WithoutLengths extends BinarySink {
        private final CodedOutputStream fields;

        WithoutLengths(CodedOutputStream fields) {
            super(fields, IntIterators.EMPTY_ITERATOR);
            this.fields = fields;
        }

        @Override
        public void begin(Field field) throws IOException {
            fields.writeTag(field.number(), WireFormat.WIRETYPE_LENGTH_DELIMITED);

            gaps.add(fields.getTotalBytesWritten());
            lengths.begin(written());
        }

        @Override
        public void end() {
            lengths.end(written());
        }

        private long written() {
            return Integer.toUnsignedLong(fields.getTotalBytesWritten());
        }
    }
}
