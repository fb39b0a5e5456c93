package dev.orrery.kit.call;

import dev.orrery.model.problem.Progress;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Streams that stop whatever reads or writes them in blocks, once the current call is no longer wanted. */
public final class Wanted {
    private Wanted() {}

    public static InputStream reading(InputStream source) {
        Progress wanted = Calls.whileWanted();
        return new FilterInputStream(source) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                wanted.report("reading", 0, 0);
                return in.read(bytes, offset, length);
            }
        };
    }

    public static OutputStream writing(OutputStream sink) {
        Progress wanted = Calls.whileWanted();
        return new FilterOutputStream(sink) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                wanted.report("writing", 0, 0);
                out.write(bytes, offset, length);
            }
        };
    }
}
