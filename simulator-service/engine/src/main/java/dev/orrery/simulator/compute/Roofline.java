package dev.orrery.simulator.compute;

import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Picos;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.NumberType;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.gpu.v1.GemmTime;
import dev.orrery.simulator.machine.Device;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A kernel takes its launch, and then the longer of its arithmetic and its memory traffic (Williams et al., 2009). The
 * GEMM model's time stands in for the arithmetic where there is one.
 */
final class Roofline {
    final ShapedKernels shaped;

    private final Device device;
    private final Warnings warnings;

    Roofline(Device device, Warnings warnings) {
        this.device = device;
        this.warnings = warnings;
        shaped = new ShapedKernels(device);
    }

    ComputeModel.Price price(Instruction instruction) {
        double arithmetic = Math.max(
                leastSeconds(instruction) / efficiency(instruction),
                instruction.transcendentals() / device.transcendentalRate());
        GemmTime gemm = shaped.timeOf(instruction);
        // The GEMM model has its own account of memory; the peak still bounds whatever is fused with the product.
        double memoryRate = device.memoryRate() * (gemm == null ? device.memoryEfficiency() : 1);
        double memory = (instruction.bytesIn() + instruction.bytesOut()) / memoryRate;
        double work = Math.max(Math.max(arithmetic, memory), gemm == null ? 0 : gemm.getSeconds());
        Bound bound =
                device.launchSeconds() > work ? Bound.LAUNCH : arithmetic >= memory ? Bound.COMPUTE : Bound.MEMORY;
        if (gemm != null && gemm.getSeconds() == work) {
            bound = gemm.getLaunchBound() ? Bound.LAUNCH : gemm.getMemoryBound() ? Bound.MEMORY : Bound.COMPUTE;
        }
        return new ComputeModel.Price(Picos.toDo(device.launchSeconds() + work, device.speed()), bound);
    }

    /** The type whose matrix rate an instruction runs at, if any. */
    static @Nullable NumberType matrixType(Device device, Instruction instruction) {
        for (NumberType stand : onMatrixUnits(instruction) ? standIns(typeOf(instruction)) : List.<NumberType>of()) {
            if (device.matrixRates().containsKey(stand)) {
                return stand;
            }
        }
        return null;
    }

    private double efficiency(Instruction instruction) {
        if (!onMatrixUnits(instruction)) {
            return 1;
        }
        return switch (instruction.category()) {
            case Workload.ATTENTION -> device.attentionEfficiency();
            case Workload.PORTABLE_ATTENTION -> device.portableAttentionEfficiency();
            default -> device.matrixEfficiency();
        };
    }

    private static NumberType typeOf(Instruction instruction) {
        return instruction.type() == null ? NumberType.BF16 : instruction.type();
    }

    /** Its flops over the peak. */
    double leastSeconds(Instruction instruction) {
        return instruction.flops() == 0 ? 0 : instruction.flops() / peak(instruction);
    }

    /** An instruction that names no type, as in ParaGraph's files, is taken to run at the device's headline rate. */
    private static boolean onMatrixUnits(Instruction instruction) {
        return instruction.matrix() || instruction.type() == null;
    }

    double peak(Instruction instruction) {
        NumberType type = typeOf(instruction);
        NumberType stand = matrixType(device, instruction);
        if (stand != null) {
            if (stand.bytes() != type.bytes()) {
                warnings.add(device.name() + " has no " + type.label() + " rate, so " + stand.label() + "'s is used.");
            }
            return device.matrixRates().getOrDefault(stand, 0.0);
        }
        Map<NumberType, Double> vector = device.vectorRates();
        if (type == NumberType.FP64 && !vector.containsKey(type)) {
            warnings.add(
                    device.name() + " has no fp64 rate, so fp32's is used, which is too fast. Set device.vector.fp64.");
        }
        return vector.getOrDefault(type, vector.getOrDefault(NumberType.FP32, 0.0));
    }

    private static List<NumberType> standIns(NumberType type) {
        return switch (type) {
            case FP4, FP8, INT8 -> List.of(type, NumberType.FP8, NumberType.BF16, NumberType.FP16);
            case FP16, BF16 -> List.of(type, NumberType.BF16, NumberType.FP16);
            case TF32 -> List.of(type, NumberType.FP32);
            case FP32, FP64 -> List.of(type);
        };
    }
}
