package dev.orrery.cli.pages;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.cli.Orrery;
import dev.orrery.model.quantity.Units;
import dev.orrery.testkit.Browser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;

/** Each command's page in a browser 1,024 pixels wide, against what the same run prints with {@code --json}. */
@Tag("outside")
class ReportsTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    @RegisterExtension
    static final Browser BROWSER = new Browser();

    @TempDir
    Path folder;

    private JsonNode open(String command, Object... more) {
        Path page = folder.resolve("page.html");
        List<Object> words = new ArrayList<>(List.of(command.split(" ")));
        words.addAll(List.of(more));
        words.addAll(List.of("--report", page));
        JsonNode json = Orrery.json(words.toArray());
        BROWSER.driver().manage().window().setSize(new Dimension(1024, 1400));
        BROWSER.open(page.toUri().toString());
        BROWSER.find("#answer");
        assertThat(BROWSER.driver().executeScript("return document.documentElement.scrollWidth <= innerWidth"))
                .isEqualTo(true);
        return json;
    }

    private static String figure(String name) {
        return BROWSER.text("[data-figure='" + name + "'] dd");
    }

    /** The cells under a title, in the first table of a card that has it. */
    private static List<String> column(String card, String title) {
        int place = BROWSER.texts(card + " th").indexOf(title);
        assertThat(place).as(title).isNotNegative();
        return BROWSER.texts(card + " td:nth-child(" + (place + 1) + ")");
    }

    private static List<String> each(JsonNode items, Function<JsonNode, String> text) {
        return items.valueStream().map(text).toList();
    }

    private static String seconds(JsonNode value) {
        return Units.seconds(value.asDouble()).replace("us", "µs");
    }

    private static String percent(JsonNode ratio) {
        return Units.percent(ratio.asDouble());
    }

    private static String count(JsonNode value) {
        return Units.count(Math.round(value.asDouble()));
    }

    @Test
    void aTrainingStep() {
        JsonNode json = open(
                "predict llama3-8b --machine dgx-h100 --nodes 1 --tokens 10B --price 2 --set model.layers=8 --set parallel.tensor=2 --set parallel.pipeline=4 --set parallel.schedule=1f1b --set training.global_batch=8");
        JsonNode training = json.get("training");
        assertThat(BROWSER.text(".verdict"))
                .contains(
                        seconds(json.get("seconds")),
                        "TP=2, PP=4 (1f1b), DP=1",
                        percent(training.get("model_flops_utilisation")));
        assertThat(figure("Tokens a second")).isEqualTo(count(training.get("tokens_per_second")));
        assertThat(figure("Peak memory"))
                .isEqualTo(Units.bytes(training.at("/plan/peak_memory_bytes").asDouble()));
        assertThat(figure("Days")).isEqualTo(Units.number(json.at("/run/days").asDouble()));
        assertThat(figure("Cost")).isEqualTo(Units.number(json.at("/run/cost").asDouble()));
        assertThat(BROWSER.text("#answer"))
                .contains(seconds(json.at("/range/low_seconds")) + " to " + seconds(json.at("/range/high_seconds")));
        assertThat(column("#memory", "Total"))
                .isEqualTo(each(
                        training.at("/plan/stages"),
                        stage -> String.format(
                                Locale.ROOT, "%.2f", stage.get("total_bytes").asDouble() / 0x1p30)));
        assertThat(BROWSER.texts("#causes li").get(0))
                .contains("Pipeline bubble", percent(training.get("pipeline_bubble")));
        assertThat(BROWSER.text("#causes")).contains(seconds(json.at("/breakdown/communication_seconds")));

        assertThat(BROWSER.text("#pipeline")).contains("8 micro-batches through 4 stages");
        BROWSER.find("#pipeline canvas").sendKeys(".", ".", Keys.ARROW_DOWN);
        assertThat(BROWSER.text("#pipeline .selected")).startsWith("Forward of micro-batch 2 on stage 1");
    }

    @Test
    void aLayoutThatDoesNotFitSaysSoFirstAndTheThemeFollowsTheSystem() {
        JsonNode json = open(
                "predict llama3-70b --machine dgx-h100 --nodes 1 --set parallel.tensor=8 --set training.global_batch=1");
        assertThat(BROWSER.text(".verdict"))
                .startsWith("llama3-70b does not fit in memory: a rank needs "
                        + Units.bytes(
                                json.at("/training/plan/peak_memory_bytes").asDouble()));
        List<String> backgrounds = new ArrayList<>();
        for (String theme : List.of("dark", "light")) {
            BROWSER.driver()
                    .executeCdpCommand(
                            "Emulation.setEmulatedMedia",
                            Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", theme))));
            backgrounds.add(BROWSER.find("#answer").getCssValue("background-color"));
        }
        assertThat(backgrounds).doesNotHaveDuplicates().endsWith("rgba(255, 255, 255, 1)");
    }

    @Test
    void severalMachines() {
        JsonNode json =
                open("predict --machine dgx-a100 --machine dgx-h100", Orrery.project("examples/transformer.hlo"));
        assertThat(BROWSER.text(".verdict"))
                .contains(
                        "fastest on dgx-h100",
                        Units.number(json.at("/speed_ups/1").asDouble()));
        assertThat(List.of(figure("dgx-a100"), figure("dgx-h100")))
                .isEqualTo(each(json.get("predictions"), one -> seconds(one.get("seconds"))));
    }

    @Test
    void oneLoadLiesOnACurve() {
        JsonNode json = open(
                "infer llama3-8b --machine dgx-h100 --set load.concurrency=8 --set load.output=32 --set serving.max_requests=16");
        JsonNode result = json.at("/results/0");
        assertThat(BROWSER.text(".verdict"))
                .contains(count(result.get("output_tokens_per_second")) + " tokens/s at 8 clients");
        assertThat(figure("TTFT")).isEqualTo(seconds(result.get("ttft_mean_seconds")));
        assertThat(column("#loads", "Load"))
                .containsExactly("1 client", "2 clients", "4 clients", "8 clients", "16 clients", "32 clients");
        assertThat(column("#loads", "TPOT"))
                .isEqualTo(each(json.get("curve"), point -> seconds(point.get("tpot_mean_seconds"))));
        assertThat(BROWSER.all("#tpot-curve canvas, #ttft-curve canvas, #timeline canvas"))
                .hasSize(3);
    }

    @Test
    void severalLoadsAreTheCurve() {
        JsonNode json =
                open("infer llama3-8b --machine dgx-h100 --price 2 --set load.concurrency=[1,8] --set load.output=32");
        assertThat(column("#loads", "Cost of 1M tokens"))
                .isEqualTo(each(
                        json.get("results"),
                        result -> Units.number(
                                result.get("cost_per_million_tokens").asDouble())));
        assertThat(BROWSER.all("#tpot-curve canvas")).hasSize(1);
    }

    @Test
    void theCheapestDeployment() {
        JsonNode json = open(
                "infer llama3-8b --machine dgx-h100 --best --set model.layers=4 --set limits.tpot=20ms --set load.rate=5 --set load.input=64 --set load.output=8 --set load.requests=50 --set serving.max_requests=8");
        assertThat(figure("TPOT")).isEqualTo(seconds(json.at("/cheapest/0/result/tpot_mean_seconds")));
        assertThat(column("#front", "TTFT"))
                .isEqualTo(each(json.get("pareto_front"), option -> seconds(option.at("/result/ttft_mean_seconds"))));
    }

    @Test
    void aCollective() {
        JsonNode json = open("collective all-reduce --bytes 1MiB..8MiB --machine dgx-h100 --nodes 2");
        assertThat(BROWSER.text(".verdict"))
                .contains("all-reduce of 16 ranks", seconds(json.at("/results/3/seconds")) + " for 8 MiB");
        assertThat(column("#sizes", "Bus bandwidth"))
                .isEqualTo(each(
                        json.get("results"),
                        result -> Units.bytesPerSecond(
                                result.get("bus_bytes_per_second").asDouble())));
    }

    @Test
    void theSizeThatMeetsADeadline() {
        JsonNode json = open(
                "study run --best-layout llama3-8b --machine dgx-h100 --nodes 1,2,16 --global-batch 128 --tokens 100B --price 2 --deadline 10d --set parallel.pipeline=1 --set parallel.context=1 --set training.recompute=none --set training.micro_batch=1 --set parallel.sharding=optimizer");
        assertThat(json.at("/sizing/smallest_node_count").asInt()).isEqualTo(2);
        assertThat(BROWSER.text(".verdict"))
                .contains(
                        "finishes in 10 days has 2 nodes",
                        "100B tokens take "
                                + Units.number(json.at("/best/metrics/days").asDouble()) + " days",
                        "at 2");
        assertThat(column("#sizes", "Days"))
                .isEqualTo(each(
                        json.at("/sizing/sizes"),
                        size -> Units.number(size.at("/best/metrics/days").asDouble())));
        assertThat(BROWSER.texts("#ranking [aria-current] td").get(0)).isEqualTo("1");
        assertThat(column("#ranking", "Step time").get(0)).isEqualTo(seconds(json.at("/best/seconds")));

        BROWSER.find("#sizes th:first-child button").sendKeys(Keys.ENTER, Keys.ENTER);
        assertThat(column("#sizes", "Nodes")).containsExactly("16", "2", "1");
    }

    @Test
    void aStudysNumbersSortAsNumbersAndItsTitleStaysText() throws IOException {
        Path file = Files.writeString(folder.resolve("study.yaml"), """
                title: "%s"
                workload: llama3-8b
                machine: dgx-h100
                set: {training.global_batch: 128, parallel.tensor: 8}
                parameters: {nodes: [2, 4, 16]}
                strategy: grid
                """.formatted(MARKUP));
        JsonNode json = open("study run", file);
        assertThat(BROWSER.text("h1")).isEqualTo(MARKUP);
        assertThat(BROWSER.text(".verdict")).contains("nodes=16", seconds(json.at("/best/seconds")));
        BROWSER.find("#ranking th:nth-child(2) button").click();
        assertThat(column("#ranking", "nodes")).containsExactly("2", "4", "16");
    }

    @Test
    void aCampaignsBitsSayHowSureTheyAre() {
        JsonNode json = open("gpu campaign --sample 60 --policy greedy");
        assertThat(figure("Critical")).isEqualTo(percent(json.at("/policies/0/outcomes/critical/value")));
        assertThat(BROWSER.text(".verdict")).startsWith(figure("Critical"));
        List<String> cells = BROWSER.texts("[data-site='DPU input B'] li");
        assertThat(cells).hasSize(16);
        for (JsonNode row : json.get("vulnerabilities")) {
            if (row.has("bit") && row.get("site").asText().equals("DPU input B")) {
                int bit = row.get("bit").asInt();
                int faults = row.get("fault_count").asInt();
                assertThat(cells.get(15 - bit))
                        .contains(
                                bit == 15 ? "sign" : bit >= 10 ? "exp." : "mant.",
                                Units.count(faults, "fault"),
                                "–"
                                        + Math.round(100
                                                * row.at("/outcomes/critical/high")
                                                        .asDouble()) + "%",
                                faults == 1 ? "?" : "");
            }
        }
        assertThat(cells).anyMatch(cell -> cell.contains("?")).anyMatch(cell -> cell.contains("drawn"));
    }

    /** A TAU profile whose ranks spend so many seconds in each of three timers, beside twelve more that scale. */
    private Path profile(String name, double[]... ranks) throws IOException {
        Path run = Files.createDirectory(folder.resolve(name));
        for (int rank = 0; rank < ranks.length; rank++) {
            StringBuilder text = new StringBuilder(
                    "15 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n");
            List<String> names = List.of("solve", MARKUP, "MPI_Waitall()");
            for (int timer = 0; timer < 15; timer++) {
                long micros = Math.round(1e6 * (timer < 3 ? ranks[rank][timer] : 16.0 / ranks.length));
                text.append("\"%s\" 1 0 %d %d 0 GROUP=\"TAU_USER\"\n"
                        .formatted(timer < 3 ? names.get(timer) : "part " + timer, micros, micros));
            }
            Files.writeString(run.resolve("profile." + rank + ".0.0"), text + "0 aggregates\n");
        }
        return run;
    }

    @Test
    void aComparisonNamesWhatStopsScaling() throws IOException {
        double[] two = {10, 10, 0};
        double[] four = {5, 5, 3};
        JsonNode json = open("trace compare", profile("run-2", two, two), profile("run-4", four, four, four, four));
        assertThat(BROWSER.text(".verdict"))
                .contains(percent(json.at("/runs/1/efficiency_ratio")), "MPI_Waitall(), which loses 3 s");
        assertThat(BROWSER.text("#compared-timers .keys")).contains("All others");
        assertThat(column("#timers-by-run", "run-4"))
                .isEqualTo(each(json.get("timers"), timer -> seconds(timer.at("/exclusive_seconds/1"))));
    }

    @Test
    void clustersListTheirMembersAndAPartSaysSo() throws IOException {
        double[] solver = {9, 0, 1};
        double[] other = {0, 8, 2};
        JsonNode json = open("trace cluster --pes 0-4", profile("run", solver, other, solver, other, solver, other));
        assertThat(json.at("/clusters/0/members").asText()).isEqualTo("0,2,4");
        assertThat(BROWSER.text("#part")).contains("ranks 0-4 of 6");
        assertThat(BROWSER.text("#answer"))
                .startsWith("The 5 ranks fall into 2 clusters, of 3 and 2. They differ most in solve: 9 s")
                .contains("0,2,4", "1,3", "Cluster 1 alone runs solve, and never runs " + MARKUP);
    }
}
