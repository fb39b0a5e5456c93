package dev.orrery.formats.paragraph;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PrintfTest {
    @Test
    void twelvePlacesRoundTheExactValue() {
        Random random = new Random(12);
        byte[] text = new byte[Printf.LONGEST_FIXED];
        for (int i = 0; i < 30_000; i++) {
            double value = switch (i % 4) {
                case 0 -> (random.nextInt(1_000_000) + 0.5) / 1e12;
                case 1 -> random.nextInt(1 << 20) / 8192.0;
                case 2 -> Math.nextDown((double) random.nextInt(1000));
                default -> i == 3 ? Double.MAX_VALUE : random.nextDouble() * Math.pow(10, random.nextInt(40) - 15);
            };
            assertThat(new String(text, 0, Printf.fixed12(value, text, 0), StandardCharsets.US_ASCII))
                    .isEqualTo(new BigDecimal(value)
                            .setScale(12, RoundingMode.HALF_EVEN)
                            .toPlainString());
        }
    }

    @Test
    void sixDigitsAreCs() {
        assertThat(Stream.of(0.0, 15.0, 3e-5, 0.00031458221, 999999.5).map(value -> Printf.general(value, 6)))
                .containsExactly("0", "15", "3e-05", "0.000314582", "1e+06");
    }
}
