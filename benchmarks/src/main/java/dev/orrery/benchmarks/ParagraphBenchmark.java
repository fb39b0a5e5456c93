package dev.orrery.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Translates and simulates the graphs that ParaGraph's own costs were measured on, each in a fresh process. */
public final class ParagraphBenchmark {
    private static final Path INPUTS = Path.of("../shared/paragraph/bench");
    private static final int RUNS = 3;

    private ParagraphBenchmark() {}

    /** The arguments are the numbers of processors to translate for; by default 64 and 256, which needs 6 GB of disk. */
    public static void main(String[] args) throws IOException, InterruptedException {
        for (String processors : args.length > 0 ? args : new String[] {"64", "256"}) {
            for (int run = 0; run < (Integer.parseInt(processors) <= 64 ? RUNS : 1); run++) {
                translate("dp50_" + processors + ".pb");
            }
        }
        for (int run = 0; run < RUNS; run++) {
            WholeProcess process = WholeProcess.orrery(
                    "", "paragraph", "simulator", "--input_graph", INPUTS.resolve("loop_2m.pb"), "--json");
            JsonNode result = process.json();
            System.out.printf(
                    "simulate loop_2m.pb: %.1f million instructions a second, %.2f CPU s with start-up, %s s simulated%n",
                    result.get("instruction_count").asDouble()
                            / result.get("engine_seconds").asDouble()
                            / 1e6,
                    process.cpuSeconds(),
                    result.get("seconds"));
        }
        WholeProcess process = WholeProcess.orrery(
                "-Xmx256m",
                "predict",
                INPUTS.resolve("dp50_1024.pb"),
                "--machine=dgx-a100",
                "--translation=" + INPUTS.resolve("ring.json"),
                "--json");
        System.out.printf(
                "predict dp50_1024.pb with that translation: %.1f CPU s, %.0f MiB resident, %s messages%n",
                process.cpuSeconds(), process.peakMebibytes(), process.json().get("message_count"));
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
            System.out.printf(
                    "translate %s in a 256 MiB heap: %.1f CPU s, %.0f MiB resident, %s instructions%n",
                    graph,
                    process.cpuSeconds(),
                    process.peakMebibytes(),
                    process.json().get("instruction_count"));
        } finally {
            MoreFiles.deleteRecursively(folder);
        }
    }
}
