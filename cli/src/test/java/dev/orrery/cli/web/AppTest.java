package dev.orrery.cli.web;

import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.web.Screen.assertNear;
import static dev.orrery.cli.web.Screen.assertShows;
import static dev.orrery.cli.web.Screen.choose;
import static dev.orrery.cli.web.Screen.click;
import static dev.orrery.cli.web.Screen.delete;
import static dev.orrery.cli.web.Screen.fieldValue;
import static dev.orrery.cli.web.Screen.figure;
import static dev.orrery.cli.web.Screen.numberIn;
import static dev.orrery.cli.web.Screen.press;
import static dev.orrery.cli.web.Screen.reload;
import static dev.orrery.cli.web.Screen.script;
import static dev.orrery.cli.web.Screen.type;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.cli.Orrery;
import dev.orrery.cli.shell.Services;
import dev.orrery.kit.access.Tokens;
import dev.orrery.kit.hosting.Address;
import dev.orrery.kit.hosting.NetworkServer;
import dev.orrery.kit.hosting.Peers;
import dev.orrery.testkit.Browser;
import dev.orrery.testkit.Programs;
import io.grpc.InsecureServerCredentials;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogType;

/** Drives each screen in Chromium against real services, and holds its figures to the command line's {@code --json}. */
@Tag("outside")
class AppTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";
    private static final String SMALL = "training?model=llama3-8b&nodes=2&model.layers=4&training.global_batch=16";
    private static final List<String> SMALL_FLAGS =
            List.of("--machine=dgx-h100", "--nodes=2", "--set=model.layers=4", "--set=training.global_batch=16");

    @RegisterExtension
    static final Browser BROWSER = Screen.BROWSER;

    @TempDir
    static Path folder;

    private static Door door;

    @BeforeAll
    static void start() {
        door = Door.toAllServices(folder.resolve("data"));
    }

    @AfterAll
    static void stop() {
        door.close();
    }

    /** The console lists each refusal, and on a slow machine a half-typed value gets one. Anything else there is a fault. */
    @AfterEach
    void onlyRefusalsWereLogged() {
        assertThat(BROWSER.driver().manage().logs().get(LogType.BROWSER).getAll())
                .allMatch(entry -> entry.getMessage().matches(".*responded with a status of (400|401|409) .*"));
    }

    @Test
    void trainingFollowsItsSettingsAndItsAddress() {
        open(SMALL);
        type("parallel.tensor", "2");
        type("tokens", "10B");
        type("price", "2.50");
        type("add", "overrides.links.scale_out.device3={speed: 5%}" + Keys.ENTER);
        JsonNode expected = json(
                "predict",
                "llama3-8b",
                SMALL_FLAGS,
                "--set=parallel.tensor=2",
                "--tokens=10B",
                "--price=2.50",
                "--set=overrides.links.scale_out.device3={speed: 5%}");
        for (int load = 0; load < 2; load++) {
            assertShows("Step time", expected.get("seconds"));
            assertShows("MFU", expected.at("/training/model_flops_utilisation"));
            assertShows("Peak memory", expected.at("/training/plan/peak_memory_bytes"));
            assertShows("Days", expected.at("/run/days"));
            reload("overrides.links");
        }
        assertThat(fieldValue("overrides.links.scale_out.device3")).isEqualTo("{speed: 5%}");

        click("#tab-machine");
        assertThat(BROWSER.text("[data-state=current] .verdict"))
                .contains(expected.at("/links/0/name").asText(), "device3");
        assertThat(BROWSER.text("#level-scale_out .legend")).contains("device3");
        assertThat(BROWSER.all("#level-scale_up path")).hasSize(8);

        click("#tab-launch");
        assertThat(run(BROWSER.text("[data-state=current] #command")).get("duration_picos"))
                .isEqualTo(expected.get("duration_picos"));
        assertThat(BROWSER.text("#flags")).contains("--tensor-model-parallel-size 2", "--num-layers 4");
        open("training?model=llama3-8b&nodes=1&parallel.tensor=2&training.global_batch=8&tab=launch");
        click("[data-state=current] input[value=torchtitan]");
        BROWSER.await("TOML", () -> BROWSER.texts("#flags").toString().contains("tensor_parallel_degree = 2"));
        assertThat(BROWSER.text("#command")).contains("software=torchtitan");
    }

    @Test
    void anErrorStandsBesideItsFieldAndALayoutThatDoesNotFitSaysWhy() {
        open(SMALL);
        type("parallel.tensor", "3");
        assertThat(BROWSER.text("[id='error-parallel.tensor']")).contains("must divide");
        assertThat(BROWSER.all("#answer")).isEmpty();
        type("parallel.tensor", "1");
        type("tokens", MARKUP);
        BROWSER.await(
                "the error", () -> BROWSER.texts("#error-tokens").toString().contains(MARKUP));
        assertThat(BROWSER.all("main img")).isEmpty();
        assertThat(List.of(fieldValue("tokens"), fieldValue("parallel.tensor"))).containsExactly(MARKUP, "1");

        open("training?model=llama3-70b&nodes=1&parallel.tensor=1&parallel.sharding=none&training.global_batch=8");
        assertThat(BROWSER.text("[data-state=current] .verdict")).contains("does not fit in memory");
        assertThat(BROWSER.text(".warnings")).contains("has 80 GiB", "Use more nodes");
    }

    @Test
    void aLateAnswerNeverPassesForTheCurrentOne() {
        open(SMALL);
        BROWSER.find("[data-state=current]");
        // Holds each simulation's answer until it is let go, even if the app has given up on it.
        script("""
                const real = fetch;
                window.held = [];
                window.fetch = (url, options) => !url.endsWith("/Simulate") ? real(url, options)
                    : real(url, {...options, signal: undefined})
                        .then((answer) => new Promise((resolve) => held.push(() => resolve(answer))));""");
        for (int tensor : List.of(2, 4)) {
            type("parallel.tensor", String.valueOf(tensor));
            BROWSER.await("an answer", () -> script("return held.length").equals(tensor / 2L));
            assertThat(BROWSER.text("[data-state=waiting] .waiting")).contains("out of date");
            assertThat(BROWSER.find("#pin").isEnabled()).isFalse();
        }
        script("held[1]()");
        assertThat(BROWSER.text("[data-state=current] .verdict")).contains("TP=4");
        BROWSER.driver().executeAsyncScript("held[0](); setTimeout(arguments[0], 300)");
        assertThat(BROWSER.text("[data-state=current] .verdict")).contains("TP=4");
    }

    @Test
    void theBestLayoutIsFoundUsedAndPinnedByKeyboard() {
        open(SMALL + "&parallel.pipeline=1&parallel.context=1&training.recompute=none&training.micro_batch=1");
        double first = numberIn(figure("Step time"));
        press("#pin");
        press("#tab-best");
        press("#submit");
        BROWSER.find("#study[data-state=finished]");
        String name = BROWSER.text("#search a").replace("Stored as ", "");
        JsonNode best = json("study", "show", name).at("/best/seconds");
        press("#ranking tbody button");
        assertShows("Step time", best);

        // From the top of the page, the keys alone reach a field and change it.
        reload("parallel.tensor");
        BROWSER.find("[data-state=current]");
        while (!script("return document.activeElement.name ?? ''").equals("training.sequence")) {
            new Actions(BROWSER.driver()).sendKeys(Keys.TAB).perform();
        }
        new Actions(BROWSER.driver()).sendKeys("2048").perform();
        double shorter = numberIn(figure("Step time"));
        assertThat(shorter).isLessThan(best.asDouble());
        press("#tab-pinned");
        BROWSER.find("#pinned [aria-busy=false]");
        assertThat(BROWSER.texts("[data-measure=Time] td").stream().map(Screen::numberIn))
                .containsExactly(first, shorter);
        assertThat(BROWSER.texts("tr.setting th")).contains("training.sequence");
    }

    @Test
    void anUploadedModelIsPartOfTheLinkAndItsTimelineCanBeRecorded() throws IOException {
        Path config = Files.writeString(folder.resolve("config.json"), """
                {"model_type": "llama", "hidden_size": 1024, "num_hidden_layers": 4, "num_attention_heads": 8,
                 "intermediate_size": 4096, "vocab_size": 32000, "max_position_embeddings": 2048}""");
        open("training?model=llama3-8b&nodes=1&parallel.pipeline=2&training.global_batch=8");
        choose("model", config);
        reload("config.json");
        JsonNode seconds = json(
                        "predict",
                        config,
                        "--machine=dgx-h100",
                        "--nodes=1",
                        "--set=parallel.pipeline=2",
                        "--set=training.global_batch=8")
                .get("seconds");
        assertShows("Step time", seconds);
        click("#record");
        assertShows("Predicted time", seconds);
        BROWSER.find("#pipeline");
    }

    @Test
    void servingShowsItsCurveAndFindsTheCheapest() throws IOException {
        open("serving?model=llama3-8b&price=2.5&load.output=16&load.input=128");
        type("load.concurrency", "4");
        List<String> flags = List.of(
                "llama3-8b", "--machine=dgx-h100", "--price=2.5", "--set=load.output=16", "--set=load.input=128");
        JsonNode result = json("infer", flags, "--set=load.concurrency=4").at("/results/0");
        assertShows("TTFT", result.get("ttft_mean_seconds"));
        assertShows("TPOT", result.get("tpot_mean_seconds"));
        assertShows("Cost of 1M tokens", result.get("cost_per_million_tokens"));
        BROWSER.find("[id$=curve] canvas");
        click("#tab-launch");
        assertThat(run(BROWSER.text("#command")).at("/results/0")).isEqualTo(result);
        assertThat(BROWSER.text("#flags-aggregated")).startsWith("vllm serve");

        open("serving?model=llama3-8b&price=2.5&load.output=16&load.input=128&load.rate=20&limits.tpot=10ms&tab=best");
        click("#submit");
        JsonNode cheapest = json("infer", flags, "--best", "--set=load.rate=20", "--set=limits.tpot=10ms")
                .at("/cheapest/0");
        assertShows("TPOT", cheapest.at("/result/tpot_mean_seconds"));
        click("#result tbody button");
        assertThat("parallel.tensor=" + fieldValue("parallel.tensor"))
                .isIn(cheapest.get("settings")
                        .valueStream()
                        .map(JsonNode::asText)
                        .toList());

        Path requests = Files.writeString(
                folder.resolve("requests.csv"), "arrival_s,input_tokens,output_tokens\n0,100,8\n0.01,900,4\n1,50,9\n");
        open("serving?model=llama3-8b");
        script("[...document.querySelectorAll('summary')].find((each) => each.innerText.includes('trace')).click()");
        choose("requests", requests);
        assertShows(
                "TTFT",
                json("infer", "llama3-8b", "--machine=dgx-h100", "--set=load.trace=" + requests)
                        .at("/results/0/ttft_mean_seconds"));
    }

    @Test
    void aMachineIsDrawnAndCalibrated() {
        open("machines?machine=mi300x&nodes=2");
        assertShows("Devices", json("machine", "show", "mi300x", "--nodes=2").at("/machine/device_count"));
        assertThat(BROWSER.all("#level-scale_up path")).as("a full mesh of 8").hasSize(8 * 7 / 2);

        Path log = project("examples/nccl-tests.log");
        open("calibrate?machine=dgx-h100");
        choose("files", log);
        click("#submit");
        assertThat(BROWSER.text("#error-files")).contains("does not list its devices");
        type("nodes", "2");
        type("ranksPerNode", "8");
        click("#submit");
        Path fitted = folder.resolve("calibrated.yaml");
        JsonNode fit = json(
                "machine", "calibrate", log, "--machine=dgx-h100", "--nodes=2", "--ranks-per-node=8", "--out", fitted);
        assertShows("Mean error after", fit.get("error_after"));
        click("#train");
        type("nodes", "4");
        assertShows(
                "Step time",
                json("predict", "llama3-70b", "--machine", fitted, "--nodes=4").get("seconds"));
    }

    @Test
    void workloadsAreStoredComparedAndDeleted() {
        Path file = project("examples/transformer.hlo");
        open("workloads");
        for (String name : List.of("first", "second")) {
            choose("files", file);
            type("name", name);
            click("#submit");
            click("#stored input[value=" + name + "]");
        }
        choose("files", project("examples/scripts/task-farm.yaml"));
        type("name", "first");
        click("#submit");
        assertThat(BROWSER.text("#error-name")).contains("first");

        click("#stored a.button");
        BROWSER.find("#pinned [aria-busy=false]");
        JsonNode seconds = json("predict", file, "--machine=dgx-h100").get("seconds");
        assertThat(BROWSER.texts("[data-measure=Time] td")).hasSize(2).allSatisfy(shown -> assertNear(shown, seconds));
        BROWSER.driver().navigate().back();
        delete();
        BROWSER.find("#stored .empty");
        assertThat(json("graph", "list").get("workloads")).isEmpty();
    }

    @Test
    void tracesAreDroppedInShownComparedAndDeleted() throws Exception {
        Path run = project("examples/jacobi/jacobi.sts");
        open("traces");
        Map<String, String> files = new TreeMap<>();
        for (String part : List.of("sts", "0.log", "1.log", "2.log", "3.log")) {
            files.put("jacobi." + part, Files.readString(run.resolveSibling("jacobi." + part)));
        }
        script("""
                const dataTransfer = new DataTransfer();
                for (const [name, text] of Object.entries(arguments[0])) dataTransfer.items.add(new File([text], name));
                document.querySelector("#drop-files").dispatchEvent(new DragEvent("drop", {dataTransfer}));""", files);
        BROWSER.find("#chosen-files");
        click("#submit");
        assertShows("Elapsed time", json("trace", "profile", run).get("seconds"));
        script(
                "[...document.querySelectorAll('#timeline button')].find((each) => each.innerText == 'Zoom in').click()");
        BROWSER.await("the zoom", () -> BROWSER.driver().getCurrentUrl().contains("from="));
        String inSight = BROWSER.text("#timeline .tools .note");
        reload("from=");
        assertThat(BROWSER.text("#timeline .tools .note")).isEqualTo(inSight).doesNotContain(figure("Elapsed time"));
        BROWSER.driver()
                .executeCdpCommand(
                        "Browser.setDownloadBehavior", Map.of("behavior", "allow", "downloadPath", folder.toString()));
        click("#report");
        BROWSER.await("the page", () -> Files.exists(folder.resolve("jacobi.html")));

        door.call(
                Door.TRACING + "PutTrace",
                Map.of(
                        "options",
                        Map.of("name", "other", "title", MARKUP),
                        "files",
                        files.entrySet().stream()
                                .map(file -> Map.of("name", file.getKey(), "text", file.getValue()))
                                .toList()));
        click("header a[aria-current]");
        click("#stored input[value=jacobi]");
        click("#stored input[value=other]");
        click("#stored a.button");
        BROWSER.find("#answer");
        assertThat(BROWSER.text("#result")).contains("2 runs compared", MARKUP);
        assertThat(BROWSER.all("main img")).isEmpty();
        BROWSER.driver().navigate().back();
        delete();
        BROWSER.await(
                "the deletion", () -> BROWSER.all("#stored input[value=other]").isEmpty());
        assertThat(json("trace", "list").findValuesAsText("name")).doesNotContain("traces/jacobi", "traces/other");
    }

    @Test
    void aStudyIsStartedCancelledResumedAndDeleted() {
        String study = """
                workload: transformer.hlo
                machine: dgx-h100
                parameters: {network.scale_out.rate: {from: 10 Gb/s, to: 400 Gb/s}}
                stop: {evaluations: 100000}
                stratgy: monte-carlo""";
        open("studies");
        type("text", study);
        type("name", "long");
        choose("files", project("examples/transformer.hlo"));
        click("#submit");
        assertThat(BROWSER.text("#error-text")).contains("Line 5", "\"strategy\"");
        assertThat(fieldValue("text")).isEqualTo(study);

        type("text", study.replace("stratgy", "strategy"));
        click("#submit");
        BROWSER.find("#study[data-state=running] #ranking");
        click("#cancel");
        BROWSER.find("#study[data-state=stopped]");
        JsonNode stopped = json("study", "show", "long");
        assertShows("Time", stopped.at("/best/seconds"));

        reload("show=long");
        click("#resume");
        BROWSER.await(
                "more points",
                () -> json("study", "show", "long").get("evaluation_count").asLong()
                        > stopped.get("evaluation_count").asLong());
        click("#cancel");
        BROWSER.find("#study[data-state=stopped]");
        delete();
        BROWSER.find("#stored");
        assertThat(json("study", "list").findValuesAsText("name")).doesNotContain("studies/long");
    }

    @Test
    void aCampaignIsRunCancelledResumedAndDeleted() {
        open("campaigns?sample=40&name=small");
        type("gpus", "h1000");
        click("#submit");
        assertThat(BROWSER.text("#error-gpus")).contains("h100");

        type("gpus", "jetson_tx2");
        click("#submit");
        JsonNode expected = json("gpu", "campaign", "--gpu=jetson_tx2", "--sample=40");
        assertShows("Runs", expected.get("row_count"));
        assertNear(
                figure("Masked"),
                Door.JSON.valueToTree(expected.get("policies").findValues("masked").stream()
                        .mapToDouble(masked -> masked.get("value").asDouble())
                        .average()
                        .orElseThrow()));

        open("campaigns?m=512&n=512&k=512&name=large");
        click("#submit");
        for (String button : List.of("#cancel", "#resume", "#cancel")) {
            click(button);
            BROWSER.find("#campaign[data-state=" + (button.equals("#cancel") ? "stopped]" : "running]"));
        }
        delete();
        assertThat(BROWSER.text("#stored")).contains("small", "finished").doesNotContain("large");
    }

    @Test
    void aTokenIsAskedForAndKeptOutOfTheAddress() throws IOException {
        Path tokens = Files.writeString(folder.resolve("tokens"), "write only-for-tests-0123\n");
        Address any = new Address("127.0.0.1", 0);
        try (Door guarded = new Door(NetworkServer.gateway(
                Services.all(),
                new Peers(List.of(door.address())),
                new NetworkServer.Door(
                        null, any, null, InsecureServerCredentials.create(), new Tokens(tokens), line -> {})))) {
            BROWSER.open(guarded.url + "#/" + SMALL);
            BROWSER.find("dialog[open] #token").sendKeys("only-for-tests-0123", Keys.ENTER);
            assertShows("Step time", json("predict", "llama3-8b", SMALL_FLAGS).get("seconds"));
            assertThat(BROWSER.driver().getCurrentUrl()).doesNotContain("only-for-tests");
            BROWSER.driver().get("about:blank");
        }
    }

    private static void open(String place) {
        BROWSER.driver().get("about:blank");
        BROWSER.open(door.url + "#/" + place);
        BROWSER.find("main");
    }

    private static JsonNode json(Object... args) {
        return Orrery.json(
                Programs.words(Programs.words(args), "--server", door.address()).toArray());
    }

    /** Runs a command that the app wrote, as a shell splits it. */
    private static JsonNode run(String command) {
        try {
            return json(Programs.run("sh", "-c", "orrery() { printf '%s\\n' \"$@\"; }; " + command)
                    .lines()
                    .toList());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
