package dev.orrery.tracing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.orrery.kit.access.OwnPages;
import dev.orrery.kit.access.SocketTable;
import dev.orrery.pages.ViewServer;
import dev.orrery.proto.tracing.v1.Findings;
import dev.orrery.proto.tracing.v1.GetReportRequest;
import dev.orrery.proto.tracing.v1.GetWindowRequest;
import dev.orrery.proto.tracing.v1.RecordTraceRequest;
import dev.orrery.proto.tracing.v1.RenderReportRequest;
import dev.orrery.testkit.Browser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** The pages of traces, in a browser. */
@Tag("outside")
class BrowserTest {
    private static final String ROWS = "#timeline canvas";
    private static final String MARKUP = "</script><img src=x onerror=\"document.title='broken'\">";

    @RegisterExtension
    static final Browser BROWSER = new Browser();

    private final Traces traces = new Traces();
    private final List<GetWindowRequest> asked = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    @AfterEach
    void close() {
        traces.close();
    }

    private void open(String... names) throws IOException {
        BROWSER.open(Files.write(folder.resolve("report.html"), traces.page(false, names))
                .toUri()
                .toString());
        find("#profile");
    }

    private ViewServer serve(String name) throws IOException {
        ViewServer server = new ViewServer(
                0,
                new OwnPages(SocketTable.SYSTEM),
                traces.page(true, name),
                request -> {
                    asked.add(request);
                    return traces.api
                            .getWindow(request.toBuilder().setName(name).build())
                            .getWindow();
                },
                range -> traces.api
                        .getReport(GetReportRequest.newBuilder()
                                .setPage(RenderReportRequest.newBuilder()
                                        .addNames(name)
                                        .setServed(true)
                                        .setSelection(range))
                                .build())
                        .next()
                        .getReport());
        BROWSER.open(server.address());
        return server;
    }

    private static WebElement find(String selector) {
        return BROWSER.find(selector);
    }

    private static List<String> texts(String selector) {
        return BROWSER.texts(selector);
    }

    private static Actions over(WebElement element, int right, int down) {
        BROWSER.driver().executeScript("arguments[0].scrollIntoView({block: 'center'})", element);
        return new Actions(BROWSER.driver()).moveToElement(element, right, down);
    }

    /** Clicks the timeline's first row, at the middle of the time in sight. */
    private static String select() {
        WebElement rows = find(ROWS);
        over(rows, 52, 34 - rows.getSize().getHeight() / 2).click().perform();
        return BROWSER.text("#selected");
    }

    private static void drag(int pixels) {
        over(find(ROWS), 0, 0).clickAndHold().moveByOffset(pixels, 0).release().perform();
    }

    @Test
    void aReportLeadsWithTheAnswerAndZoomsSelectsAndSorts() throws IOException {
        open(traces.record(Pe.pingPong(2, 1000, 4000)));
        assertThat(BROWSER.text(".verdict"))
                .startsWith("The run takes 21 ms on 2 ranks")
                .contains("Late messages");
        assertThat(find("#range").getText()).isEqualTo("21 ms in sight");

        find("#zoom-in").click();
        assertThat(find("#range").getText()).isEqualTo("8.4 ms in sight");
        assertThat(select())
                .isEqualTo("step on rank 0, from 10 ms for 1 ms. A message of 64 B left rank 1 4 ms before.");
        drag(100);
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

        assertThat(texts("nav button"))
                .contains(
                        "Answer", "Runs", "Timeline", "Profile", "Critical path", "Roofline", "Communication", "Links");
        assertThat(select()).startsWith(MARKUP);
        assertThat(texts("#profile td:first-child")).contains(MARKUP);
        for (WebElement chart : BROWSER.all(".chart")) {
            over(chart, 0, -8).perform();
        }
        over(find("#compared-timers .chart"), 150, -45).perform();
        assertThat(find("#compared-timers .tip").getDomProperty("textContent")).contains("img src=x");
        assertThat(texts("#links td")).contains(MARKUP);
        assertThat(texts(".warnings li")).contains(MARKUP);
        assertThat(BROWSER.all("img")).isEmpty();
        assertThat(BROWSER.driver().getTitle()).isEqualTo("3 runs compared · Orrery");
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
        assertThat(texts("nav button")).containsExactly("Answer", "Causes", "Usage", "Profile");
    }

    /** Rank 0 works for 1 ms, and then idles for two flights of 4 ms and the 1 ms between them. */
    @Test
    void aCauseLeadsToItsStretchAndAReloadKeepsTheZoom() throws IOException {
        open(traces.record(Pe.pingPong(2, 1000, 4000)));
        find("#causes button").sendKeys(Keys.ENTER);
        assertThat(BROWSER.text("#selected")).isEqualTo("Late messages on rank 0, from 1 ms for 9 ms.");
        BROWSER.driver().switchTo().activeElement().sendKeys("+");

        BROWSER.await(
                "zoom in the address",
                () -> String.valueOf(BROWSER.driver().getCurrentUrl()).contains("#from="));
        BROWSER.driver().navigate().refresh();
        assertThat(BROWSER.text("#range")).isEqualTo("10.5 ms in sight");
    }

    @Test
    void keysZoomPanAndSelectAndTheFiguresFollow() throws IOException {
        open(traces.record(Pe.pingPong(2, 1000, 4000)));
        // Five executions of 1 ms on two ranks, in 21 ms.
        assertThat(BROWSER.text("#in-sight")).contains("Work 11.9%");
        find(ROWS).sendKeys("+++");
        // Only the execution from 10 ms to 11 ms is in these 2.625 ms.
        assertThat(BROWSER.text("#in-sight")).contains("Work 19.0%", "--from 9.1875ms --to 11.8125ms");
        find(ROWS).sendKeys(Keys.ARROW_DOWN);
        assertThat(BROWSER.text("#selected")).startsWith("step on rank 0, from 10 ms");
        find(ROWS).sendKeys(".");
        assertThat(BROWSER.text("#selected")).startsWith("Idle on rank 0, from 11 ms for 9 ms");
        find(ROWS).sendKeys(Keys.ARROW_RIGHT);
        assertThat(BROWSER.text("#in-sight")).contains("--from 9.515625ms");
    }

    @Test
    void aServedPageFetchesOnlyTheWindowInSightAndProfilesIt() throws IOException {
        try (ViewServer unused = serve(traces.record(Pe.pingPong(5000, 10, 40)))) {
            assertThat(BROWSER.text("#range")).contains("in bins");
            drag(20);
            BROWSER.await("slices", () -> !BROWSER.text("#range").contains("in bins"));
            assertThat(asked)
                    .extracting(GetWindowRequest::getSelection)
                    .singleElement()
                    .matches(window -> window.getEndSeconds() - window.getBeginSeconds() < 0.01);

            String length = BROWSER.text("#range").replace(" in sight", "");
            find("#profile-range").click();
            assertThat(BROWSER.text("#part")).contains("from", "up to");
            assertThat(BROWSER.text(".verdict")).startsWith("This part takes " + length);
            find("#unselect").click();
            assertThat(BROWSER.text(".verdict")).startsWith("The run takes 500 ms");
        }
    }

    @Test
    void aCauseOnALaterRankBringsItsRowIntoSight() throws IOException {
        Pe[] pes = IntStream.range(0, 64)
                .mapToObj(pe -> new Pe(pe)
                        .run(Pe.STEP, pe == 55 ? 100 : 1000)
                        .idle(pe == 55 ? 900 : 0)
                        .end())
                .toArray(Pe[]::new);
        try (ViewServer unused = serve(traces.record(pes))) {
            find("#causes button").click();
            assertThat(BROWSER.text("#selected")).isEqualTo("Load imbalance on rank 55, from 100 µs for 900 µs.");
            BROWSER.await("the last rows", () -> "32".equals(find("#first-row").getDomProperty("value")));
            BROWSER.await("their window", () -> !BROWSER.text("#in-sight").contains("Idle 0.0%"));
            find(ROWS).sendKeys(Keys.ARROW_DOWN);
            assertThat(BROWSER.text("#selected")).startsWith("step on rank 32");
        }
    }
}
