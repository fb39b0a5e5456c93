package dev.orrery.model.kernel;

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

    private final String category = Names.normalise(name()) + " kernel";

    /** The category of the kernels that follow this rate. */
    public String category() {
        return category;
    }

    /** The workload's attribute that gives this rate of the recorded GPU, in flops or bytes a second. */
    public String attribute() {
        return "recorded_" + Names.normalise(name()) + "_peak";
    }
}
