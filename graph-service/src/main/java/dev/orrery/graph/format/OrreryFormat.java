package dev.orrery.graph.format;

import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.file.OutputFiles;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Workload;
import dev.orrery.model.workload.WorkloadReader;
import dev.orrery.model.workload.WorkloadWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/** Orrery's own workload file, which holds everything that a workload can. */
public final class OrreryFormat implements Importer, Exporter {
    @Override
    public String name() {
        return "Orrery";
    }

    @Override
    public String extension() {
        return "orrery";
    }

    @Override
    public boolean recognises(InputFile file) {
        return WorkloadReader.recognises(file.head(8));
    }

    @Override
    public Workload read(List<InputFile> files, Config settings, Progress progress) {
        settings.allowing();
        InputFile file = only(files);
        try (InputStream in = file.open()) {
            return WorkloadReader.read(in);
        } catch (IOException e) {
            throw file.unreadable(e);
        } catch (Problem problem) {
            throw problem.at(file.name());
        }
    }

    @Override
    public void write(Workload workload, String stem, OutputFiles files, Warnings warnings, Progress progress)
            throws IOException {
        try (OutputStream out = files.create(stem + "." + extension())) {
            WorkloadWriter.write(workload, out);
        }
    }
}
