package dev.orrery.gpu.number;

/** A number format, with values held as bit patterns in the low bits of an {@code int}. */
public interface NumberFormat {
    String label();

    /** The width of a pattern. */
    int bits();

    /** The pattern nearest to a value, rounded once. */
    int encode(double value);

    double decode(int pattern);

    /** What a bit of a pattern holds: {@code sign}, {@code exponent} or {@code mantissa}; empty if that is not fixed. */
    default String roleOf(int bit) {
        return bit == bits() - 1 ? "sign" : "";
    }
}
