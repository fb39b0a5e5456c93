package dev.orrery.model.kernel;

import dev.orrery.model.problem.Names;
import java.util.List;
import java.util.Locale;

/** The type of a kernel's operands, which decides their size and the peak rate. Sizes include the scales. */
public enum NumberType {
    FP64(8),
    FP32(4),
    TF32(4),
    FP16(2),
    BF16(2),
    /** With one scale for each tensor. */
    FP8(1),
    INT8(1),
    FP4(0.5),
    /** With a scale for each token and each output. */
    FP8_ROW(1),
    /** DeepSeek's: an fp32 scale for 128 activations, and for 128 x 128 weights. */
    FP8_BLOCK(1 + 4.0 / 128, 1 + 4.0 / (128 * 128)),
    MXFP8(1 + 1.0 / 32),
    NVFP4(0.5 + 1.0 / 16),
    MXFP4(0.5 + 1.0 / 32),
    /** Weights only, with a 16-bit scale for 128. They are widened on the way to the matrix units. */
    INT4(2, 0.5 + 2.0 / 128);

    private final double bytes;
    private final double weightBytes;
    private final String label = name().toLowerCase(Locale.ROOT);

    NumberType(double bytes) {
        this(bytes, bytes);
    }

    NumberType(double bytes, double weightBytes) {
        this.bytes = bytes;
        this.weightBytes = weightBytes;
    }

    public static NumberType named(String name) {
        return Names.choose("number type", name, List.of(values()), NumberType::label);
    }

    public String label() {
        return label;
    }

    /** Of an activation. */
    public double bytes() {
        return bytes;
    }

    public double weightBytes() {
        return weightBytes;
    }

    /** The type that is multiplied, and that a data sheet gives a rate for. */
    public NumberType arithmetic() {
        return switch (this) {
            case FP8_ROW, FP8_BLOCK, MXFP8 -> FP8;
            case NVFP4, MXFP4 -> FP4;
            case INT4 -> BF16;
            default -> this;
        };
    }

    /** Whether operands are cast to it for each GEMM, while activations stay in 16 bits. */
    public boolean isQuantised() {
        return bytes < 2;
    }
}
