package dev.orrery.model.file;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongConsumer;
import java.util.zip.GZIPInputStream;

/** A stream with gzip undone if it is there, which reports how far it has been read. */
final class Unpacked extends InputStream {
    private final InputStream in;
    private final LongConsumer reached;
    private long position;

    Unpacked(InputStream saved, LongConsumer reached) throws IOException {
        this.reached = reached;
        BufferedInputStream raw = new BufferedInputStream(saved);
        try {
            raw.mark(2);
            boolean gzip = raw.read() == 0x1F && raw.read() == 0x8B;
            raw.reset();
            in = gzip ? new GZIPInputStream(raw, 1 << 16) : raw;
        } catch (IOException e) {
            raw.close();
            throw e;
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = in.read(buffer, offset, length);
        if (count > 0) {
            position += count;
            reached.accept(position);
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
