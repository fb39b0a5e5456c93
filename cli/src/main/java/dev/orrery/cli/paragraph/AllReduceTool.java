package dev.orrery.cli.paragraph;

import dev.orrery.cli.graph.WorkloadOutput;
import dev.orrery.proto.graph.v1.AllReduceLoop;
import dev.orrery.proto.graph.v1.GenerateWorkloadRequest;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "allreduce",
        preprocessor = AbseilFlags.class,
        description = "Generate a loop of a computation and an all-reduce.",
        footer = "%nExample:%n  orrery paragraph allreduce --num_proc=16 --output_graph=step.pb")
final class AllReduceTool extends Tool {
    @Option(names = "--output_graph", paramLabel = "FILE", required = true, description = OUTPUT)
    Path output = Path.of("");

    @Option(names = "--num_proc", paramLabel = "N", description = "Processors (default: 8).")
    int processors = 8;

    @Option(names = "--loop_count", paramLabel = "N", description = "Passes of the loop (default: 1).")
    long iterations = 1;

    @Option(names = "--reduction_size", paramLabel = "BYTES", description = "The buffer (default: 1048576).")
    double bytes = 1 << 20;

    @Option(names = "--format_size", paramLabel = "BYTES", description = "One number of it (default: 4).")
    double elementBytes = 4;

    @Option(names = "--time_delay", paramLabel = "SECONDS", description = "The computation (default: 1e-6).")
    double seconds = 1e-6;

    @Option(
            names = {"--comm_overlap", "--is_overlapped"},
            description = "Run the all-reduce beside the computation.")
    boolean overlap;

    @Override
    protected void run() throws IOException {
        new WorkloadOutput(this, output)
                .generate(GenerateWorkloadRequest.newBuilder()
                        .setAllReduce(AllReduceLoop.newBuilder()
                                .setRankCount(processors)
                                .setIterationCount(iterations)
                                .setSizeBytes(bytes)
                                .setElementBytes(elementBytes)
                                .setComputeSeconds(seconds)
                                .setOverlap(overlap)));
    }
}
