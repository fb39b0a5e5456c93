package dev.orrery.graph.format;

import dev.orrery.formats.paragraph.Encoding;
import dev.orrery.formats.paragraph.ParaGraphReader;
import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Workload;
import java.util.List;

/** A ParaGraph graph in either encoding, or a folder with one for each processor. */
public final class ParaGraphImporter implements Importer {
    @Override
    public String name() {
        return "ParaGraph";
    }

    @Override
    public boolean recognises(InputFile file) {
        return Encoding.ofContent(file).isPresent();
    }

    @Override
    public Workload read(List<InputFile> files, Config settings, Progress progress) {
        settings.allowing();
        return ParaGraphReader.read(files, progress);
    }
}
