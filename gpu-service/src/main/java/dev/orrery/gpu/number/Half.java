package dev.orrery.gpu.number;

/** IEEE binary16, with SoftFloat's x86 rules for NaNs: a fault can turn a NaN's payload back into a number. */
public enum Half implements Format16 {
    FORMAT;

    private static final int QUIET = 0x200;
    private static final int INVALID = 0xFE00;
    private static final float[] VALUES = new float[1 << 16];

    static {
        for (int pattern = 0; pattern < VALUES.length; pattern++) {
            VALUES[pattern] = (float) FloatFormat.FP16.decode(pattern);
        }
    }

    public static float toFloat(int pattern) {
        return VALUES[pattern];
    }

    /** Rounds a value that is not a NaN. A sum or product of two halves may be rounded to a float first. */
    public static int fromFloat(float value) {
        int raw = Float.floatToRawIntBits(value);
        int size = raw & 0x7FFFFFFF;
        int sign = raw >>> 16 & 0x8000;
        if (size < 0x38800000) {
            // Beside one half, a float's last place is 2^-24: the spacing of subnormals.
            return sign | (Float.floatToRawIntBits(Math.abs(value) + 0.5f) - 0x3F000000);
        }
        return sign | Math.min((size - 0x38000000 + 0xFFF + (size >> 13 & 1)) >> 13, 0x7C00);
    }

    @Override
    public String label() {
        return "float16";
    }

    @Override
    public int encode(double value) {
        return FloatFormat.FP16.encode(value);
    }

    @Override
    public double decode(int pattern) {
        return VALUES[pattern];
    }

    @Override
    public int add(int x, int y) {
        float sum = VALUES[x] + VALUES[y];
        return Float.isNaN(sum) ? notANumber(x, y) : fromFloat(sum);
    }

    @Override
    public int multiply(int x, int y) {
        float product = VALUES[x] * VALUES[y];
        return Float.isNaN(product) ? notANumber(x, y) : fromFloat(product);
    }

    @Override
    public int reread(int pattern) {
        return isNaN(pattern) ? pattern | QUIET : pattern;
    }

    private static int notANumber(int x, int y) {
        if (isNaN(x)) {
            return x | QUIET;
        }
        return isNaN(y) ? y | QUIET : INVALID;
    }

    private static boolean isNaN(int pattern) {
        return (pattern & 0x7FFF) > 0x7C00;
    }

    @Override
    public String roleOf(int bit) {
        return bit == 15 ? "sign" : bit >= 10 ? "exponent" : "mantissa";
    }
}
