package dev.orrery.testkit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.logging.Level;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.logging.LoggingPreferences;

/** Headless Chromium for a class of tests. A test fails on a console message, or on a request that leaves its page's origin. */
public final class Browser implements BeforeEachCallback, AfterEachCallback, AfterAllCallback {
    private static final File CHROMIUM = new File(System.getProperty("orrery.chromium", "/usr/bin/chromium"));
    private static final File DRIVER = new File(System.getProperty("orrery.chromedriver", "/usr/bin/chromedriver"));
    private static final Pattern URL = Pattern.compile("\"url\":\"([^\"]*)\"");
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private @Nullable ChromeDriver driver;
    private String origin = "about:";

    @Override
    public void beforeEach(ExtensionContext context) {
        assumeTrue(CHROMIUM.canExecute() && DRIVER.canExecute(), "needs Debian's chromium and chromium-driver");
        if (driver == null) {
            driver = start();
        }
        driver.get("about:blank");
        driver.manage().logs().get(LogType.PERFORMANCE);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (driver != null) {
            assertEquals(List.of(), log(LogType.BROWSER), "the console");
            List<String> strays = log(LogType.PERFORMANCE).stream()
                    .filter(message -> message.contains("\"Network.requestWillBeSent\""))
                    .flatMap(message -> URL.matcher(message).results().map(match -> match.group(1)))
                    .filter(url -> !url.startsWith(origin) && !url.matches("(data|blob|about):.*|"))
                    .toList();
            assertEquals(List.of(), strays, "requests beyond " + origin);
        }
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (driver != null) {
            driver.quit();
        }
    }

    public ChromeDriver driver() {
        return Objects.requireNonNull(driver);
    }

    public void open(String url) {
        origin = url.replaceFirst("^(file:|\\w+://[^/]*).*", "$1");
        driver().get(url);
    }

    /** Waits until there is such an element. */
    public WebElement find(String selector) {
        await(selector, () -> !all(selector).isEmpty());
        return driver().findElement(By.cssSelector(selector));
    }

    public List<WebElement> all(String selector) {
        return driver().findElements(By.cssSelector(selector));
    }

    public String text(String selector) {
        return find(selector).getText();
    }

    /** Those that are there now, read in one call. */
    public List<String> texts(String selector) {
        Object texts = driver().executeScript(
                        "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText)", selector);
        return ((List<?>) Objects.requireNonNull(texts))
                .stream().map(String::valueOf).toList();
    }

    public void await(String what, BooleanSupplier condition) {
        Instant end = Instant.now().plus(PATIENCE);
        while (!condition.getAsBoolean()) {
            assertTrue(
                    Instant.now().isBefore(end),
                    () -> "still no " + what + "; the console has " + log(LogType.BROWSER));
            LockSupport.parkNanos(50_000_000);
        }
    }

    private List<String> log(String type) {
        return driver().manage().logs().get(type).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    private static ChromeDriver start() {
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
        return new ChromeDriver(
                new ChromeDriverService.Builder().usingDriverExecutable(DRIVER).build(), options);
    }
}
