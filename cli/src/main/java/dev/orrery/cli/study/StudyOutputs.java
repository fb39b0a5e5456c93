package dev.orrery.cli.study;

import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.Downloads;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.simulator.v1.RenderStudyRequest;
import dev.orrery.proto.simulator.v1.Study;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say how a study's findings are shown and saved. */
final class StudyOutputs {
    private record Wanted(String format, Path file, Downloads downloads) {}

    @Option(names = "--top", paramLabel = "N", order = 30, description = "Points to list, up to 100 (default: 10).")
    private int top = 10;

    @Option(names = "--csv", paramLabel = "FILE", order = 31, description = "Write every evaluation here.")
    private @Nullable Path csv;

    @Option(
            names = "--report",
            paramLabel = "FILE.html",
            order = 32,
            description = "Write a page with convergence and parameter plots.")
    private @Nullable Path report;

    private final List<Wanted> wanted = new ArrayList<>();

    /** Checks the places to write, before any long work. */
    void prepare(ClientCommand command) {
        if (top < 1) {
            throw Problem.badInput("BAD_VALUE", "--top is " + top + ". Give 1 or more.");
        }
        if (command.detaches() && (csv != null || report != null)) {
            command.warn(List.of("--detach writes no file. Give --csv and --report to \"orrery study show\" later."));
        }
        if (csv != null) {
            wanted.add(new Wanted("csv", csv, Downloads.beside(command, csv)));
        }
        if (report != null) {
            wanted.add(new Wanted("html", report, Downloads.beside(command, report)));
        }
    }

    void write(StudyCommand.Base command, Study study) throws IOException {
        for (Wanted each : wanted) {
            var responses = command.service()
                    .renderStudy(RenderStudyRequest.newBuilder()
                            .setName(study.getName())
                            .setFormat(each.format())
                            .build());
            while (responses.hasNext()) {
                each.downloads().add(responses.next().getChunk());
            }
            var unused =
                    each.downloads().keep(name -> String.valueOf(each.file().getFileName()));
            command.err().println("Wrote " + each.file() + ".");
        }
        command.warn(study.getWarningsList());
        command.print(study, out -> new StudyText(study, top, out).print());
    }
}
