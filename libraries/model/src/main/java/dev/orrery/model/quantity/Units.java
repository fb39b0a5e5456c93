package dev.orrery.model.quantity;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;

/** Writes quantities for people, to four significant digits, in spellings that {@link Quantities} reads back. */
public final class Units {
    private Units() {}

    public static String seconds(double seconds) {
        return seconds == 0 ? "0 s" : scaled(seconds * 1e12, 1000, List.of("ps", "ns", "us", "ms", "s"));
    }

    /** A time that may be minutes, hours or days. */
    public static String duration(double seconds) {
        if (seconds < 120) {
            return seconds(seconds);
        }
        return seconds < 7200
                ? number(seconds / 60) + " min"
                : seconds < 172_800 ? number(seconds / 3600) + " h" : number(seconds / 86_400) + " d";
    }

    public static String energy(double joules) {
        return scaled(joules / 3600, 1000, List.of("Wh", "kWh", "MWh", "GWh", "TWh"));
    }

    public static String bytes(double bytes) {
        return scaled(bytes, 1024, List.of("B", "KiB", "MiB", "GiB", "TiB", "PiB"));
    }

    public static String bytesPerSecond(double rate) {
        return scaled(rate, 1000, List.of("B/s", "kB/s", "MB/s", "GB/s", "TB/s", "PB/s"));
    }

    public static String flops(double flops) {
        return scaled(flops, 1000, List.of("FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP", "PFLOP", "EFLOP"));
    }

    public static String percent(double ratio) {
        return String.format(Locale.ROOT, "%.1f%%", 100 * ratio);
    }

    public static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    /** A count and its noun, as in "1 rank" and "1,024 ranks". */
    public static String count(long count, String noun) {
        return count(count) + " " + noun + (count == 1 ? "" : noun.matches(".*(s|ch)") ? "es" : "s");
    }

    /** A figure for people: whole and with separators from 1,000, and else to four digits. */
    public static String figure(double value) {
        return Math.abs(value) >= 1000 && Math.abs(value) < 1e15 ? count(Math.round(value)) : number(value);
    }

    public static String number(double value) {
        if (!Double.isFinite(value)) {
            return Double.toString(value);
        }
        return BigDecimal.valueOf(value)
                .round(new MathContext(4))
                .stripTrailingZeros()
                .toPlainString();
    }

    private static String scaled(double value, int step, List<String> units) {
        int unit = 0;
        double shown = value;
        while (unit < units.size() - 1 && Math.abs(shown) >= step - 0.05) {
            shown /= step;
            unit++;
        }
        return number(shown) + " " + units.get(unit);
    }
}
