package dev.orrery.model.file;

import dev.orrery.model.problem.Progress;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;

/** Input and output that report progress, so that a library call which takes a whole file stops when it is cancelled. */
public final class Watched {
    private static final int REPORT_EVERY = 1 << 16;

    private Watched() {}

    public static InputStream reading(InputStream source, String stage, Progress progress) {
        return new FilterInputStream(source) {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                progress.report(stage, 0, 0);
                return super.read(into, offset, length);
            }
        };
    }

    public static OutputStream writing(OutputStream sink, String stage, Progress progress) {
        return new FilterOutputStream(sink) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                progress.report(stage, 0, 0);
                out.write(bytes, offset, length);
            }
        };
    }

    public static CharSequence text(Reader in, Progress progress) throws IOException {
        StringBuilder text = new StringBuilder();
        char[] buffer = new char[REPORT_EVERY];
        for (int count; (count = in.read(buffer)) > 0; text.append(buffer, 0, count)) {
            progress.report("reading", text.length(), 0);
        }
        return new CharSequence() {
            @Override
            public char charAt(int index) {
                if (index % REPORT_EVERY == 0) {
                    progress.report("parsing", index, text.length());
                }
                return text.charAt(index);
            }

            @Override
            public int length() {
                return text.length();
            }

            @Override
            public CharSequence subSequence(int from, int to) {
                return text.subSequence(from, to);
            }

            @Override
            public String toString() {
                return text.toString();
            }
        };
    }
}
