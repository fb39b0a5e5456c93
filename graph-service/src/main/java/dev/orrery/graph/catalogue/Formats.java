package dev.orrery.graph.catalogue;

import dev.orrery.formats.paragraph.Encoding;
import dev.orrery.graph.chakra.ChakraExporter;
import dev.orrery.graph.chakra.ChakraImporter;
import dev.orrery.graph.charm.CharmImporter;
import dev.orrery.graph.format.Exporter;
import dev.orrery.graph.format.Importer;
import dev.orrery.graph.format.OrreryFormat;
import dev.orrery.graph.format.ParaGraphExporter;
import dev.orrery.graph.format.ParaGraphImporter;
import dev.orrery.graph.hlo.HloImporter;
import dev.orrery.graph.mpi.GoalImporter;
import dev.orrery.graph.mpi.MpiImporter;
import dev.orrery.graph.mpi.Otf2Importer;
import dev.orrery.graph.pytorch.PyTorchImporter;
import dev.orrery.graph.script.ScriptImporter;
import dev.orrery.graph.simai.AicbImporter;
import dev.orrery.graph.simai.SimAiImporter;
import dev.orrery.graph.training.TrainingImporter;
import dev.orrery.model.file.BadStart;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.file.UnreadFormats;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.workload.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Every format of workload. */
public final class Formats {
    /** In the order in which they are tried: the surest signatures first. */
    private static final List<Importer> IMPORTERS = List.of(
            new OrreryFormat(),
            new Otf2Importer(),
            new PyTorchImporter(),
            new ChakraImporter(),
            new CharmImporter(),
            new MpiImporter(),
            new GoalImporter(),
            new SimAiImporter(),
            new AicbImporter(),
            new ScriptImporter(),
            new TrainingImporter(),
            new HloImporter(),
            new ParaGraphImporter());

    private static final List<Exporter> EXPORTERS = List.of(
            new OrreryFormat(),
            new ParaGraphExporter(Encoding.BINARY),
            new ParaGraphExporter(Encoding.TEXT),
            new ChakraExporter());

    private Formats() {}

    /** The importer that the files' content calls for. */
    public static Importer importerOf(List<InputFile> files) {
        if (files.isEmpty()) {
            throw Problem.badInput("NO_FILES", "No file was sent. Give a file, or a folder that holds some.");
        }
        for (Importer importer : IMPORTERS) {
            if (files.stream().anyMatch(importer::recognises)) {
                return importer;
            }
        }
        InputFile first = files.get(0);
        files.forEach(UnreadFormats::checkWorkload);
        files.forEach(UnreadFormats::checkTrace);
        BadStart.check(files);
        throw Problem.badInput(
                "UNKNOWN_FORMAT",
                first.name() + (files.size() == 1 ? ": this is not" : ": neither this nor any file beside it is")
                        + " a workload in any format that Orrery reads: "
                        + IMPORTERS.stream().map(Importer::name).collect(Collectors.joining(", ")) + ".");
    }

    /** Reads the files, and warns of any among them that are another format's or unreadable. */
    public static Workload read(Importer importer, List<InputFile> files, List<String> settings, Progress progress) {
        Workload workload = importer.read(files, importer.settings(settings), progress);
        List<String> warnings = new ArrayList<>(workload.warnings());
        List<InputFile> others = files.stream()
                .filter(file -> files.size() > 1 && !importer.recognises(file))
                .toList();
        others.forEach(file -> BadStart.ofCompanion(file)
                .ifPresent(problem -> warnings.add(problem.message() + " As it is, it plays no part.")));
        for (Importer other : IMPORTERS) {
            others.stream()
                    .filter(other::recognises)
                    .findFirst()
                    .ifPresent(file -> warnings.add("These files were read as " + importer.name() + ", so "
                            + file.baseName() + " (" + other.name() + ") plays no part. To use it, name it alone."));
        }
        return warnings.size() == workload.warnings().size()
                ? workload
                : new Workload(
                        workload.name(), workload.rankCount(), workload.programs(), warnings, workload.attributes());
    }

    public static Exporter exporter(String extension) {
        return Names.choose("format", extension, EXPORTERS, Exporter::extension);
    }
}
