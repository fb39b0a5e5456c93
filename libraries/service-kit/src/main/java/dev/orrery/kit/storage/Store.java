package dev.orrery.kit.storage;

import com.google.protobuf.ByteString;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * Named resources, each a small summary beside content of any size. A write is all or nothing, and what was
 * acknowledged reads back whole or fails with a clear error. Safe for any number of threads.
 */
public interface Store extends Closeable {
    /** What is stored under a name. The digest is the SHA-256 of the content, in hex. */
    record Entry(ResourceName name, ByteString summary, String digest, long size) {}

    /** Writes the content, to a stream that it need not close, and returns the summary. */
    @FunctionalInterface
    interface Content {
        ByteString writeTo(OutputStream out) throws IOException;
    }

    /** Storing the same content under its name again succeeds even without {@code replace}, so retries are safe. */
    Entry put(ResourceName name, boolean replace, Content content) throws IOException;

    /** Gives what is stored a second name, which must be fresh. It keeps that content whatever befalls the first. */
    void link(ResourceName name, Entry entry) throws IOException;

    Entry get(ResourceName name) throws IOException;

    /** The content. It is checked first, so that no reader takes damage for bad input. */
    InputStream open(Entry entry) throws IOException;

    Page<Entry> list(String collection, int pageSize, String pageToken) throws IOException;

    void delete(ResourceName name) throws IOException;
}
