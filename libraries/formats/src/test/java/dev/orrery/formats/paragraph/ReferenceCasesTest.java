package dev.orrery.formats.paragraph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Workload;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Against files that upstream read and wrote. */
class ReferenceCasesTest {
    private static final Path CASES =
            Path.of(System.getProperty("orrery.root", "..")).resolve("../shared/paragraph/cases");

    @BeforeEach
    void needsTheCases() {
        assumeTrue(Files.exists(CASES), "needs the reference data in ../shared");
    }

    static byte[] written(Workload workload, Encoding encoding) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ParaGraphWriter.write(workload, encoding, "graph", name -> out, new Warnings());
        return out.toByteArray();
    }

    private static String text(Workload workload) throws IOException {
        return new String(written(workload, Encoding.TEXT), StandardCharsets.UTF_8);
    }

    private static List<Path> files(String folder, String suffix) throws IOException {
        try (Stream<Path> all = Files.list(CASES.resolve(folder))) {
            return all.filter(path -> path.toString().endsWith(suffix)).sorted().toList();
        }
    }

    @Test
    void everyGraphIsRefusedOrComesBackAsItWas() throws IOException {
        assertThat(files("graphs", ".pb")).hasSizeGreaterThan(80);
        for (Path binary : files("graphs", ".pb")) {
            String name = binary.getFileName().toString().replace(".pb", "");
            Path text = binary.resolveSibling(name + ".textproto");
            if (name.startsWith("bad_") || name.equals("cycle")) {
                for (Path path : List.of(binary, text)) {
                    assertThatThrownBy(() -> ParaGraphReader.read(InputFile.of(path)), name)
                            .isInstanceOf(Problem.class)
                            .hasMessageStartingWith(path.toString());
                }
                continue;
            }
            assertThat(Encoding.ofContent(InputFile.of(binary))).as(name).contains(Encoding.BINARY);
            assertThat(Encoding.ofContent(InputFile.of(text))).as(name).contains(Encoding.TEXT);
            Workload fromText = ParaGraphReader.read(InputFile.of(text));
            assertThat(text(ParaGraphReader.read(InputFile.of(binary))))
                    .as(name)
                    .isEqualTo(text(fromText));
            if (name.equals("unordered")) {
                assertThat(text(fromText))
                        .isEqualTo(Files.readString(CASES.resolve("expected/convert_normalizes.textproto")));
            } else {
                assertThat(written(fromText, Encoding.BINARY)).as(name).isEqualTo(Files.readAllBytes(binary));
            }
        }
    }

    @Test
    void upstreamsTranslationsComeBackInBothEncodings() throws Exception {
        List<String> rows = Files.readAllLines(CASES.resolve("processors.tsv"));
        Map<String, String> rowOfProcessor = new HashMap<>();
        for (String row : rows) {
            String[] cells = row.split("\t", 3);
            rowOfProcessor.put(cells[0] + "/" + cells[1], row);
        }
        int compared = 0;
        for (Path joined : files("expected", ".graphs.txt.gz")) {
            String name = joined.getFileName().toString().replace(".graphs.txt.gz", "");
            for (String graph : InputFile.of(joined).headText(1 << 28).split("(?m)^# file .*\n", -1)) {
                if (graph.isEmpty()) {
                    continue;
                }
                Workload workload = ParaGraphReader.read(InputFile.of(name, graph));
                assertThat(text(workload)).as(name).isEqualTo(graph);
                byte[] digest = MessageDigest.getInstance("SHA-256").digest(written(workload, Encoding.BINARY));
                assertThat(rowOfProcessor.get(
                                name + "/" + workload.programs().get(0).ranks().get(0)))
                        .as(name)
                        .contains(HexFormat.of().formatHex(digest));
                compared++;
            }
        }
        assertThat(compared).isGreaterThan(300);
    }
}
