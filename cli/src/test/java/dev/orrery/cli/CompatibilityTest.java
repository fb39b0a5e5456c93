package dev.orrery.cli;

import static dev.orrery.cli.Orrery.json;
import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.refusal;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import dev.orrery.cli.shell.Services;
import dev.orrery.kit.hosting.Host;
import dev.orrery.kit.hosting.NetworkServer;
import dev.orrery.kit.hosting.Peers;
import dev.orrery.kit.storage.Storage;
import dev.orrery.kit.transfer.ChunkReader;
import dev.orrery.proto.gpu.v1.DownloadOutputRequest;
import dev.orrery.proto.gpu.v1.DownloadOutputResponse;
import dev.orrery.proto.gpu.v1.GpuServiceGrpc;
import dev.orrery.testkit.Programs;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** What a release's manual shows, and what its users stored, works in every later one. */
class CompatibilityTest {
    private static final Path RECORDS = project("cli/src/test/resources/released");

    @TempDir
    Path folder;

    @Test
    void theCommandsAndFlagsOfTheManualRemain() throws IOException {
        Map<String, CommandSpec> offered =
                commands(Main.commandLine("")).collect(Collectors.toMap(CommandSpec::qualifiedName, spec -> spec));
        for (String line : Files.readAllLines(RECORDS.resolve("commands.txt"))) {
            String[] parts = line.split(":", 2);
            assertThat(offered)
                    .hasEntrySatisfying(
                            parts[0],
                            spec -> assertThat(spec.optionsMap().keySet())
                                    .as(parts[0])
                                    .containsAll(
                                            Splitter.on(' ').omitEmptyStrings().splitToList(parts[1])));
        }
    }

    @Test
    void aCommandListsOnlyTheFlagsThatDoSomethingForIt() {
        assertThat(run("machine", "list", "--help").out())
                .contains("--server")
                .doesNotContain("--data", "--detach", "--backend", "--evaluator", "--temporal");
        assertThat(run("predict", "--help").out())
                .contains("--data", "--detach", "--backend")
                .doesNotContain("--evaluator", "--temporal");
        assertThat(run("study", "run", "--help").out()).contains("--evaluator", "--temporal");
        assertThat(json("machine", "list", "--data", folder).get("machines")).isNotEmpty();
    }

    @Test
    void everyCommandShowsAnExample() {
        assertThat(commands(Main.commandLine(""))
                        .filter(spec -> spec.subcommands().isEmpty())
                        .filter(spec -> !spec.commandLine().getUsageMessage().contains("Example"))
                        .map(CommandSpec::qualifiedName))
                .isEmpty();
        assertThat(refusal("perdict")).contains("predict");
    }

    @Test
    void aDataFolderOfFormatOneOpensWhole() throws IOException, InterruptedException {
        Programs.run("cp", "-r", RECORDS.resolve("data-1"), folder);
        Path data = folder.resolve("data-1");
        JsonNode stats = json("graph", "stats", "ring", "--data", data);
        assertThat(List.of(
                        stats.get("rank_count").asInt(),
                        stats.get("collective_count").asInt()))
                .containsExactly(4, 1);
        assertThat(json("predict", "ring", "--machine", "dgx-h100", "--data", data)
                        .get("message_count")
                        .asInt())
                .isEqualTo(2 * 3 * 4);
        assertThat(json("trace", "profile", "ring", "--data", data).get("pes")).hasSize(4);
        assertThat(run("backup", folder.resolve("copy"), "--data", data).out())
                .as("every blob matches its checksum")
                .contains("graph: 1 resource");
    }

    /** The studies' workload computes for 3 ms. One study and one campaign were killed part way. */
    @Test
    void jobsOfFormatOneOpenAndGoOn() throws IOException, InterruptedException {
        Programs.run("cp", "-r", RECORDS.resolve("data-1-jobs"), folder);
        Path data = folder.resolve("data-1-jobs");
        try (NetworkServer server = new NetworkServer(
                        new Host(Services.all(), Storage.inFolder(data), new Peers(List.of())),
                        NetworkServer.Door.local());
                Host client = new Host(List.of(), null, new Peers(List.of(":" + server.port())))) {
            String output = json(
                            "operation",
                            "wait",
                            "gpu/operations/19a817f5-30c3-42cf-9ee6-5a5dc0b9ece5",
                            "--server",
                            ":" + server.port())
                    .get("output")
                    .asText();
            var chunks = GpuServiceGrpc.newBlockingStub(client.channel("gpu"))
                    .downloadOutput(
                            DownloadOutputRequest.newBuilder().setName(output).build());
            assertThat(ChunkReader.open(chunks, DownloadOutputResponse::getChunk))
                    .asString(StandardCharsets.UTF_8)
                    .hasLineCount(2);
        }

        assertThat(json("study", "show", "grid", "--data", data).get("ranking").findValues("metrics"))
                .extracting(metrics -> metrics.get("seconds").asDouble())
                .containsExactly(0.003 / 2, 0.003, 0.003 / 0.5);
        JsonNode stopped = json("study", "show", "genetic", "--data", data);
        assertThat(stopped.get("evaluation_count").asInt()).isEqualTo(5);
        JsonNode resumed = json("study", "resume", "genetic", "--data", data);
        assertThat(resumed.get("evaluation_count").asInt()).isEqualTo(200);
        assertThat(resumed.at("/best/seconds").asDouble())
                .isBetween(0.003 / 3, stopped.at("/best/seconds").asDouble());

        List<String> campaign = List.of("gpu", "campaign", "--shape", "32x32x16", "--margin", "5%");
        assertThat(run("backup", folder.resolve("before"), "--data", data).out())
                .contains("gpu: 2 resources");
        assertThat(json(Programs.words(campaign, "--request-id", "half", "--data", data)
                                .toArray())
                        .get("policies"))
                .isNotEmpty()
                .isEqualTo(json(campaign.toArray()).get("policies"));
        assertThat(run("backup", folder.resolve("after"), "--data", data).out())
                .as("the journal was found, and used up")
                .contains("gpu: 1 resource");
    }

    private static Stream<CommandSpec> commands(CommandLine command) {
        return Stream.concat(
                Stream.of(command.getCommandSpec()),
                command.getSubcommands().values().stream().distinct().flatMap(CompatibilityTest::commands));
    }
}
