package dev.orrery.formats.paragraph;

import it.unimi.dsi.fastutil.doubles.Double2ObjectOpenHashMap;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** Writes protobuf text as the C++ library does, which Java's differs from in its numbers and escapes. */
final class TextSink implements FieldSink {
    private static final int BUFFER = 1 << 16;

    private final OutputStream out;
    private final StringBuilder pending = new StringBuilder();
    private final Double2ObjectOpenHashMap<String> printed = new Double2ObjectOpenHashMap<>();
    private int depth;

    private TextSink(OutputStream out) {
        this.out = out;
    }

    static void write(Source graph, OutputStream out) throws IOException {
        TextSink sink = new TextSink(out);
        graph.tell(sink);
        sink.drain();
        out.flush();
    }

    /** C's {@code %.15g}, or {@code %.17g} if that would not read back exactly. */
    static String print(double value) {
        if (value == 0) {
            return Double.doubleToRawLongBits(value) == 0 ? "0" : "-0";
        }
        String brief = Printf.general(value, 15);
        return Double.parseDouble(brief) == value ? brief : Printf.general(value, 17);
    }

    @Override
    public void begin(Field field) throws IOException {
        line().append(field.label()).append(" {\n");
        depth++;
    }

    @Override
    public void end() throws IOException {
        depth--;
        line().append("}\n");
    }

    @Override
    public void text(Field field, String value) throws IOException {
        if (value.isEmpty()) {
            return;
        }
        key(field).append('"');
        for (byte signed : value.getBytes(StandardCharsets.UTF_8)) {
            int c = signed & 0xFF;
            switch (c) {
                case '\n' -> pending.append("\\n");
                case '\r' -> pending.append("\\r");
                case '\t' -> pending.append("\\t");
                case '"', '\'', '\\' -> pending.append('\\').append((char) c);
                default -> {
                    if (c >= ' ' && c <= '~') {
                        pending.append((char) c);
                    } else {
                        pending.append('\\').append(c >> 6).append((c >> 3) & 7).append(c & 7);
                    }
                }
            }
        }
        pending.append("\"\n");
    }

    @Override
    public void integer(Field field, long value) throws IOException {
        if (value < 0 && field == Field.COMMUNICATION_TAG) {
            key(field).append(Long.toUnsignedString(value)).append('\n');
        } else if (value != 0) {
            key(field).append(value).append('\n');
        }
    }

    @Override
    public void real(Field field, double value) throws IOException {
        if (Double.doubleToRawLongBits(value) == 0) {
            return;
        }
        if (printed.size() > BUFFER) {
            printed.clear();
        }
        String text = printed.get(value);
        if (text == null) {
            text = print(value);
            printed.put(value, text);
        }
        key(field).append(text).append('\n');
    }

    @Override
    public void integers(Field field, long[] values, int count) throws IOException {
        for (int i = 0; i < count; i++) {
            key(field).append(values[i]).append('\n');
        }
    }

    private StringBuilder key(Field field) throws IOException {
        return line().append(field.label()).append(": ");
    }

    private StringBuilder line() throws IOException {
        if (pending.length() >= BUFFER) {
            drain();
        }
        for (int i = 0; i < depth; i++) {
            pending.append("  ");
        }
        return pending;
    }

    private void drain() throws IOException {
        out.write(pending.toString().getBytes(StandardCharsets.ISO_8859_1));
        pending.setLength(0);
    }
}
