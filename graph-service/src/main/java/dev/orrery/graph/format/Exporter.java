package dev.orrery.graph.format;

import dev.orrery.model.file.OutputFiles;
import dev.orrery.model.kernel.Peak;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Workload;
import java.io.IOException;

/** Writes one format of workload. {@code Formats} lists them. */
public interface Exporter {
    /** The format's name, which is also its files' extension. */
    String extension();

    /** Writes {@code STEM.EXTENSION}, or {@code STEM.RANK.EXTENSION} for each rank, and warns of what is lost. */
    void write(Workload workload, String stem, OutputFiles files, Warnings warnings, Progress progress)
            throws IOException;

    /** For a format that has no place for the peaks of a profiled run's GPU. */
    static void warnOfLostPeaks(Workload workload, Warnings warnings) {
        if (workload.attributes().containsKey(Peak.MATRIX.attribute())) {
            warnings.add(
                    "The copy does not name the traced GPU, so its kernels keep their times on any machine. To write them for another GPU, add --set trace.gpu=h100 or the like.");
        }
    }
}
