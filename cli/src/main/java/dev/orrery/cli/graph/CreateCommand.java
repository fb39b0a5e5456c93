package dev.orrery.cli.graph;

import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.model.quantity.Quantities;
import dev.orrery.proto.graph.v1.AllReduceLoop;
import dev.orrery.proto.graph.v1.GenerateWorkloadRequest;
import dev.orrery.proto.graph.v1.Stencil;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code orrery graph create}. */
@Command(
        name = "create",
        description = "Generate a workload.",
        synopsisSubcommandLabel = "KIND",
        subcommands = {CreateCommand.AllReduce.class, CreateCommand.Halo.class})
final class CreateCommand {
    /** What both generators take. */
    abstract static class Loop extends ClientCommand {
        @Parameters(paramLabel = "OUTPUT", description = WorkloadOutput.HELP)
        Path output = Path.of("");

        @Option(names = "--iterations", paramLabel = "N", description = "Passes of the loop (default: 1).")
        long iterations = 1;

        @Option(names = "--compute", paramLabel = "TIME", description = "Each pass's computation (default: 1us).")
        String compute = "1us";

        abstract GenerateWorkloadRequest.Builder request();

        @Override
        protected void run() throws IOException {
            new WorkloadOutput(this, output).generate(request());
        }
    }

    @Command(
            name = "all-reduce",
            description = "A loop of a computation and an all-reduce.",
            footer = "%nExample:%n  orrery graph create all-reduce step.pb --ranks 64 --bytes 16MiB --compute 2ms")
    static final class AllReduce extends Loop {
        @Option(names = "--ranks", paramLabel = "N", description = "Members of the all-reduce (default: 8).")
        int ranks = 8;

        @Option(names = "--bytes", paramLabel = "SIZE", description = "Its buffer (default: 1MiB).")
        String bytes = "1MiB";

        @Option(names = "--element-bytes", paramLabel = "N", description = "One number of it (default: 4).")
        double elementBytes = 4;

        @Option(names = "--overlap", description = "Run the all-reduce beside the computation.")
        boolean overlap;

        @Override
        GenerateWorkloadRequest.Builder request() {
            return GenerateWorkloadRequest.newBuilder()
                    .setAllReduce(AllReduceLoop.newBuilder()
                            .setRankCount(ranks)
                            .setIterationCount(iterations)
                            .setSizeBytes(Quantities.bytes(bytes))
                            .setElementBytes(elementBytes)
                            .setComputeSeconds(Quantities.seconds(compute))
                            .setOverlap(overlap));
        }
    }

    @Command(
            name = "stencil",
            description = "A loop of a computation, a 27-point halo exchange and an all-reduce.",
            footer = "%nExample:%n  orrery graph create stencil halo.pb --grid 4x4x4 --face 80kB --edge 800B")
    static final class Halo extends Loop {
        @Option(names = "--grid", paramLabel = "XxYxZ", required = true, split = "[xX,]", description = "Ranks.")
        List<Integer> grid = new ArrayList<>();

        @Option(names = "--face", paramLabel = "SIZE", required = true, description = "A message across a face.")
        String face = "";

        @Option(names = "--edge", paramLabel = "SIZE", required = true, description = "A message across an edge.")
        String edge = "";

        @Option(names = "--corner", paramLabel = "SIZE", description = "A message across a corner (default: 8B).")
        String corner = "8B";

        @Option(names = "--all-reduce", paramLabel = "SIZE", description = "The all-reduce's buffer (default: 8B).")
        String allReduce = "8B";

        @Option(names = "--reduction", paramLabel = "TIME", description = "Reducing that buffer (default: 0s).")
        String reduction = "0s";

        @Option(names = "--condition", paramLabel = "TIME", description = "The loop's test (default: 0s).")
        String condition = "0s";

        @Override
        GenerateWorkloadRequest.Builder request() {
            return GenerateWorkloadRequest.newBuilder()
                    .setStencil(Stencil.newBuilder()
                            .addAllWidths(grid)
                            .setIterationCount(iterations)
                            .setComputeSeconds(Quantities.seconds(compute))
                            .setFaceBytes(Quantities.bytes(face))
                            .setEdgeBytes(Quantities.bytes(edge))
                            .setCornerBytes(Quantities.bytes(corner))
                            .setAllReduceBytes(Quantities.bytes(allReduce))
                            .setReductionSeconds(Quantities.seconds(reduction))
                            .setConditionSeconds(Quantities.seconds(condition)));
        }
    }
}
