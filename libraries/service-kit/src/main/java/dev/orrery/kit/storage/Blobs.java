package dev.orrery.kit.storage;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Content by its SHA-256. */
interface Blobs extends AutoCloseable {
    /** An upload that has not ended after this long has lost its writer. */
    Duration ABANDONED = Duration.ofDays(1);

    /** A new file, in which to write content whose digest is not known yet. */
    Path stage() throws IOException;

    /** Stores a staged file whole and durably, or not at all. It may take the file away. */
    void put(String digest, Path staged) throws IOException;

    Optional<InputStream> open(String digest) throws IOException;

    /** Gives up within seconds, as the caller holds a lock. */
    void delete(String digest) throws IOException;

    /** Every digest. It also clears away what crashed writers left half-made. */
    List<String> survey() throws IOException;

    default OptionalLong freeBytes() {
        return OptionalLong.empty();
    }

    @Override
    default void close() {}
}
