package dev.orrery.model.workload;

import dev.orrery.model.problem.Names;

/** The rate of a device that a recorded kernel's time is taken to follow, so that another device can reprice it. */
public enum Peak {
    /** Tensor cores, by their 16-bit rate. */
    MATRIX,
    FP32,
    FP64,
    MEMORY;

    /** The attribute of a workload whose kernels are to be repriced for the machine's device. */
    public static final String REPRICE = "reprice_kernels";

    /** About what an empty kernel takes on any GPU. */
    private static final double SHORTEST_KERNEL_SECONDS = 2e-6;

    private final String category = Names.normalise(name()) + " kernel";

    /** A kernel's time on a device whose peak is so many times the recorded one's. */
    public static double reprice(double seconds, double ratio) {
        return Math.max(seconds / ratio, Math.min(seconds, SHORTEST_KERNEL_SECONDS));
    }

    /** The category of the kernels that follow this rate. */
    public String category() {
        return category;
    }

    /** The workload's attribute that gives this rate of the recorded GPU, in flops or bytes a second. */
    public String attribute() {
        return "recorded_" + Names.normalise(name()) + "_peak";
    }
}
