package dev.orrery.graph.format;

import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Workload;
import java.util.List;
import java.util.stream.Collectors;

/** Reads one format of workload. {@code Formats} lists them. */
public interface Importer {
    /** The format's name for people, such as {@code XLA HLO}. */
    String name();

    /** Tells by the content, cheaply, whether a file is in this format. */
    boolean recognises(InputFile file);

    /** Parses the user's {@code KEY=VALUE} settings for {@link #read}. */
    default Config settings(List<String> given) {
        return Config.of(given);
    }

    /**
     * Reads the files that it recognises, and any others that came with them and belong to the format.
     *
     * @param settings the user's values for what the files lack; an unknown key is an error
     */
    Workload read(List<InputFile> files, Config settings, Progress progress);

    /** The one file that it recognises, for formats in which a file is a whole workload. */
    default InputFile only(List<InputFile> files) {
        List<InputFile> own = files.stream().filter(this::recognises).toList();
        if (own.size() != 1) {
            throw Problem.badInput(
                    "SEVERAL_WORKLOADS",
                    "There are " + own.size() + " " + name() + " files here, such as "
                            + own.stream().limit(3).map(InputFile::name).collect(Collectors.joining(", "))
                            + ". Each is a whole workload: name one.");
        }
        return own.get(0);
    }
}
