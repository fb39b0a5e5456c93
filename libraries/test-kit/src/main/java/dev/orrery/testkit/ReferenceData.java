package dev.orrery.testkit;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** Files that others measured or wrote, which lie beside the project. */
public final class ReferenceData {
    private ReferenceData() {}

    /** A file of the reference data, which is not part of the project. Without it, the test is skipped. */
    public static Path shared(String path) {
        Path file = Path.of(System.getProperty("orrery.root", ".."))
                .resolve("../shared")
                .resolve(path);
        assumeTrue(Files.exists(file), "needs the reference data in ../shared");
        return file;
    }
}
