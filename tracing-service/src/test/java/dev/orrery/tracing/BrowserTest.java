package dev.orrery.tracing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.orrery.kit.access.OwnPages;
import dev.orrery.kit.access.SocketTable;
import dev.orrery.pages.ViewServer;
import dev.orrery.proto.tracing.v1.Findings;
import dev.orrery.proto.tracing.v1.RecordTraceRequest;
import dev.orrery.proto.tracing.v1.Selection;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;

/** Pages in headless Chromium. Each test also fails on a console message, or on a request that leaves the page's origin. */
@Tag("outside")
class BrowserTest {
    private static final String MARKUP = "</script><img src=x onerror=\"document.title='broken'\">";
    private static final File CHROMIUM = new File(System.getProperty("orrery.chromium", "/usr/bin/chromium"));
    private static final File DRIVER = new File(System.getProperty("orrery.chromedriver", "/usr/bin/chromedriver"));
    private static ChromeDriver browser;

    private final Traces traces = new Traces();
    private String origin;

    @TempDir
    Path folder;

    @AfterAll
    static void quit() {
        if (browser != null) {
            browser.quit();
        }
    }

    @BeforeEach
    void start() {
        assumeTrue(CHROMIUM.canExecute() && DRIVER.canExecute(), "needs Debian's chromium and chromium-driver");
        if (browser == null) {
            LoggingPreferences logs = new LoggingPreferences();
            logs.enable(LogType.BROWSER, Level.ALL);
            logs.enable(LogType.PERFORMANCE, Level.ALL);
            ChromeOptions options = new ChromeOptions()
                    .setBinary(CHROMIUM)
                    .addArguments(
                            "--headless=new",
                            "--no-sandbox",
                            "--disable-gpu",
                            "--disable-dev-shm-usage",
                            "--window-size=1400,1600",
                            "--disable-background-networking",
                            "--disable-component-update",
                            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
            options.setCapability("goog:loggingPrefs", logs);
            browser = new ChromeDriver(
                    new ChromeDriverService.Builder()
                            .usingDriverExecutable(DRIVER)
                            .build(),
                    options);
        }
        browser.get("about:blank");
        browser.manage().logs().get(LogType.PERFORMANCE);
    }

    @AfterEach
    void nothingWasLoggedOrFetched() throws IOException {
        traces.close();
        if (origin != null) {
            assertThat(browser.manage().logs().get(LogType.BROWSER).getAll()).isEmpty();
            List<String> requests = new ArrayList<>();
            for (var entry : browser.manage().logs().get(LogType.PERFORMANCE)) {
                JsonNode message =
                        new ObjectMapper().readTree(entry.getMessage()).get("message");
                if (message.get("method").asText().equals("Network.requestWillBeSent")) {
                    requests.add(message.at("/params/request/url").asText());
                }
            }
            assertThat(requests).isNotEmpty().allMatch(url -> url.startsWith(origin) || url.startsWith("data:"));
        }
    }

    private void open(String... names) throws IOException {
        origin = Files.write(folder.resolve("report.html"), traces.page(false, names))
                .toUri()
                .toString();
        load();
    }

    /** On a busy machine the driver may return before the page's scripts have run. */
    private void load() {
        browser.get(origin);
        browser.manage().timeouts().implicitlyWait(Duration.ofSeconds(30));
        find("#profile");
        browser.manage().timeouts().implicitlyWait(Duration.ZERO);
    }

    private static WebElement find(String selector) {
        return browser.findElement(By.cssSelector(selector));
    }

    private static List<String> texts(String selector) {
        return browser.findElements(By.cssSelector(selector)).stream()
                .map(WebElement::getText)
                .toList();
    }

    /** Clicks the timeline's first row, at the middle of the time in sight. */
    private static String select() {
        WebElement rows = find("#rows");
        browser.executeScript("arguments[0].scrollIntoView({block: 'center'})", rows);
        new Actions(browser)
                .moveToElement(rows, 32, 12 - rows.getSize().getHeight() / 2)
                .click()
                .perform();
        return find("#selected").getText();
    }

    @Test
    void aReportLeadsWithTheAnswerAndZoomsSelectsAndSorts() throws IOException {
        open(traces.record(Pe.pingPong(2, 1000, 4000)));
        assertThat(find("#answer").getText()).contains("21 ms", "Late messages loses the most");
        assertThat(find("#range").getText()).isEqualTo("21 ms in sight");

        find("#zoom-in").click();
        assertThat(find("#range").getText()).isEqualTo("8.4 ms in sight");
        assertThat(select())
                .isEqualTo("step on rank 0, from 10 ms for 1 ms. A message of 64 B left rank 1 4 ms before.");
        new Actions(browser)
                .moveToElement(find("#rows"))
                .clickAndHold()
                .moveByOffset(100, 0)
                .release()
                .perform();
        assertThat(find("#range").getText()).matches("[\\d.]+ µs in sight");

        assertThat(texts("#profile td:first-child")).containsExactly("Idle", "step", "Main");
        find("#profile th:first-child button").click();
        assertThat(texts("#profile td:first-child")).containsExactly("Idle", "Main", "step");
    }

    @Test
    void markupInNamesStaysTextOnEveryCard() throws IOException {
        RecordTraceRequest.Builder first = Pe.names();
        first.getOptionsBuilder().getStoreBuilder().setTitle(MARKUP);
        first.addWarnings(MARKUP)
                .getDefinitionsBuilder()
                .putAttributes("MACHINE", MARKUP)
                .getEntriesBuilder(Pe.STEP)
                .setName(MARKUP);
        Findings.Builder findings = first.getFindingsBuilder()
                .setBottleneck(MARKUP)
                .setPeakFlopsPerSecond(1e12)
                .setMemoryBytesPerSecond(1e10);
        findings.addOperationsBuilder()
                .setName(MARKUP)
                .setSeconds(1)
                .setFlopsPerByte(10)
                .setFlopsPerSecond(1e10);
        findings.addLinksBuilder().setName(MARKUP).setUtilisationRatio(1);
        open(
                traces.record(first, Pe.pingPong(2, 1000, 4000)),
                traces.record(Pe.pingPong(3, 1000, 4000)),
                traces.record(Pe.pingPong(3, 2000, 1000)));

        assertThat(texts("nav a"))
                .containsExactly(
                        "Answer",
                        "Comparison",
                        "Overview",
                        "Timeline",
                        "Usage",
                        "Profile",
                        "Critical path",
                        "Roofline",
                        "Communication",
                        "Links",
                        "Clusters");
        assertThat(select()).startsWith(MARKUP);
        assertThat(texts("#profile td:first-child")).contains(MARKUP);
        for (WebElement chart : browser.findElements(By.className("chart"))) {
            browser.executeScript("arguments[0].scrollIntoView({block: 'center'})", chart);
            new Actions(browser).moveToElement(chart, 200, -8).perform();
        }
        assertThat(find("#links .tip b").getDomProperty("textContent")).isEqualTo(MARKUP);
        assertThat(browser.findElements(By.tagName("img"))).isEmpty();
        assertThat(browser.getTitle()).startsWith(MARKUP);
    }

    /** The middle of the run is a piece of the all-reduce, between two GEMMs that hide the rest of it. */
    @Test
    void aPieceOfACollectiveTellsTheLengthOfItsKernel() throws IOException {
        String json = """
{"traceEvents": [
{"ph": "X", "cat": "kernel", "name": "ncclKernel_AllReduce", "ts": 100, "dur": 800, "args": {"stream": 20}},
{"ph": "X", "cat": "kernel", "name": "gemm", "ts": 0, "dur": 400, "args": {"stream": 7}},
{"ph": "X", "cat": "kernel", "name": "gemm", "ts": 600, "dur": 400, "args": {"stream": 7}}]}
""";
        open(traces.put(Traces.texts("rank0.json", json)));
        assertThat(select())
                .isEqualTo("all-reduce on rank 0, from 100 µs for 800 µs. This piece is 200 µs of exposed time.");
    }

    @Test
    void aProfileWithoutEventsHasNoTimeline() throws IOException {
        open(traces.put(traces.download(traces.record(Pe.pingPong(2, 1000, 4000)), "tau")));
        assertThat(texts("nav a")).containsExactly("Answer", "Usage", "Profile");
    }

    @Test
    void aServedPageFetchesOnlyTheWindowInSight() throws Exception {
        String name = traces.record(Pe.pingPong(5000, 10, 40));
        List<Selection> asked = new CopyOnWriteArrayList<>();
        try (ViewServer server =
                new ViewServer(0, new OwnPages(SocketTable.SYSTEM), traces.page(true, name), request -> {
                    asked.add(request.getSelection());
                    return traces.api
                            .getWindow(request.toBuilder().setName(name).build())
                            .getWindow();
                })) {
            origin = server.address();
            load();
            assertThat(find("#range").getText()).contains("in bins");
            new Actions(browser)
                    .moveToElement(find("#rows"))
                    .clickAndHold()
                    .moveByOffset(20, 0)
                    .release()
                    .perform();
            for (int tries = 0; tries < 300 && find("#range").getText().contains("in bins"); tries++) {
                Thread.sleep(100);
            }
            assertThat(find("#range").getText()).doesNotContain("in bins");
            assertThat(asked)
                    .singleElement()
                    .matches(window -> window.getEndSeconds() - window.getBeginSeconds() < 0.01);
        }
    }
}
