package dev.orrery.cli.input;

import static dev.orrery.cli.Orrery.refusal;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Orrery does not know, it says so of, with what to do instead. A tilde stands for a line break. */
class UnreadFormatsTest {
    @TempDir
    Path folder;

    private Path file(String text) throws IOException {
        return Files.writeString(folder.resolve("input"), text.replace("~", "\r\n") + "\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            set -e~torchrun train.py --num-layers 4|Megatron-LM|training file
            [job]~dump_folder = "out"~[model]~name = "llama3"|torchtitan|training file
            {"bf16": {"enabled": true}, "zero_optimization": {"stage": 2}}|DeepSpeed|training file
            {"hidden": 64, "attn_size": 16, "num_blocks": 2}|Calculon model|training file
            num_ranks 1~rank 0 {~a: calc 5~}|GOAL|MPI trace
            HYBRID_TRANSFORMER_FWD_IN_BCKWD model_parallel_NPU_group: 2 all_gpus: 4~1~x -1 5|SimAI|training file
            DATA~1~x -1 5|ASTRA-sim 1|text converter
            {"workload_graph": []}|Chakra trace as JSON|.et
            {"version": "0.0.4"}{"id": "1", "type": "COMP_NODE"}|Chakra trace as JSON|.et
            1 templated_functions_MULTI_TIME|TAU profile|trace profile
            xBOTF2|OTF2|smpirun
            ranks/0.txt~ranks/1.txt|list of an MPI trace|missing
            """)
    void aWorkloadIsNamed(String text, String name, String remedy) throws IOException {
        assertThat(refusal("predict", file(text), "--machine", "dgx-h100")).contains("input: this is", name, remedy);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            <?xml version="1.0"?>~<platform version="4.1"/>|SimGrid platform|machine file
            {"topologies-per-dim": ["Ring"], "units-count": [4]}|ASTRA-sim 1|npus_count
            3 1 2~2~0 2 12.5Gbps 1us 0~1 2 12.5Gbps 1us 0|ns-3|machine file
            {"matrix": {}, "mem1": {"GiB": 8}}|Calculon system|machine file
            """)
    void aMachineIsNamed(String text, String name, String remedy) throws IOException {
        assertThat(refusal("machine", "show", file(text))).contains("input: this is", name, remedy);
    }

    @Test
    void helpForAnUnknownCommandNamesTheNearest() {
        assertThat(refusal("perdict", "--help")).contains("orrery predict");
        assertThat(refusal("gpu", "gem", "-h")).contains("gemm");
        assertThat(run("gpu", "gemm", "-h").status()).isZero();
    }
}
