package dev.orrery.simulator.compute;

import com.google.common.primitives.Doubles;
import dev.orrery.hardware.Chip;
import dev.orrery.model.kernel.Kernel;
import dev.orrery.model.kernel.Peak;
import dev.orrery.model.kernel.Recorded;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Workload;
import dev.orrery.simulator.machine.Machine;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Carries the kernel times of a profiled run over to another GPU, by the ratio of the two GPUs' peaks. */
public final class Repricing {
    public static final Repricing NONE = new Repricing();

    /** The recorded GPU's rates. */
    private final Map<Peak, Double> rates = new EnumMap<>(Peak.class);

    private Repricing() {}

    /** The device is one of the machine's. Only the peaks that the machine's own description gives are used. */
    public static Repricing of(Workload workload, Machine machine, Chip device, Warnings warnings) {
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
                repricing.rates.put(peak, recorded);
            }
        }
        String gpu = facts.getOrDefault(Workload.RECORDED_GPU, "");
        String source = gpu.isEmpty() ? "the trace's device" : gpu;
        if (repricing.rates.isEmpty()) {
            warnings.add("The peaks of " + source + " are not known, so kernels keep their recorded times on "
                    + machine.name() + ". Set trace.recorded_gpu, or trace.matrix_speed and trace.memory_speed.");
        } else if (repricing.rates.keySet().stream()
                .anyMatch(peak -> Math.abs(repricing.ratio(peak, device) - 1) > 1e-9)) {
            warnings.add("Kernels recorded on " + source + " are repriced for " + device.name()
                    + " by the ratio of peaks: GEMMs run "
                    + Units.number(repricing.ratio(Peak.MATRIX, device)) + " times as fast, and memory-bound kernels "
                    + Units.number(repricing.ratio(Peak.MEMORY, device))
                    + " times. A real kernel may reach another share of the new peak.");
        }
        return repricing;
    }

    /** A recorded computation. One that follows no known rate counts as recorded on this chip. */
    Kernel kernelOf(Instruction instruction, Chip device) {
        for (Map.Entry<Peak, Double> rate : rates.entrySet()) {
            if (rate.getKey().category().equals(instruction.category())) {
                return new Recorded(instruction.seconds(), rate.getKey(), rate.getValue()).kernel();
            }
        }
        return new Recorded(instruction.seconds(), Peak.MEMORY, device.peaks().memoryRate()).kernel();
    }

    private double ratio(Peak peak, Chip device) {
        double own = device.peaks().rateOf(peak);
        return own / rates.getOrDefault(peak, own);
    }

    private static boolean describes(Machine machine, Peak peak) {
        return !machine.deviceAssumed()
                || machine.config()
                        .section("device")
                        .find(peak == Peak.MEMORY ? "memory_rate" : "matrix")
                        .isPresent();
    }
}
