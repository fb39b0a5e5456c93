package dev.orrery.model.file;

import java.io.IOException;
import java.io.OutputStream;

/** Where a writer puts its files, one after another. */
@FunctionalInterface
public interface OutputFiles {
    /** Starts a file. Close it before starting the next. The name may hold folders, joined by {@code /}. */
    OutputStream create(String name) throws IOException;
}
