package dev.orrery.kit.storage;

import dev.orrery.model.problem.Problem;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Names content by its SHA-256 as it is written, and checks it as it is read. */
final class Digests {
    static final String DAMAGED = "DAMAGED_BLOB";

    private Digests() {}

    /** Writes content through to a stream, which stays open, and describes it. */
    static Store.Entry write(ResourceName name, Store.Content content, OutputStream out) throws IOException {
        MessageDigest sha = sha256();
        long[] size = {0};
        OutputStream counted = new DigestOutputStream(out, sha) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                super.write(bytes, offset, length);
                size[0] += length;
            }

            @Override
            public void close() {}
        };
        BufferedOutputStream buffered = new BufferedOutputStream(counted, 1 << 16);
        var summary = content.writeTo(buffered);
        buffered.flush();
        return new Store.Entry(name, summary, HexFormat.of().formatHex(sha.digest()), size[0]);
    }

    static InputStream checked(Store.Entry entry, InputStream in) {
        MessageDigest sha = sha256();
        return new InputStream() {
            private long left = entry.size();

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                if (left == 0) {
                    return length == 0 ? 0 : -1;
                }
                int count = in.read(bytes, offset, (int) Math.min(length, left));
                if (count < 0) {
                    throw damaged(entry);
                }
                sha.update(bytes, offset, count);
                left -= count;
                if (left == 0 && !HexFormat.of().formatHex(sha.digest()).equals(entry.digest())) {
                    throw damaged(entry);
                }
                return count;
            }

            @Override
            public void close() throws IOException {
                in.close();
            }
        };
    }

    static Problem damaged(Store.Entry entry) {
        return new Problem(
                        Problem.Kind.DAMAGED,
                        DAMAGED,
                        "The stored content of " + entry.name() + " is damaged or missing. Store it again, or restore"
                                + " a backup.")
                .with("name", entry.name());
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
