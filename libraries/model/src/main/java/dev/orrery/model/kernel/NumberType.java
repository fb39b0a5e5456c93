package dev.orrery.model.kernel;

import dev.orrery.model.problem.Names;
import java.util.List;

/** The type that an instruction computes in, which decides the peak rate. */
public enum NumberType {
    FP64(8),
    FP32(4),
    TF32(4),
    FP16(2),
    BF16(2),
    FP8(1),
    INT8(1),
    FP4(0.5);

    private final double bytes;
    private final String label = Names.normalise(name());

    NumberType(double bytes) {
        this.bytes = bytes;
    }

    public static NumberType named(String name) {
        return Names.choose("number type", name, List.of(values()), NumberType::label);
    }

    public String label() {
        return label;
    }

    public double bytes() {
        return bytes;
    }

    /** Whether operands are cast to it for each GEMM, while activations stay in 16 bits. */
    public boolean isQuantised() {
        return bytes < 2;
    }
}
