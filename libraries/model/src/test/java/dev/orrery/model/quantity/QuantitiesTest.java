package dev.orrery.model.quantity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.orrery.model.problem.Problem;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuantitiesTest {
    @ParameterizedTest
    @CsvSource({"12,12", "64MiB,67108864", "1.5 GB,1.5e9", "1 kB,1000", "2Ki,2048", "8 Mbit,1e6", "1e3 B,1000"})
    void sizes(String text, double bytes) {
        assertThat(Quantities.bytes(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({"400 Gb/s,5e10", "50 GB/s,5e10", "100Gbps,1.25e10", "1 GiB/s,1073741824"})
    void rates(String text, double rate) {
        assertThat(Quantities.bytesPerSecond(text)).isEqualTo(rate);
    }

    @Test
    void timesArithmeticAndRatios() {
        assertThat(Stream.of("1.5 us", "1.5µs", "0", "2 min").map(Quantities::seconds))
                .containsExactly(1.5e-6, 1.5e-6, 0.0, 120.0);
        assertThat(Quantities.flopsPerSecond("989 TFLOP/s")).isEqualTo(989e12);
        assertThat(Quantities.ratio("80%")).isEqualTo(0.8);
    }

    @ParameterizedTest
    @CsvSource({
        "64M,ambiguous",
        "64 Mb,ambiguous",
        "-1 B,negative",
        "NaN,not a quantity",
        "3 parsecs,unknown unit",
        "'1,5 GB',has a comma"
    })
    void doubtfulSizesAreRefused(String text, String why) {
        assertThatThrownBy(() -> Quantities.bytes(text))
                .isInstanceOf(Problem.class)
                .hasMessageContaining(why);
    }

    @Test
    void ratesAndTimesNeedClearUnits() {
        assertThatThrownBy(() -> Quantities.bytesPerSecond("400")).hasMessageContainingAll("400 Gb/s", "400 GB/s");
        assertThatThrownBy(() -> Quantities.bytesPerSecond("400 gb/s")).hasMessageContaining("ambiguous");
        assertThatThrownBy(() -> Quantities.seconds("5")).hasMessageContaining("not a time");
    }

    @Test
    void unitsPrintFourDigits() {
        assertThat(List.of(
                        Units.seconds(0.0012344),
                        Units.seconds(0.99999),
                        Units.bytes(1536),
                        Units.count(1024, "rank"),
                        Units.count(2, "switch")))
                .containsExactly("1.234 ms", "1 s", "1.5 KiB", "1,024 ranks", "2 switches");
    }

    @Test
    void whatUnitsPrintReadsBack() {
        new Random(1).doubles(500, 0, 17).map(power -> Math.pow(10, power)).forEach(value -> {
            assertThat(Quantities.bytes(Units.bytes(value))).isCloseTo(value, withinPercentage(0.05));
            assertThat(Quantities.bytesPerSecond(Units.bytesPerSecond(value))).isCloseTo(value, withinPercentage(0.05));
            assertThat(Quantities.seconds(Units.seconds(1 / value))).isCloseTo(1 / value, withinPercentage(0.05));
        });
    }

    @Test
    void picosRoundUpAndNeverWrap() {
        assertThat(Picos.toDo(1, 3)).isEqualTo(333_333_333_334L);
        assertThatThrownBy(() -> Picos.add(Picos.MOST, 1)).isInstanceOf(Problem.class);
    }
}
