package dev.orrery.cli.gpu;

import dev.orrery.cli.graph.WorkloadArgument;
import dev.orrery.cli.shell.Downloads;
import dev.orrery.cli.shell.LocalFiles;
import dev.orrery.cli.shell.Table;
import dev.orrery.cli.shell.Uses;
import dev.orrery.kit.transfer.ChunkReader;
import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Problem;
import dev.orrery.pages.CampaignText;
import dev.orrery.proto.gpu.v1.CampaignOptions;
import dev.orrery.proto.gpu.v1.CampaignResult;
import dev.orrery.proto.gpu.v1.RunCampaignRequest;
import dev.orrery.proto.graph.v1.DownloadWorkloadRequest;
import dev.orrery.proto.graph.v1.DownloadWorkloadResponse;
import dev.orrery.proto.graph.v1.GraphServiceGrpc;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "campaign",
        description = {
            "Inject many faults under many schedules, and compare the policies.",
            "An argument without = is a workload, such as an HLO file or a model, whose GEMMs take the faults."
        },
        footer =
                "%nExample:%n  orrery gpu campaign --gpu jetson_agx_32 --margin 1%% --seeds 30 --report campaign.html"
                        + "%n  orrery gpu campaign examples/transformer.hlo --gpu h100 --format bf16 --rows 256"
                        + "%n  orrery gpu campaign --network examples/classifier/network.yaml --gpu a2 --format int8 --runs runs.csv")
@Uses({"--data", "--detach", "--temporal", "--temporal-ca"})
class CampaignCommand extends SetupCommand {
    @Option(
            names = "--faults",
            order = 1,
            paramLabel = "FILE",
            description = "Fault records, one a line. Default: every single-bit fault.")
    @Nullable
    Path faults;

    @Option(
            names = "--skip-bad-records",
            order = 2,
            description = "Warn of a malformed record and go on. Ids are kept.")
    boolean skipBadRecords;

    @Option(
            names = "--sites",
            order = 3,
            split = ",",
            paramLabel = "N",
            description =
                    "Of generated faults: 0 DPU inputs, 1 outputs, 2 internals, 3 buffer writes, 4 buffer reads. Default: 0,1,2.")
    List<Integer> sites = new ArrayList<>();

    @Option(
            names = "--kinds",
            order = 4,
            split = ",",
            paramLabel = "KIND",
            description = "Of generated faults. Default: bf,sa0,sa1.")
    List<String> kinds = new ArrayList<>();

    @Option(names = "--banks", order = 5, description = "Generate buffer faults by bank and cell.")
    boolean banks;

    @Option(names = "--sample", order = 6, paramLabel = "N", description = "Draw so many faults.")
    int sample;

    @Option(
            names = "--margin",
            order = 7,
            paramLabel = "PERCENT",
            description = "Draw enough faults to know rates this closely, such as 1%%.")
    String margin = "";

    @Option(names = "--confidence", order = 8, paramLabel = "PERCENT", description = "Default: 95%%.")
    String confidence = "";

    @Option(names = "--transient", order = 9, description = "Make each fault act in one step only, drawn at random.")
    boolean transientFaults;

    @Option(names = "--together", order = 10, paramLabel = "N", description = "Draw so many faults for each run.")
    int together;

    @Option(
            names = "--seeds",
            order = 11,
            paramLabel = "N",
            description = "Schedules to draw for each policy. Default: 1.")
    int seeds;

    @Option(
            names = "--out",
            order = 12,
            paramLabel = "FOLDER",
            description = "Write PyOpenGPU's result files, the runs and the report.")
    @Nullable
    Path out;

    @Option(names = "--report", order = 13, paramLabel = "FILE.html", description = "Write the report page here.")
    @Nullable
    Path report;

    @Option(
            names = "--request-id",
            order = 14,
            paramLabel = "ID",
            description = "Keep a journal, so that the same command goes on after a crash.")
    String requestId = "";

    @Option(names = "--runs", order = 13, paramLabel = "FILE.csv", description = "Write a row for each run here.")
    @Nullable
    Path runs;

    @Option(
            names = "--tolerance",
            order = 8,
            paramLabel = "PERCENT",
            description = "How far a result may move, against a typical value, in a tolerable run. Default: 1%%.")
    String tolerance = "";

    @Option(
            names = "--network",
            order = 20,
            paramLabel = "FILE",
            description = "A network with its weights and inputs, whose layers take the faults.")
    @Nullable
    Path network;

    @Option(
            names = "--layers",
            order = 21,
            split = ",",
            paramLabel = "NAME",
            description = "Of a network or a workload. Default: all, with 100 faults each.")
    List<String> layers = new ArrayList<>();

    @Option(names = "--rows", order = 22, paramLabel = "N", description = "Cut a workload's GEMMs to so many rows.")
    int rows;

    @Option(
            names = "--workload-set",
            order = 23,
            paramLabel = "KEY=VALUE",
            description = "A key of the workload, such as training.sequence=512.")
    List<String> workloadSettings = new ArrayList<>();

    @Override
    boolean isOwnArgument(String argument) {
        return !argument.contains("=");
    }

    @Override
    protected boolean storesData() {
        return !requestId.isEmpty();
    }

    @Override
    protected void run() throws IOException {
        Folder folder = out == null ? null : folder(out);
        Downloads page = report == null ? null : Downloads.beside(this, report);
        Downloads table = runs == null ? null : Downloads.beside(this, runs);
        CampaignOptions options = CampaignOptions.newBuilder()
                .setWorkloadFile(uploadWorkload())
                .setNetworkFile(uploadNetwork())
                .addAllLayers(layers)
                .setRowLimit(rows)
                .setTolerance(tolerance)
                .setWriteRuns(out != null || runs != null)
                .setFaultsFile(upload(faults == null ? configuredFaultFile() : faults))
                .setSkipBadRecords(skipBadRecords)
                .addAllSites(sites)
                .addAllKinds(kinds)
                .setBanks(banks)
                .setSampleCount(sample)
                .setMargin(margin)
                .setConfidence(confidence)
                .setTransientFaults(transientFaults)
                .setTogetherCount(together)
                .setSeedCount(seeds)
                .setWriteFiles(out != null)
                .setWriteReport(out != null || report != null)
                .build();
        RunCampaignRequest request = RunCampaignRequest.newBuilder()
                .setRequestId(requestId)
                .setSetup(setup())
                .setOptions(options)
                .build();
        CampaignResult result = call(stub -> stub::runCampaign, request, CampaignResult.class);
        fetch(
                result.getOutput(),
                file -> page != null && file.equals("report.html")
                        ? page
                        : table != null && file.equals("runs.csv")
                                ? table
                                : Objects.requireNonNull(folder).downloads());
        if (folder != null) {
            folder.keep();
        }
        if (page != null && report != null) {
            String name = String.valueOf(report.getFileName());
            page.keep(file -> name);
        }
        if (table != null && runs != null) {
            String name = String.valueOf(runs.getFileName());
            table.keep(file -> name);
        }
        warn(result.getWarningsList());
        print(result.toBuilder().clearOutput().build(), text -> show(result, text));
    }

    /** The workload that an argument names, as graph-service has imported it. */
    private String uploadWorkload() throws IOException {
        List<String> named = overrides.stream().filter(this::isOwnArgument).toList();
        if (named.size() > 1 || (named.isEmpty() && !workloadSettings.isEmpty())) {
            throw Problem.badInput("BAD_OPTIONS", "Give one workload. Other arguments are KEY=VALUE.");
        }
        if (named.isEmpty()) {
            return "";
        }
        String name = WorkloadArgument.of(this, named.get(0))
                .resolve(this, workloadSettings)
                .getName();
        Path file = Files.createTempFile("orrery-campaign", ".orrery");
        file.toFile().deleteOnExit();
        try (InputStream in = ChunkReader.open(
                GraphServiceGrpc.newBlockingStub(channel("graph"))
                        .downloadWorkload(DownloadWorkloadRequest.newBuilder()
                                .setName(name)
                                .build()),
                DownloadWorkloadResponse::getChunk)) {
            Files.copy(in, file, StandardCopyOption.REPLACE_EXISTING);
        }
        return upload(file, named.get(0));
    }

    /** With the files that it names. */
    private String uploadNetwork() throws IOException {
        if (network != null) {
            Config config = Config.read(ReceivedFiles.single(LocalFiles.small(network)));
            Stream<Config> tensors = Stream.concat(
                            Stream.of(config), config.find("layers").stream().flatMap(list -> list.items().stream()))
                    .flatMap(part -> Stream.of("inputs", "labels", "linear", "conv", "bias")
                            .flatMap(key -> part.find(key).stream()))
                    .filter(value -> value.text().matches("(?i).*\\.npy"));
            for (Config path :
                    Stream.concat(config.find("weights").stream(), tensors).toList()) {
                upload(network.resolveSibling(path.text()), path.text());
            }
        }
        return upload(network);
    }

    private void show(CampaignResult result, PrintWriter text) {
        CampaignText campaign = new CampaignText(result);
        campaign.caption().forEach(line -> text.println(Table.printable(line)));
        for (CampaignText.Table part : campaign.tables()) {
            Table table = new Table(part.headings().toArray(String[]::new));
            part.rows().forEach(row -> table.row(row.toArray()));
            text.println();
            table.print(text);
        }
        Stream.of(out, report, runs).filter(Objects::nonNull).forEach(path -> text.println("Wrote " + path + "."));
    }
}
