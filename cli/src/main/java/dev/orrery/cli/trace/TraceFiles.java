package dev.orrery.cli.trace;

import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.Downloads;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.tracing.v1.DownloadTraceRequest;
import dev.orrery.proto.tracing.v1.DownloadTraceResponse;
import dev.orrery.proto.tracing.v1.TimerOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Where a trace is to be written: one file, or a folder of them. */
public final class TraceFiles {
    public static final String HELP =
            "FILE.trace keeps everything, FILE.json opens in Perfetto, FILE.csv is a table, and any other name is a folder of Projections logs.";
    public static final String FORMAT_HELP =
            "orrery, chrome, csv, projections, summary or tau (default: by OUTPUT's extension).";

    private final ClientCommand command;
    private final String format;
    private final Path output;
    private final Path given;
    private final boolean single;
    private final Downloads downloads;

    /** An empty format goes by the extension. */
    public TraceFiles(ClientCommand command, Path output, String format) {
        this.command = command;
        given = output;
        this.output = output.toAbsolutePath().normalize();
        String name = TraceArgument.titleOf(output.toString()).toLowerCase(Locale.ROOT);
        String implied = name.endsWith(".json")
                ? "chrome"
                : name.endsWith(".trace") ? "orrery" : name.endsWith(".csv") ? "csv" : "projections";
        this.format = format.isEmpty() ? implied : format.strip().toLowerCase(Locale.ROOT);
        single = this.format.matches("chrome|orrery|csv");
        // Files left from another run would be read as a part of this one.
        String[] present = this.output.toFile().list();
        if (!single && Files.exists(output) && (present == null || present.length > 0)) {
            throw Problem.badInput(
                    "CANNOT_WRITE", output + ": this format needs a new or empty folder. Choose another name.");
        }
        downloads = Downloads.beside(command, this.output);
    }

    /** Returns a sentence that says what was written. */
    public String write(String trace, TimerOptions timers) throws IOException {
        String last = String.valueOf(output.getFileName());
        var responses = TraceCommand.service(command)
                .downloadTrace(DownloadTraceRequest.newBuilder()
                        .setName(trace)
                        .setFormat(format)
                        .setBaseName(last)
                        .setTimers(timers)
                        .build());
        while (responses.hasNext()) {
            DownloadTraceResponse response = responses.next();
            downloads.add(response.getChunk());
            command.warn(response.getWarningsList());
        }
        int count = downloads.keep(name -> single ? last : last + "/" + name).size();
        return "Wrote " + (single ? "" : Units.count(count, "file") + " in ") + given + ".";
    }
}
