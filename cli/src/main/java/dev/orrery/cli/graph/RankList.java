package dev.orrery.cli.graph;

import dev.orrery.cli.shell.UsedFiles;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A list of the files of an MPI trace, one on each line, as SimGrid's replay takes it. */
final class RankList {
    private static final int HEAD = 1 << 12;

    /** Only traces are followed, so that a list cannot have any other file sent to a server. */
    private static final Pattern TRACE = Pattern.compile("(?:\\s*+#[^\\n]*+)*+\\s*\\d{1,9}\\h+[a-zA-Z_]+\\b");

    private RankList() {}

    /** The files that a list names, unless it is no list. */
    static Optional<List<Path>> follow(Path list) {
        if (!Files.isRegularFile(list) || !Files.isReadable(list)) {
            return Optional.empty();
        }
        UsedFiles.reading(list);
        InputFile file = InputFile.of(list);
        if (file.headText(HEAD)
                .strip()
                .lines()
                .findFirst()
                .flatMap(line -> trace(list, line))
                .isEmpty()) {
            return Optional.empty();
        }
        Set<Path> traces = new LinkedHashSet<>();
        List<String> lines = file.text().lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            String place = list + ":" + (i + 1);
            String name = lines.get(i).strip();
            if (!name.isEmpty()) {
                traces.add(trace(list, name)
                        .orElseThrow(() -> Problem.badInput(
                                "MISSING_RANKS",
                                place + ": " + name + " is missing, empty or not a trace. Name each rank's file from"
                                        + " the list's folder or from the working one.")));
            }
        }
        return Optional.of(List.copyOf(traces));
    }

    private static Optional<Path> trace(Path list, String line) {
        String name = line.strip();
        return Stream.of(new File(list.toFile().getParentFile(), name), new File(name))
                .filter(File::isFile)
                .map(File::toPath)
                .filter(path -> TRACE.matcher(InputFile.of(path).headText(HEAD)).lookingAt())
                .map(Path::normalize)
                .findFirst();
    }
}
