package dev.orrery.model.file;

import dev.orrery.model.problem.Problem;
import java.util.List;
import java.util.Optional;

/** Formats are told by how a file starts, so one that is empty, or has something pasted above its JSON, looks like none. */
public final class BadStart {
    private static final int HEAD = 1 << 12;

    private BadStart() {}

    /** Refuses files that no reader recognised, if this may be why. */
    public static void check(List<InputFile> files) {
        boolean all = files.stream().allMatch(file -> of(file).isPresent());
        for (InputFile file : files) {
            Optional<Problem> problem = all ? of(file) : ofCompanion(file);
            if (problem.isPresent()) {
                throw problem.get();
            }
        }
    }

    /** The fault of a file among others, if it is named as a description is. A log may well be empty. */
    public static Optional<Problem> ofCompanion(InputFile file) {
        return file.baseName().matches("(?i).*\\.(json|ya?ml|toml)") ? of(file) : Optional.empty();
    }

    private static Optional<Problem> of(InputFile file) {
        String head = file.headText(HEAD).strip();
        if (head.isEmpty()) {
            return Optional.of(Problem.badInput("EMPTY_FILE", file.name() + ": the file is empty. Export it again."));
        }
        return file.baseName().matches("(?i).*\\.jsonl?") && !head.startsWith("{") && !head.startsWith("[")
                ? Optional.of(Problem.badInput(
                        "UNKNOWN_FORMAT",
                        file.name() + ": JSON starts with { or [, and this file does not. Remove any comment or other"
                                + " text above it."))
                : Optional.empty();
    }
}
