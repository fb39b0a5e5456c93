package dev.orrery.formats.paragraph;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;

/** Finite numbers as C prints them, which Java's formats do not: those round the decimal text, not the exact value. */
public final class Printf {
    /** The most bytes that {@link #fixed12} writes. */
    public static final int LONGEST_FIXED = 323;

    private static final int PLACES = 12;
    private static final long SCALE = 1_000_000_000_000L;

    private Printf() {}

    /** {@code %.Ng}. */
    public static String general(double value, int digits) {
        BigDecimal rounded = new BigDecimal(value)
                .round(new MathContext(digits, RoundingMode.HALF_EVEN))
                .stripTrailingZeros();
        int exponent = rounded.precision() - rounded.scale() - 1;
        if (exponent >= -4 && exponent < digits) {
            return rounded.toPlainString();
        }
        return rounded.scaleByPowerOfTen(-exponent).toPlainString()
                + (exponent < 0 ? "e-" : "e+")
                + (Math.abs(exponent) < 10 ? "0" : "")
                + Math.abs(exponent);
    }

    /** Writes {@code %.12f} at an offset, and returns the offset after it. */
    public static int fixed12(double value, byte[] into, int offset) {
        if (!(value >= 0 && value < 1e18)) {
            byte[] text = new BigDecimal(value)
                    .setScale(PLACES, RoundingMode.HALF_EVEN)
                    .toPlainString()
                    .getBytes(StandardCharsets.US_ASCII);
            System.arraycopy(text, 0, into, offset, text.length);
            return offset + text.length;
        }
        long whole = (long) value;
        long places = scaled(value - (double) whole);
        whole += places / SCALE;
        int point = offset + 1;
        for (long rest = whole / 10; rest > 0; rest /= 10) {
            point++;
        }
        digits(whole, into, offset, point);
        into[point] = '.';
        digits(places % SCALE, into, point + 1, point + 1 + PLACES);
        return point + 1 + PLACES;
    }

    /** The product's own rounding error, which a fused multiply-add gives exactly, decides what looks like a tie. */
    private static long scaled(double fraction) {
        double product = fraction * SCALE;
        double nearest = Math.rint(product);
        if (Math.abs(product - nearest) == 0.5) {
            nearest = Math.rint(product + Math.signum(Math.fma(fraction, SCALE, -product)) / 4);
        }
        return (long) nearest;
    }

    private static void digits(long value, byte[] into, int from, int to) {
        long rest = value;
        for (int at = to - 1; at >= from; at--, rest /= 10) {
            into[at] = (byte) ('0' + rest % 10);
        }
    }
}
