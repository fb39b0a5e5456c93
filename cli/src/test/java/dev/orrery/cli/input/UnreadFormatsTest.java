package dev.orrery.cli.input;

import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.refusal;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Orrery does not know, it says so of, with what to do instead. A tilde stands for a line break. */
class UnreadFormatsTest {
    @TempDir
    Path folder;

    private Path file(String text) throws IOException {
        return Files.writeString(folder.resolve("input"), text.replace("~", "\r\n") + "\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            set -e~torchrun pretrain_gpt.py $ARGS|Megatron-LM|--num-layers
            DATA~1~x -1 5|ASTRA-sim 1|text converter
            1 templated_functions_MULTI_TIME|TAU profile|trace profile
            ranks/0.txt~ranks/1.txt|list of an MPI trace|missing
            """)
    void aWorkloadIsNamed(String text, String name, String remedy) throws IOException {
        assertThat(refusal("predict", file(text), "--machine", "dgx-h100")).contains("input: this is", name, remedy);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            <?xml version="1.0"?>~<platform version="4.1"/>
            {"topologies-per-dim": ["Ring"], "units-count": [4]}
            3 1 2~2~0 2 12.5Gbps 1us 0~1 2 12.5Gbps 1us 0
            {"matrix": {}, "mem1": {"GiB": 8}}
            """)
    void aMachineIsNoWorkload(String text) throws IOException {
        assertThat(refusal("graph", "stats", file(text))).contains("input: this is a machine", "--machine");
    }

    @Test
    void helpForAnUnknownCommandNamesTheNearest() {
        assertThat(refusal("perdict", "--help")).contains("orrery predict");
        assertThat(refusal("gpu", "gem", "-h")).contains("gemm");
        assertThat(run("gpu", "gemm", "-h").status()).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "graph stats FILE",
                "trace profile FILE",
                "machine calibrate FILE",
                "infer llama3-8b --machine dgx-h100 --set load.trace=FILE",
                "gpu schedule --shape 32x32x16 --schedule FILE"
            })
    void aFileThatIsEmptyOrHasTextAboveItsJsonIsSaidToBeSo(String command) throws IOException {
        Path file = folder.resolve("run.json");
        Object[] words = Stream.of(command.split(" ", -1))
                .map(word -> word.replace("FILE", file.toString()))
                .toArray();
        Files.writeString(file, "\n");
        assertThat(refusal(words)).contains("run.json: the file is empty");
        Files.writeString(file, "// Second run\n{\"a\": 1}");
        assertThat(refusal(words)).contains("run.json: JSON starts with {");
    }

    @Test
    void defaultsDoNotStandInForAnEmptyFileOfAFolder() throws IOException {
        Files.copy(project("cli/src/test/resources/samples/calculon/model.json"), folder.resolve("model.json"));
        Files.writeString(folder.resolve("errors.log"), "");
        assertThat(run("graph", "stats", folder).status()).isZero();
        Files.writeString(folder.resolve("execution.json"), "");
        assertThat(refusal("graph", "stats", folder)).contains("execution.json: the file is empty");
    }

    @Test
    void anEmptyTraceAmongOthersIsNamed() throws IOException {
        Files.copy(project("cli/src/test/resources/samples/kineto.json"), folder.resolve("rank0.json"));
        Files.writeString(folder.resolve("rank1.json"), "");
        assertThat(run("graph", "stats", folder).err()).contains("rank1.json: the file is empty");
    }
}
