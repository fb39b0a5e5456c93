package dev.orrery.graph.format;

import dev.orrery.formats.paragraph.Encoding;
import dev.orrery.formats.paragraph.ParaGraphWriter;
import dev.orrery.model.file.OutputFiles;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Workload;
import java.io.IOException;

/** ParaGraph's files, in one of their encodings. */
public record ParaGraphExporter(Encoding encoding) implements Exporter {
    @Override
    public String extension() {
        return encoding.extension();
    }

    @Override
    public void write(Workload workload, String stem, OutputFiles files, Warnings warnings, Progress progress)
            throws IOException {
        Exporter.warnOfLostPeaks(workload, warnings);
        ParaGraphWriter.write(workload, encoding, stem, files, warnings);
    }
}
