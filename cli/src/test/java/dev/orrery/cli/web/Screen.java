package dev.orrery.cli.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.orrery.testkit.Browser;
import java.nio.file.Path;
import java.util.Map;
import org.openqa.selenium.Keys;

/** The fields, buttons and figures of the screen that the browser shows. */
final class Screen {
    static final Browser BROWSER = new Browser();

    private static final Map<String, Double> UNITS =
            Map.of("", 1.0, "s", 1.0, "ms", 1e-3, "µs", 1e-6, "GiB", (double) (1 << 30));

    private Screen() {}

    /** Once the address has caught up with the last change. */
    static void reload(String sign) {
        BROWSER.await(sign, () -> BROWSER.driver().getCurrentUrl().contains(sign));
        BROWSER.driver().navigate().refresh();
    }

    static void type(String field, String text) {
        BROWSER.find("[id='field-" + field + "']").sendKeys(Keys.chord(Keys.CONTROL, "a"), text);
    }

    static String fieldValue(String field) {
        return BROWSER.find("[id='field-" + field + "']").getDomProperty("value");
    }

    static void choose(String field, Path file) {
        BROWSER.find("#file-" + field)
                .sendKeys(file.toAbsolutePath().normalize().toString());
        BROWSER.find("#chosen-" + field);
    }

    static void click(String selector) {
        BROWSER.find(selector + ":not(:disabled)").click();
    }

    static void press(String selector) {
        BROWSER.find(selector + ":not(:disabled)").sendKeys(Keys.ENTER);
    }

    static void delete() {
        click("#delete");
        click("#confirm");
    }

    static Object script(String text, Object... args) {
        return BROWSER.driver().executeScript(text, args);
    }

    static String figure(String name) {
        return BROWSER.text("#result:not(:has([data-state=waiting])) [data-figure='" + name + "'] dd");
    }

    static void assertShows(String figure, JsonNode expected) {
        assertNear(figure(figure), expected);
    }

    /** A page has four digits of a quantity, and a tenth of a per cent. */
    static void assertNear(String shown, JsonNode expected) {
        assertThat(expected.isNumber()).as("the command gives it").isTrue();
        if (shown.endsWith("%")) {
            assertThat(Double.parseDouble(shown.replace("%", ""))).isCloseTo(100 * expected.asDouble(), within(0.0501));
        } else {
            assertThat(numberIn(shown)).isCloseTo(expected.asDouble(), withinPercentage(0.0501));
        }
    }

    static double numberIn(String shown) {
        String[] words = (shown.replace(",", "") + " ").split(" ", -1);
        return Double.parseDouble(words[0]) * UNITS.get(words[1]);
    }
}
