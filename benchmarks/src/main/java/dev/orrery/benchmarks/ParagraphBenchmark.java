package dev.orrery.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Translates and simulates the graphs that ParaGraph's own costs were measured on, each in a fresh process. */
public final class ParagraphBenchmark {
    private static final Path INPUTS = Path.of("../shared/paragraph/bench");

    private ParagraphBenchmark() {}

    /** The arguments are the numbers of processors to translate for; by default 64 and 256, which needs 6 GB of disk. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Markdown.table("Work | CPU | Resident | Size");
        for (String processors : args.length > 0 ? args : new String[] {"64", "256"}) {
            translate("dp50_" + processors + ".pb");
        }
        WholeProcess loop = WholeProcess.orrery(
                "", "paragraph", "simulator", "--input_graph", INPUTS.resolve("loop_2m.pb"), "--json");
        JsonNode result = loop.json();
        Markdown.row(
                "simulate `loop_2m.pb` | %.1f s | %.0f MiB | %.0f million instructions a second, once loaded",
                loop.cpuSeconds(),
                loop.peakMebibytes(),
                result.get("instruction_count").asDouble()
                        / result.get("engine_seconds").asDouble()
                        / 1e6);
        WholeProcess process = WholeProcess.orrery(
                "-Xmx256m",
                "predict",
                INPUTS.resolve("dp50_1024.pb"),
                "--machine=dgx-a100",
                "--translation=" + INPUTS.resolve("ring.json"),
                "--json");
        Markdown.row(
                "`predict --translation` of `dp50_1024.pb` | %.1f s | %.0f MiB | %,d messages",
                process.cpuSeconds(),
                process.peakMebibytes(),
                process.json().get("message_count").asLong());
    }

    private static void translate(String graph) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("graphs");
        try {
            WholeProcess process = WholeProcess.orrery(
                    "-Xmx256m",
                    "paragraph",
                    "graph_translator",
                    "--input_graph=" + INPUTS.resolve(graph),
                    "--translation_config=" + INPUTS.resolve("ring.json"),
                    "--output_dir=" + folder,
                    "--json");
            Markdown.row(
                    "translate `%s` | %.1f s | %.0f MiB | %,d instructions",
                    graph,
                    process.cpuSeconds(),
                    process.peakMebibytes(),
                    process.json().get("instruction_count").asLong());
        } finally {
            MoreFiles.deleteRecursively(folder);
        }
    }
}
