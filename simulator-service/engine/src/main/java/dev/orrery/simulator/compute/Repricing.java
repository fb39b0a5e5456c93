package dev.orrery.simulator.compute;

import com.google.common.primitives.Doubles;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.NumberType;
import dev.orrery.model.workload.Peak;
import dev.orrery.model.workload.Workload;
import dev.orrery.simulator.machine.Device;
import dev.orrery.simulator.machine.Machine;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Carries the kernel times of a profiled run over to another GPU, by the ratio of the two GPUs' peaks. */
public final class Repricing {
    public static final Repricing NONE = new Repricing();

    private final Map<String, Double> ratioByCategory = new HashMap<>();

    private Repricing() {}

    /** The device is one of the machine's. Only the peaks that the machine's own description gives are used. */
    public static Repricing of(Workload workload, Machine machine, Device device, Warnings warnings) {
        Map<String, String> facts = workload.attributes();
        List<Peak> described = Stream.of(Peak.values())
                .filter(peak -> describes(machine, peak))
                .toList();
        if (!facts.containsKey(Peak.REPRICE) || described.isEmpty()) {
            return NONE;
        }
        Repricing repricing = new Repricing();
        for (Peak peak : described) {
            Double recorded = Doubles.tryParse(facts.getOrDefault(peak.attribute(), ""));
            if (recorded != null && recorded > 0) {
                repricing.ratioByCategory.put(peak.category(), rate(device, peak) / recorded);
            }
        }
        String gpu = facts.getOrDefault(Workload.RECORDED_GPU, "");
        String source = gpu.isEmpty() ? "the trace's device" : gpu;
        if (repricing.ratioByCategory.isEmpty()) {
            warnings.add("The peaks of " + source + " are not known, so kernels keep their recorded times on "
                    + machine.name() + ". Set trace.recorded_gpu, or trace.matrix_speed and trace.memory_speed.");
        } else if (repricing.ratioByCategory.values().stream().anyMatch(ratio -> Math.abs(ratio - 1) > 1e-9)) {
            warnings.add("Kernels recorded on " + source + " are repriced for " + device.name()
                    + " by the ratio of peaks: GEMMs run "
                    + Units.number(repricing.ratio(Peak.MATRIX)) + " times as fast, and memory-bound kernels "
                    + Units.number(repricing.ratio(Peak.MEMORY))
                    + " times. A real kernel may reach another share of the new peak.");
        }
        return repricing;
    }

    /** The time of a recorded computation. */
    double seconds(Instruction instruction) {
        Double ratio = ratioByCategory.get(instruction.category());
        return ratio == null ? instruction.seconds() : Peak.reprice(instruction.seconds(), ratio);
    }

    private double ratio(Peak peak) {
        return ratioByCategory.getOrDefault(peak.category(), 1.0);
    }

    private static boolean describes(Machine machine, Peak peak) {
        return !machine.deviceAssumed()
                || machine.config()
                        .section("device")
                        .find(peak == Peak.MEMORY ? "memory_rate" : "matrix")
                        .isPresent();
    }

    private static double rate(Device device, Peak peak) {
        return switch (peak) {
            case MATRIX -> ComputeModel.peak(device, NumberType.BF16);
            case FP32 -> ComputeModel.peak(device, NumberType.FP32);
            case FP64 -> ComputeModel.peak(device, NumberType.FP64);
            case MEMORY -> device.memoryRate();
        };
    }
}
