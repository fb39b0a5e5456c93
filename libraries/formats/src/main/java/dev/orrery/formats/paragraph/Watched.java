package dev.orrery.formats.paragraph;

import dev.orrery.model.problem.Progress;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;

/** Protobuf parses a whole file in one call, so it is its input that asks whether the work is still wanted. */
final class Watched {
    private static final int REPORT_EVERY = 1 << 16;

    private Watched() {}

    static InputStream bytes(InputStream in, Progress progress) {
        return new FilterInputStream(in) {
            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                progress.report("parsing", 0, 0);
                return super.read(into, offset, length);
            }
        };
    }

    static CharSequence text(Reader in, Progress progress) throws IOException {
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
