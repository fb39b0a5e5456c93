package dev.orrery.cli.paragraph;

import dev.orrery.cli.shell.Downloads;
import dev.orrery.formats.paragraph.Printf;
import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.proto.simulator.v1.ProcessorRun;
import dev.orrery.proto.simulator.v1.ProcessorServiceGrpc;
import dev.orrery.proto.simulator.v1.SimulateProcessorRequest;
import dev.orrery.proto.simulator.v1.SimulateProcessorResponse;
import dev.orrery.proto.type.v1.FileChunk;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Iterator;
import java.util.List;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "simulator",
        preprocessor = AbseilFlags.class,
        description = "Simulate one processor's graph alone, with ParaGraph's timing model.",
        footer = "%nExample:%n  orrery paragraph simulator --input_graph=step.0.pb --log_file=step.0.csv")
final class SimulatorTool extends Tool {
    private static final Path NOWHERE = Path.of("/dev/null");

    @Option(names = "--input_graph", paramLabel = "FILE", required = true, description = "One processor's graph.")
    Path input = Path.of("");

    @Option(names = "--log_file", paramLabel = "FILE", description = "The CSV log to write (default: none).")
    Path log = NOWHERE;

    @Option(
            names = "--skip_zeros",
            arity = "0..1",
            fallbackValue = "true",
            description = "Leave rows with no busy time out of the log (default: true).")
    boolean skipZeros = true;

    @Option(names = "--estimate_net_gbit", paramLabel = "RATE", description = "In 2^30 bits a second (default: 656).")
    double gibibits = 656;

    @Option(names = "--roofline", description = "Price computations by their ops and bytes, with the next two flags.")
    boolean roofline;

    @Option(names = "--estimate_tflops", paramLabel = "RATE", description = "In TFLOP/s (default: 125).")
    double teraflops = 125;

    @Option(names = "--estimate_mem_gibps", paramLabel = "RATE", description = "In GiB/s (default: 900).")
    double gibibytes = 900;

    @Option(names = "--seed", paramLabel = "N", description = "Seeds the choice of branches.")
    @Nullable
    Long seed;

    @Override
    protected void run() throws IOException {
        ProcessorRun run;
        if (!logs()) {
            run = simulate(chunk -> {});
        } else if (isDevice(log)) {
            // A pipe or a terminal must be written to, not replaced.
            try (OutputStream out = Files.newOutputStream(log, StandardOpenOption.APPEND)) {
                run = simulate(chunk -> ReceivedFiles.contentOf(chunk).writeTo(out));
            }
        } else {
            Downloads downloads = Downloads.beside(this, log);
            run = simulate(downloads::add);
            downloads.keep(name -> String.valueOf(log.getFileName()));
        }
        warn(run.getWarningsList());
        if (!roofline && (teraflops != 125 || gibibytes != 900)) {
            warn(List.of("--estimate_tflops and --estimate_mem_gibps have no effect without --roofline."));
        }
        // Scripts read this text, so it keeps upstream's spelling.
        print(run, out -> {
            out.println("Simulation parameters:");
            out.println("\tFlops: " + Printf.general(teraflops, 6) + " TFLOPs");
            out.println("\tMem BW: " + Printf.general(gibibytes, 6) + " GiB/s");
            out.println("\tNet BW: " + Printf.general(gibibits, 6) + " gbps");
            out.println("Starting simlator with simulation starting time 0.0s.");
            out.println("Exiting simlator. Simulation is finished at simulation time "
                    + Printf.general(run.getSeconds(), 6));
        });
    }

    private static boolean isDevice(Path path) {
        boolean standard = path.toString().matches("/dev/(stdout|stderr|fd/\\d+)");
        return Files.exists(path) && !Files.isDirectory(path) && (standard || !Files.isRegularFile(path));
    }

    private boolean logs() {
        return !log.equals(NOWHERE) && !log.toString().isEmpty();
    }

    private ProcessorRun simulate(IOConsumer<FileChunk> chunks) throws IOException {
        var request = SimulateProcessorRequest.newBuilder()
                .setWorkload(read(input).getName())
                .setNetworkGibibitsPerSecond(gibibits)
                .setRoofline(roofline)
                .setTeraflops(teraflops)
                .setMemoryGibibytesPerSecond(gibibytes)
                .setLog(logs())
                .setLogZeros(!skipZeros);
        if (seed != null) {
            request.setSeed(seed);
        }
        Iterator<SimulateProcessorResponse> responses =
                ProcessorServiceGrpc.newBlockingStub(channel("simulator")).simulateProcessor(request.build());
        ProcessorRun run = ProcessorRun.getDefaultInstance();
        while (responses.hasNext()) {
            SimulateProcessorResponse response = responses.next();
            chunks.accept(response.getChunk());
            run = response.getRun();
        }
        return run;
    }
}
