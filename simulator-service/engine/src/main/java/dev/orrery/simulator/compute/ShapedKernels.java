package dev.orrery.simulator.compute;

import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Gemm;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.NumberType;
import dev.orrery.proto.gpu.v1.GemmShape;
import dev.orrery.proto.gpu.v1.GemmTime;
import dev.orrery.proto.gpu.v1.GpuDescription;
import dev.orrery.simulator.machine.Device;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The GEMM model's times for the instructions that carry a shape, asked for once. */
final class ShapedKernels {
    private static final long LONGEST_SIDE = 1L << 40;

    private record Key(Gemm gemm, NumberType type) {}

    private final Device device;
    private final Map<Key, GemmTime> times = new HashMap<>();

    ShapedKernels(Device device) {
        this.device = device;
    }

    void ask(Stream<Instruction> instructions, GemmTimer timer, Warnings warnings) {
        Device.Kernels kernels = device.kernels();
        if (kernels == null) {
            return;
        }
        List<Key> keys = instructions
                .flatMap(each -> Stream.ofNullable(keyOf(each)))
                .distinct()
                .toList();
        if (keys.isEmpty()) {
            return;
        }
        GpuDescription.Builder gpu = GpuDescription.newBuilder()
                .setLike(kernels.like())
                .setSmCount(kernels.smCount())
                .setL2Bytes(kernels.l2Bytes())
                .setMemoryBytesPerSecond(device.memoryRate())
                .setMatrixEfficiency(device.matrixEfficiency());
        device.matrixRates().forEach((type, rate) -> gpu.putPeakFlopsPerSecond(type.label(), rate));
        List<GemmTime> answers = timer.time(
                gpu.build(), keys.stream().map(ShapedKernels::shapeOf).toList());
        for (int i = 0; i < keys.size(); i++) {
            times.put(keys.get(i), answers.get(i));
            warnings.addAll(answers.get(i).getWarningsList());
        }
        if (kernels.smCount() > 0) {
            warnings.add("GEMM times on " + device.name() + " are scaled from measurements of " + kernels.like() + ".");
        }
    }

    @Nullable
    GemmTime timeOf(Instruction instruction) {
        return times.isEmpty() ? null : times.get(keyOf(instruction));
    }

    /** The model is of matrix units, so a product that runs on the vector units has none. */
    private @Nullable Key keyOf(Instruction instruction) {
        Gemm gemm = instruction.gemm();
        NumberType type = gemm == null ? null : Roofline.matrixType(device, instruction);
        if (gemm == null || type == null || instruction.flops() < gemm.flops() * (1 - 1e-6)) {
            return null;
        }
        boolean sound = Stream.of(gemm.m(), gemm.n(), gemm.k(), gemm.batch())
                .allMatch(side -> side >= 1 && side <= LONGEST_SIDE);
        return sound ? new Key(gemm, type) : null;
    }

    private static GemmShape shapeOf(Key key) {
        return GemmShape.newBuilder()
                .setM(key.gemm().m())
                .setN(key.gemm().n())
                .setK(key.gemm().k())
                .setBatch(key.gemm().batch())
                .setNumberType(key.type().label())
                .build();
    }
}
