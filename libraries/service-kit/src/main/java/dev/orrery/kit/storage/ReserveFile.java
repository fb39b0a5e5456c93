package dev.orrery.kit.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** A file that holds some room beside a SQLite database, which needs room for its journal even to delete a row. */
record ReserveFile(Path file) {
    private static final int BYTES = 256 << 10;

    void take() {
        if (file.toFile().length() < BYTES) {
            // Random, as a file system may compress zeros away.
            byte[] filling = new byte[BYTES];
            ThreadLocalRandom.current().nextBytes(filling);
            try {
                OwnerOnly.close(Files.write(file, filling));
            } catch (IOException noRoom) {
                release();
            }
        }
    }

    void release() {
        boolean unused = file.toFile().delete();
    }
}
