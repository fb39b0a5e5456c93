package dev.orrery.cli.graph;

import dev.orrery.model.problem.Problem;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the models that Hugging Face's tools have downloaded. Nothing is fetched. */
public final class HuggingFaceCache {
    private static final String ID = "(?!workloads/)\\w[\\w.-]*/\\w[\\w.-]*";

    private HuggingFaceCache() {}

    /** The {@code config.json} of an id such as {@code Qwen/Qwen3-8B}, unless a file has that path. */
    public static Optional<Path> configOf(String id) {
        if (!id.matches(ID) || Files.exists(Path.of(id))) {
            return Optional.empty();
        }
        String wanted = "models--" + id.replace("/", "--");
        return children(folder())
                .filter(model -> model.getName().equalsIgnoreCase(wanted))
                .flatMap(HuggingFaceCache::snapshots)
                .map(snapshot -> snapshot.resolve("config.json"))
                .filter(Files::isRegularFile)
                .findFirst();
    }

    /** What looks like an id, and not like a path, gets an error that says how to fetch it. */
    static void refuseIfMissing(String id) {
        if (id.matches(ID) && !Files.exists(Path.of(id).getName(0)) && !id.matches(".*\\.[A-Za-z]+")) {
            throw Problem.badInput(
                    "NO_SUCH_FILE",
                    id + ": there is no such file, and no such model in " + folder()
                            + ". For a model, run: hf download " + id + " config.json");
        }
    }

    /** That of the main branch first, and then the newest. */
    private static Stream<Path> snapshots(File model) {
        Path main = model.toPath().resolve("refs/main");
        try {
            String commit = Files.isRegularFile(main) ? Files.readString(main).strip() : "";
            return children(model.toPath().resolve("snapshots"))
                    .sorted(Comparator.comparing(
                                    (File snapshot) -> !snapshot.getName().equals(commit))
                            .thenComparing(snapshot -> -snapshot.lastModified()))
                    .map(File::toPath);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Stream<File> children(Path folder) {
        return Stream.ofNullable(folder.toFile().listFiles()).flatMap(Stream::of);
    }

    private static Path folder() {
        Path cache = variable("XDG_CACHE_HOME")
                .orElseGet(() -> variable("HOME")
                        .orElse(Path.of(System.getProperty("user.home")))
                        .resolve(".cache"));
        return variable("HF_HUB_CACHE")
                .or(() -> variable("HUGGINGFACE_HUB_CACHE"))
                .orElse(variable("HF_HOME").orElse(cache.resolve("huggingface")).resolve("hub"));
    }

    private static Optional<Path> variable(String name) {
        return Optional.ofNullable(System.getenv(name))
                .filter(value -> !value.isEmpty())
                .map(Path::of);
    }
}
