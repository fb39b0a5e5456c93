package dev.orrery.cli.shell;

import dev.orrery.kit.storage.DataFolder;
import dev.orrery.model.problem.Problem;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * The files that this thread's command reads and writes, so that no output replaces an input, another output or stored
 * data. Whichever is named second is refused, and that is before the work unless a service chooses the name.
 */
public final class UsedFiles {
    private record Output(Path path, Downloads writer) {}

    private static final int MOST_LINKS = 40;
    /** Files are read from the parsing of flags onwards, when there is no command to ask yet. */
    private static final ThreadLocal<UsedFiles> CURRENT = ThreadLocal.withInitial(UsedFiles::new);

    private final Map<Object, Path> inputs = new HashMap<>();
    private final Map<Object, Output> outputs = new HashMap<>();

    private UsedFiles() {}

    /** Ends a command. */
    public static void forget() {
        CURRENT.remove();
    }

    public static void reading(Path file) {
        if (Files.isRegularFile(file)) {
            Object identity = identityOf(file);
            CURRENT.get().inputs.put(identity, file);
            Output output = CURRENT.get().outputs.get(identity);
            if (output != null) {
                throw replaces(output.path(), "the input " + file);
            }
        }
    }

    static void writing(Path file, Downloads writer) {
        if (DataFolder.owns(destinationOf(file))) {
            throw Problem.badInput(
                    "CANNOT_WRITE", file + ": this is among Orrery's stored data. Choose another place.");
        }
        // A pipe or a terminal loses nothing by being written twice.
        if (Files.isRegularFile(file) || !Files.exists(file)) {
            Object identity = identityOf(file);
            Path input = CURRENT.get().inputs.get(identity);
            if (input != null) {
                throw replaces(file, "the input " + input);
            }
            Output other = CURRENT.get().outputs.put(identity, new Output(file, writer));
            if (other != null && !other.writer().equals(writer)) {
                throw replaces(file, "the output " + other.path());
            }
        }
    }

    private static Problem replaces(Path output, String what) {
        return Problem.badInput(
                "CANNOT_WRITE", output + ": writing this would replace " + what + ". Choose another name.");
    }

    /** The same for every path to one file, hard links too. */
    private static Object identityOf(Path file) {
        try {
            Object key = Files.exists(file)
                    ? Files.readAttributes(file, BasicFileAttributes.class).fileKey()
                    : null;
            return Objects.requireNonNullElseGet(key, () -> destinationOf(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Where a write would land, even through a link to a file that is not there yet. */
    private static Path destinationOf(Path file) {
        try {
            Path path = file.toAbsolutePath();
            for (int links = 0; links < MOST_LINKS && Files.isSymbolicLink(path); links++) {
                path = path.resolveSibling(Files.readSymbolicLink(path));
            }
            return path.toFile().getCanonicalFile().toPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
