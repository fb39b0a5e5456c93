package dev.orrery.formats.paragraph;

import java.io.IOException;

/** Takes a graph field by field, in the order of {@link Field}. Zero and empty values are left out of the file. */
public interface FieldSink {
    /** A graph that can be told more than once, the same each time: the binary encoding measures it first. */
    @FunctionalInterface
    interface Source {
        void tell(FieldSink sink) throws IOException;
    }

    /** Opens a subroutine, an instruction or a group. */
    void begin(Field field) throws IOException;

    void end() throws IOException;

    void text(Field field, String value) throws IOException;

    void integer(Field field, long value) throws IOException;

    void real(Field field, double value) throws IOException;

    /** The first {@code count} values, as a repeated field. The caller may then reuse the array. */
    void integers(Field field, long[] values, int count) throws IOException;
}
