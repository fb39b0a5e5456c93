package dev.orrery.llm.work;

import dev.orrery.model.kernel.Gemm;
import dev.orrery.model.kernel.GroupedGemm;
import dev.orrery.model.kernel.Kernel;
import dev.orrery.model.kernel.NumberType;
import dev.orrery.model.workload.Opcode;

/** A kernel or a collective, before it has ranks or operands. */
public sealed interface Work {
    record Compute(String name, String category, Kernel kernel) implements Work {}

    /** Its bytes are the whole buffer. */
    record Collective(String name, Opcode opcode, Axis axis, double bytes) implements Work {}

    static Compute pointwise(String name, double bytes) {
        return new Compute(name, "pointwise", Kernel.pointwise(bytes));
    }

    static Compute gemm(String name, Gemm gemm, NumberType type, double resultBytes) {
        return new Compute(name, "matmul", Kernel.of(gemm, type, gemm.bytes(type, resultBytes)));
    }

    static Compute groupedGemm(String name, Gemm experts, NumberType type, double resultBytes) {
        return new Compute(name, "matmul", Kernel.of(new GroupedGemm(experts), type, experts.bytes(type, resultBytes)));
    }
}
