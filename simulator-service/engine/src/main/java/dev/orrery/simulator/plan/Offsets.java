package dev.orrery.simulator.plan;

/** For lists that lie end to end in one array. */
final class Offsets {
    private Offsets() {}

    /** Turns each list's length into its end. Filling each list backwards then leaves its start. */
    static void accumulate(int[] lengths) {
        for (int i = 1; i < lengths.length; i++) {
            lengths[i] = Math.addExact(lengths[i], lengths[i - 1]);
        }
    }
}
