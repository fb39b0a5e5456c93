package dev.orrery.kit.storage;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Content by its SHA-256. */
interface Blobs extends AutoCloseable {
    /** An upload that has not ended after this long has lost its writer. */
    Duration ABANDONED = Duration.ofDays(1);

    /** The one name that is no digest. */
    String STAMP = ".stamp";

    /** A new file, in which to write content whose digest is not known yet. */
    Path stage() throws IOException;

    /** Stores a staged file whole and durably, or not at all. It may take the file away. */
    void put(String digest, Path staged) throws IOException;

    Optional<InputStream> open(String digest) throws IOException;

    /** Gives up within seconds, as the caller holds a lock. */
    void delete(String digest) throws IOException;

    /** Every digest. */
    List<String> survey() throws IOException;

    /** Clears away what crashed writers left half-made. */
    default void tidy() throws IOException {}

    /** What {@link StoreStamp} last wrote here. */
    default Optional<String> stamp() throws IOException {
        try (InputStream in = open(STAMP).orElse(null)) {
            // Damage must make it another stamp, and not text that a database refuses.
            return in == null
                    ? Optional.empty()
                    : Optional.of(new String(in.readNBytes(64), StandardCharsets.US_ASCII).replaceAll("[^\\w-]", "?"));
        }
    }

    default void stamp(String stamp) throws IOException {
        Path staged = stage();
        try {
            put(STAMP, Files.writeString(staged, stamp, StandardOpenOption.SYNC));
        } finally {
            Files.deleteIfExists(staged);
        }
    }

    static boolean isDigest(String name) {
        return name.matches("[0-9a-f]{64}");
    }

    default OptionalLong freeBytes() {
        return OptionalLong.empty();
    }

    @Override
    default void close() {}
}
