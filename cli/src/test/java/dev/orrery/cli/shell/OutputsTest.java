package dev.orrery.cli.shell;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No output replaces an input, another output or stored data. */
class OutputsTest {
    private static final String SCRIPT = "nodes: 2\nscript: [{compute: 1 s}]\n";
    private static final String MACHINE = "--machine=dgx-h100";
    private static final String INPUT = "would replace the input";

    @TempDir
    Path folder;

    private Path script;

    @BeforeEach
    void write() throws IOException {
        script = Files.writeString(folder.resolve("w.yaml"), SCRIPT);
    }

    @Test
    void anInputIsKnownUnderEverySpelling() throws IOException {
        Files.createDirectory(folder.resolve("below"));
        for (Path same : List.of(
                script,
                folder.resolve("below/../w.yaml"),
                Path.of("").toAbsolutePath().relativize(script),
                Files.createSymbolicLink(folder.resolve("soft"), script.getFileName()),
                Files.createLink(folder.resolve("hard"), script),
                Files.createSymbolicLink(folder.resolve("here"), folder).resolve("w.yaml"))) {
            assertThat(refusal("predict", script, MACHINE, "--report", same)).contains(INPUT);
        }
        assertThat(script).hasContent(SCRIPT);
    }

    @Test
    void everyKindOfOutputIsChecked() throws IOException {
        Path trace = folder.resolve("t.trace");
        Path graph = folder.resolve("g.orrery");
        Path matrix = folder.resolve("d.npy");
        Path log = Files.copy(project("examples/nccl-tests.log"), folder.resolve("nccl.log"));
        Path study = Files.writeString(
                folder.resolve("s.yaml"), "{workload: w.yaml, machine: dgx-h100, parameters: {nodes: [1, 2]}}");
        Path token = Files.writeString(folder.resolve("token"), "0123456789abcdef");
        Path data = folder.resolve("data");
        json("predict", script, MACHINE, "--trace", trace);
        json("graph", "convert", script, graph);
        json("graph", "convert", script, folder.resolve("r.et"));
        json("gpu", "gemm", "--shape=4x4x4", "--out", matrix);
        for (Object[] command : new Object[][] {
            {"predict", script, MACHINE, "--trace", script, "--trace-format=chrome"},
            {"predict", script, MACHINE, "--token-file", token, "--report", token},
            {"graph", "convert", graph, graph},
            {"graph", "convert", folder.resolve("r"), folder.resolve("r.et")},
            {"trace", "convert", trace, trace},
            {"trace", "profile", trace, "--report", trace},
            {"gpu", "gemm", "--a", matrix, "--b", matrix, "--out", matrix},
            {"machine", "calibrate", log, MACHINE, "--out", log},
            {"study", "run", study, "--csv", study, "--data", data},
            {"study", "run", study, "--report", script, "--data", data}
        }) {
            assertThat(refusal(command)).contains(INPUT);
        }
        assertThat(data).as("refused before the work").doesNotExist();
        Path both = folder.resolve("both.json");
        assertThat(refusal("predict", script, MACHINE, "--trace", both, "--report", both))
                .contains("would replace the output");
    }

    @Test
    void nothingIsWrittenIntoAStore() throws IOException {
        Path data = folder.resolve("data");
        json("graph", "put", script, "--name=w", "--data", data);
        Path catalogue = data.resolve("graph/catalogue.db");
        for (Path inside : List.of(
                catalogue,
                data.resolve("graph/blobs/page.html"),
                Files.createSymbolicLink(folder.resolve("link"), catalogue),
                Files.createSymbolicLink(folder.resolve("dangling"), data.resolve("graph/catalogue.db-journal")))) {
            assertThat(refusal("predict", script, MACHINE, "--report", inside)).contains("stored data");
        }
        assertThat(refusal("translate", script, data.resolve("graph"))).contains("stored data");
        assertThat(json("graph", "list", "--data", data).get("workloads")).hasSize(1);
    }

    @Test
    void anEarlierOutputIsReplacedAndKeepsItsMode() throws IOException {
        Path page = Files.createFile(
                folder.resolve("page.html"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        json("predict", script, MACHINE, "--report", page);
        assertThat(page).isNotEmptyFile();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(page)))
                .isEqualTo("rw-------");
    }
}
