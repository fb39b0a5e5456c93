package dev.orrery.cli.gpu;

import dev.orrery.cli.shell.Downloads;
import dev.orrery.cli.shell.Table;
import dev.orrery.cli.shell.Uses;
import dev.orrery.pages.CampaignTable;
import dev.orrery.proto.gpu.v1.CampaignOptions;
import dev.orrery.proto.gpu.v1.CampaignResult;
import dev.orrery.proto.gpu.v1.RunCampaignRequest;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "campaign",
        description = "Inject many faults under many schedules, and compare the policies.",
        footer = "%nExample:%n  orrery gpu campaign --gpu jetson_agx_32 --margin 1%% --seeds 30 --report campaign.html")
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
            description = "Write PyOpenGPU's result files, and the report.")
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

    @Override
    protected boolean storesData() {
        return !requestId.isEmpty();
    }

    @Override
    protected void run() throws IOException {
        Folder folder = out == null ? null : folder(out);
        Downloads page = report == null ? null : Downloads.beside(this, report);
        CampaignOptions options = CampaignOptions.newBuilder()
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
                        : Objects.requireNonNull(folder).downloads());
        if (folder != null) {
            folder.keep();
        }
        if (page != null && report != null) {
            String name = String.valueOf(report.getFileName());
            page.keep(file -> name);
        }
        warn(result.getWarningsList());
        print(result.toBuilder().clearOutput().build(), text -> show(result, text));
    }

    private void show(CampaignResult result, PrintWriter text) {
        text.println(CampaignTable.caption(result));
        for (CampaignTable part : List.of(
                CampaignTable.policies(result), CampaignTable.comparisons(result), CampaignTable.sites(result))) {
            if (!part.rows().isEmpty()) {
                Table table = new Table(IntStream.range(0, part.headings().size())
                        .mapToObj(i -> (i < part.textColumns() ? "" : ">")
                                + part.headings().get(i))
                        .toArray(String[]::new));
                part.rows().forEach(row -> table.row(row.toArray()));
                text.println();
                table.print(text);
            }
        }
        Stream.of(out, report).filter(Objects::nonNull).forEach(path -> text.println("Wrote " + path + "."));
    }
}
