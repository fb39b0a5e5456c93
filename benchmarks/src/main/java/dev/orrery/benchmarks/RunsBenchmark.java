package dev.orrery.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Sets whole runs beside the first-order formula for goodput, StepFun's trace of faults and Llama 3's published run. */
public final class RunsBenchmark {
    private static final String TRACE = "../shared/measured/failures/fault_trace.json";
    private static final String RATE = "reliability.failures_per_1000_node_days=";
    private static final String SAVES =
            "reliability.restart=10min checkpoint.interval=30min checkpoint.blocks_for=20s ";
    private static final String LLAMA =
            "training.sequence=8192 training.global_batch=2048 parallel.tensor=8 parallel.pipeline=16 ";

    private RunsBenchmark() {}

    public static void main(String[] args) throws IOException {
        Markdown.table("Nodes, at 6.5 failures in 1,000 node-days | First order | Closed form | Simulated");
        for (int nodes : List.of(16, 128, 1024, 2048)) {
            double rate = nodes * 6.5 / 1000 / 86_400;
            JsonNode closed = small(nodes, SAVES + RATE + 6.5);
            JsonNode played = small(nodes, SAVES + RATE + "6.5 reliability.spares=" + nodes);
            Markdown.row(
                    "%,d | %.4f, %.4g h | %.4f, %.4g h | %.4f, %.4g h",
                    nodes,
                    (1 - rate * (600 + 1800.0 / 2)) / (1 + 20.0 / 1800),
                    1 / rate / 3600,
                    closed.get("goodput").asDouble(),
                    closed.get("mean_seconds_to_failure").asDouble() / 3600,
                    played.get("goodput").asDouble(),
                    played.get("days").asDouble()
                            * 24
                            / played.get("failure_count").asDouble());
        }

        Markdown.table("400 nodes | StepFun's trace | Its mean rate of 4.2, with repairs of 5.5 days");
        for (String spares : List.of("", "reliability.spares=32", "reliability.spares=16", "reliability.spares=8")) {
            JsonNode traced = small(400, SAVES + "--faults=" + TRACE + " reliability.traced_nodes=400 " + spares);
            JsonNode modelled = small(400, SAVES + RATE + "4.2 " + spares);
            Markdown.row(
                    "%s | %.4f, %.1f h | %.4f, %.1f h",
                    spares.isEmpty() ? "replaced at once" : "`" + spares + "`",
                    traced.get("goodput").asDouble(),
                    traced.get("mean_seconds_to_failure").asDouble() / 3600,
                    modelled.get("goodput").asDouble(),
                    modelled.get("mean_seconds_to_failure").asDouble() / 3600);
        }

        Markdown.table("Llama 3 405B on 2,048 nodes | Goodput | Failures in 54 days");
        Markdown.row("the published run | over 0.90 | 419");
        llama("the default rate", "");
        llama("StepFun's trace", "--faults=" + TRACE + " reliability.traced_nodes=400");
        llama("a rate of 2.34", RATE + 2.34);
        llama("a rate of 6.5", RATE + 6.5);
    }

    private static void llama(String title, String change) throws IOException {
        JsonNode run = run("llama3-405b", 2048, "--tokens=15T " + LLAMA + change);
        Markdown.row(
                "%s | %.4f | %.0f",
                title,
                run.get("goodput").asDouble(),
                54 * 86_400 / run.get("mean_seconds_to_failure").asDouble());
    }

    /** About four months of a small model, whatever the size. */
    private static JsonNode small(int nodes, String words) throws IOException {
        return run(
                "llama3-8b",
                nodes,
                "--tokens=" + 600 * nodes + "B parallel.tensor=1 parallel.pipeline=1 training.global_batch="
                        + 16 * nodes + " " + words);
    }

    private static JsonNode run(String model, int nodes, String words) throws IOException {
        Stream<String> rest =
                Stream.of(words.strip().split(" +", -1)).map(word -> word.startsWith("--") ? word : "--set=" + word);
        List<String> command = Stream.concat(
                        Stream.of("predict", model, "--machine=dgx-h100", "--nodes=" + nodes), rest)
                .toList();
        return InProcess.orrery(command, List.of()).get("run");
    }
}
