package dev.orrery.cli.predict;

import com.google.longrunning.Operation;
import dev.orrery.cli.machine.MachineArgument;
import dev.orrery.cli.shell.ClientCommand;
import dev.orrery.cli.shell.CsvFlag;
import dev.orrery.cli.shell.Table;
import dev.orrery.cli.shell.Uses;
import dev.orrery.cli.trace.ReportFile;
import dev.orrery.kit.call.Calls;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Range;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.simulator.v1.CollectiveTime;
import dev.orrery.proto.simulator.v1.SimulatorServiceGrpc;
import dev.orrery.proto.simulator.v1.StartCollectiveTimingRequest;
import dev.orrery.proto.simulator.v1.TimeCollectiveRequest;
import dev.orrery.proto.simulator.v1.TimeCollectiveResponse;
import dev.orrery.proto.tracing.v1.Answer;
import dev.orrery.proto.tracing.v1.RenderReportRequest;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code orrery collective}. */
@Command(
        name = "collective",
        description = "Time one collective at several sizes, as nccl-tests does.",
        footer = "%nExample:%n  orrery collective all-reduce --bytes 1KiB..1GiB --machine dgx-h100 --nodes 4")
@Uses({"--detach", "--backend"})
public final class CollectiveCommand extends ClientCommand {

    @Parameters(
            paramLabel = "KIND",
            description = "all-reduce, all-gather, reduce-scatter, all-to-all, broadcast, reduce, gather, scatter,"
                    + " barrier or sendrecv.")
    private String kind = "";

    @Option(
            names = "--bytes",
            paramLabel = "SIZE",
            split = ",",
            order = 0,
            description = "The whole buffer, such as 64MiB, or a range that doubles, such as 1KiB..1GiB.")
    private List<String> sizes = new ArrayList<>();

    @Option(names = "--machine", paramLabel = "MACHINE", required = true, order = 1, description = MachineArgument.HELP)
    private String machine = "";

    @Option(
            names = "--ranks-per-node",
            paramLabel = "R",
            order = 2,
            description = "Use only so many devices of each node.")
    private @Nullable Integer ranksPerNode;

    @Option(
            names = "--report",
            paramLabel = "FILE.html",
            order = 40,
            description = "Write the result as one page that works offline.")
    private @Nullable Path report;

    @Mixin
    private ModelOptions models = new ModelOptions();

    @Mixin
    private CsvFlag csv = new CsvFlag();

    @Override
    protected void run() throws IOException {
        if (ranksPerNode != null && ranksPerNode < 1) {
            throw Problem.badInput("BAD_VALUE", "--ranks-per-node is " + ranksPerNode + ". Give 1 or more.");
        }
        TimeCollectiveRequest.Builder request = TimeCollectiveRequest.newBuilder()
                .setKind(kind)
                .setMachine(MachineArgument.choice(machine, models.nodes, models.settings))
                .setRanksPerNode(ranksPerNode == null ? 0 : ranksPerNode)
                .setOptions(models.toMessage());
        sizes.forEach(text -> expand(text).forEach(request::addSizesBytes));
        if (detaches() && report != null) {
            warn(List.of("--detach writes no file."));
        }
        csv.open(this);
        ReportFile page = report == null ? null : new ReportFile(this, report);
        Calls.Answer<Operation> operation = () -> SimulatorServiceGrpc.newBlockingStub(channel("simulator"))
                .startCollectiveTiming(StartCollectiveTimingRequest.newBuilder()
                        .setTiming(request)
                        .build());
        TimeCollectiveResponse timed = await(operation, TimeCollectiveResponse.class);
        warn(timed.getWarningsList());
        if (page != null) {
            page.write(RenderReportRequest.newBuilder()
                    .setAnswer(Answer.newBuilder().setSubject(kind).setCollective(timed))
                    .build());
        }
        csv.write(timed.getResultsList());
        print(timed, out -> describe(timed, out));
    }

    private void describe(TimeCollectiveResponse timed, PrintWriter out) {
        out.println(Table.printable(kind + " of " + Units.count(timed.getRankCount(), "rank") + " on "
                + Units.count(timed.getMachine().getNodeCount(), "node") + " of "
                + timed.getMachine().getName()));
        Table table = new Table(">size (B)", ">time (us)", ">algbw (GB/s)", ">busbw (GB/s)", "algorithm");
        for (CollectiveTime result : timed.getResultsList()) {
            table.row(
                    result.getSizeBytes(),
                    String.format(Locale.ROOT, "%.2f", result.getSeconds() * 1e6),
                    String.format(Locale.ROOT, "%.2f", result.getAlgorithmBytesPerSecond() / 1e9),
                    String.format(Locale.ROOT, "%.2f", result.getBusBytesPerSecond() / 1e9),
                    result.getAlgorithm()
                            + result.getBackendMetricsMap().entrySet().stream()
                                    .map(figure -> ", " + figure.getKey() + " " + Units.number(figure.getValue()))
                                    .collect(Collectors.joining()));
        }
        table.print(out);
    }

    private static LongStream expand(String text) {
        try {
            return Range.ofBytes(text).sizes();
        } catch (Problem problem) {
            throw problem.at("--bytes");
        }
    }
}
