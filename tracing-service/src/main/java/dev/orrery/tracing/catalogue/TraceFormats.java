package dev.orrery.tracing.catalogue;

import dev.orrery.model.file.BadStart;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.file.UnreadFormats;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.tracing.v1.StoreOptions;
import dev.orrery.tracing.format.CsvWriter;
import dev.orrery.tracing.format.OwnFormat;
import dev.orrery.tracing.format.TraceReader;
import dev.orrery.tracing.format.TraceWriter;
import dev.orrery.tracing.format.chrome.ChromeWriter;
import dev.orrery.tracing.format.gpu.KinetoFormat;
import dev.orrery.tracing.format.gpu.NsightCsv;
import dev.orrery.tracing.format.gpu.NsightDatabase;
import dev.orrery.tracing.format.otf2.Otf2Reader;
import dev.orrery.tracing.format.projections.ProjectionsReader;
import dev.orrery.tracing.format.projections.ProjectionsWriter;
import dev.orrery.tracing.format.projections.SummaryWriter;
import dev.orrery.tracing.format.tau.PackedReader;
import dev.orrery.tracing.format.tau.TauReader;
import dev.orrery.tracing.format.tau.TauWriter;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The formats of traces and profiles. */
public final class TraceFormats {

    private static final List<TraceWriter> WRITERS = List.of(
            new OwnFormat(),
            new ProjectionsWriter(),
            new SummaryWriter(),
            new TauWriter(),
            new ChromeWriter(),
            new CsvWriter());

    private TraceFormats() {}

    public static TraceReader readerOf(List<InputFile> files) {
        return readerOf(files, StoreOptions.getDefaultInstance());
    }

    /** The options may name more communication kernels. */
    public static TraceReader readerOf(List<InputFile> files, StoreOptions options) {
        if (files.isEmpty()) {
            throw Problem.badInput("NO_FILES", "No files were sent. Send the files of one run.");
        }
        Optional<TraceReader> known = Stream.of(
                        new OwnFormat(),
                        new ProjectionsReader(),
                        new TauReader(),
                        new Otf2Reader(),
                        new PackedReader(),
                        new KinetoFormat(options.getCommunicationKernelsList()),
                        new NsightDatabase(options.getCommunicationKernelsList()),
                        new NsightCsv(options.getCommunicationKernelsList()))
                .filter(reader -> reader.recognises(files))
                .findFirst();
        if (known.isEmpty()) {
            files.forEach(UnreadFormats::checkTrace);
            BadStart.check(files);
        }
        return known.orElseThrow(
                () -> Problem.badInput(
                        "UNKNOWN_FORMAT",
                        files.get(0).name() + (files.size() > 1 ? " and the files with it are" : " is")
                                + " not a trace that Orrery reads. Give a Projections run (a .sts file beside its"
                                + " logs or summaries), TAU's profile.N.C.T files or .ppk, an OTF2 archive, PyTorch profiler traces, or an export of Nsight Systems."));
    }

    public static TraceWriter writer(String name) {
        return Names.choose("trace format", name, WRITERS, TraceWriter::name);
    }
}
