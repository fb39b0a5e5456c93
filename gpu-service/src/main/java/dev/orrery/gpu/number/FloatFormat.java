package dev.orrery.gpu.number;

/** Binary floating-point formats. Rounding is to nearest, ties to even, and subnormals are kept. */
public enum FloatFormat implements NumberFormat {
    FP32("fp32", 8, 23, 0),
    /** An fp32 word whose low 13 bits are ignored. */
    TF32("tf32", 8, 10, 13),
    FP16("float16", 5, 10, 0),
    BF16("bf16", 8, 7, 0),
    /** The OCP format: no infinities, so what overflows becomes NaN. */
    E4M3("e4m3", 4, 3, 0),
    E5M2("e5m2", 5, 2, 0);

    private final String label;
    private final int fractionBits;
    private final int ignoredBits;
    private final int signShift;
    private final int leastExponent;
    private final int topExponentField;

    FloatFormat(String label, int exponentBits, int fractionBits, int ignoredBits) {
        this.label = label;
        this.fractionBits = fractionBits;
        this.ignoredBits = ignoredBits;
        this.signShift = exponentBits + fractionBits + ignoredBits;
        this.leastExponent = 2 - (1 << (exponentBits - 1));
        this.topExponentField = ((1 << exponentBits) - 1) << fractionBits;
    }

    @Override
    public String label() {
        return label;
    }

    @Override
    public int bits() {
        return signShift + 1;
    }

    @Override
    public String roleOf(int bit) {
        return bit == signShift
                ? "sign"
                : bit >= fractionBits + ignoredBits ? "exponent" : bit >= ignoredBits ? "mantissa" : "unused";
    }

    public int ignoredBits() {
        return ignoredBits;
    }

    public int fractionBits() {
        return fractionBits;
    }

    @Override
    public int encode(double value) {
        long raw = Double.doubleToRawLongBits(value);
        int sign = (int) (raw >>> 63) << signShift;
        int overflow = this == E4M3 ? 0x7F : topExponentField;
        if (Double.isNaN(value)) {
            int payload = (int) ((raw & ((1L << 52) - 1)) >>> (52 - fractionBits));
            return sign | (overflow | payload | 1 << (fractionBits - 1)) << ignoredBits;
        }
        int exponent = Math.max(Math.getExponent(value), leastExponent);
        if (exponent > 2 - leastExponent) {
            return sign | overflow << ignoredBits;
        }
        // A significand that rounds up to the next power of two carries into the exponent.
        long significand = (long) Math.rint(Math.abs(value) * powerOfTwo(fractionBits - exponent));
        long magnitude = ((long) (exponent - leastExponent) << fractionBits) + significand;
        return sign | (int) Math.min(magnitude, overflow) << ignoredBits;
    }

    @Override
    public double decode(int pattern) {
        if (isFinite(pattern)) {
            double size = Math.abs(significand(pattern)) * powerOfTwo(exponent(pattern) - fractionBits);
            return isNegative(pattern) ? -size : size;
        }
        if (magnitude(pattern) != topExponentField) {
            return Double.NaN;
        }
        return isNegative(pattern) ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    }

    public boolean isFinite(int pattern) {
        return magnitude(pattern) < (this == E4M3 ? 0x7F : topExponentField);
    }

    /** A finite value is {@code significand * 2^(exponent - fractionBits)}. Subnormals have the least exponent. */
    public int exponent(int pattern) {
        return Math.max(magnitude(pattern) >> fractionBits, 1) - 1 + leastExponent;
    }

    /** With the hidden bit and the sign. */
    public int significand(int pattern) {
        int size = magnitude(pattern) - ((exponent(pattern) - leastExponent) << fractionBits);
        return isNegative(pattern) ? -size : size;
    }

    /** For exponents in the normal range of a double. */
    public static double powerOfTwo(int exponent) {
        return Double.longBitsToDouble((long) (exponent + 1023) << 52);
    }

    private boolean isNegative(int pattern) {
        return (pattern >>> signShift & 1) != 0;
    }

    private int magnitude(int pattern) {
        return (pattern & ((1 << signShift) - 1)) >>> ignoredBits;
    }
}
