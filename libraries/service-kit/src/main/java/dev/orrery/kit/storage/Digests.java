package dev.orrery.kit.storage;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.ByteStreams;
import com.google.common.io.CountingOutputStream;
import dev.orrery.model.problem.Problem;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** Names content by its SHA-256 as it is written, and checks it as it is read. */
final class Digests {
    static final String DAMAGED = "DAMAGED_BLOB";

    private Digests() {}

    /** Writes content through to a stream, which stays open, and describes it. */
    static Store.Entry write(ResourceName name, Store.Content content, OutputStream out) throws IOException {
        CountingOutputStream counted = new CountingOutputStream(CloseShieldOutputStream.wrap(out));
        HashingOutputStream hashed = new HashingOutputStream(Hashing.sha256(), counted);
        BufferedOutputStream buffered = new BufferedOutputStream(hashed, 1 << 16);
        var summary = content.writeTo(buffered);
        buffered.flush();
        return new Store.Entry(name, summary, hashed.hash().toString(), counted.getCount());
    }

    static InputStream checked(Store.Entry entry, InputStream in) {
        HashingInputStream hashed = new HashingInputStream(Hashing.sha256(), ByteStreams.limit(in, entry.size()));
        return new ProxyInputStream(hashed) {
            private long left = entry.size();

            /** Checks at the last byte, as a reader that knows the length never asks for more. */
            @Override
            protected void afterRead(int count) {
                left -= Math.max(0, count);
                if (count < 0
                        ? left > 0
                        : count > 0 && left == 0 && !hashed.hash().toString().equals(entry.digest())) {
                    throw damaged(entry);
                }
            }

            @Override
            public long skip(long count) throws IOException {
                return IOUtils.skip(this, count);
            }
        };
    }

    static Problem damaged(Store.Entry entry) {
        return Problem.damaged(
                        DAMAGED,
                        "The stored content of " + entry.name() + " is damaged or missing. Store it again, or restore"
                                + " a backup.")
                .with("name", entry.name());
    }
}
