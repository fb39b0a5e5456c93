package dev.orrery.kit.transfer;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** Bytes in a temporary file that has no name, so that nothing is left behind however the process ends. */
public final class Spool implements Closeable {
    private final FileChannel file;

    public Spool() throws IOException {
        file = FileChannel.open(
                Files.createTempFile("orrery", ".spool"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    public void append(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            file.write(bytes);
        }
    }

    /** An unbuffered stream that appends. Closing it leaves the spool open. */
    public OutputStream appender() {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                append(ByteBuffer.wrap(bytes, offset, length));
            }
        };
    }

    public long size() throws IOException {
        return file.position();
    }

    /** An unbuffered stream of a range. Any number may be open at once. */
    public InputStream read(long from, long end) {

        return new InputStream() {

            private long position = from;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                if (position == end) {
                    return length == 0 ? 0 : -1;
                }

                int count = file.read(ByteBuffer.wrap(bytes, offset, Math.min(length, available())), position);
                position += Math.max(0, count);
                return count;
            }

            @Override
            public int available() {
                return (int) Math.min(Integer.MAX_VALUE, end - position);
            }
        };
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
