package dev.orrery.graph.format;

import dev.orrery.model.file.OutputFiles;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Workload;
import java.io.IOException;

/** Writes one format of workload. {@link Formats} lists them. */
public interface Exporter {
    /** The format's name, which is also its files' extension. */
    String extension();

    /** Writes {@code STEM.EXTENSION}, or {@code STEM.RANK.EXTENSION} for each rank, and warns of what is lost. */
    void write(Workload workload, String stem, OutputFiles files, Warnings warnings, Progress progress)
            throws IOException;
}
