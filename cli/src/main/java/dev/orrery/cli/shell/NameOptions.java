package dev.orrery.cli.shell;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command that stores a file under a name. */
public final class NameOptions {
    @Option(names = "--name", paramLabel = "NAME", description = "Its name (default: the file's, up to the first dot).")
    private @Nullable String name;

    @Option(names = "--replace", description = "Replace something different that has this name.")
    private boolean replace;

    public String nameFor(String path) {
        String file = String.valueOf(Path.of(path).toAbsolutePath().normalize().getFileName());
        return name != null ? name : file.replaceFirst("\\..*", "").replaceAll("[^\\w-]", "-");
    }

    public boolean replaces() {
        return replace;
    }
}
