package dev.orrery.simulator.compute;

/** What decides an instruction's time. */
public enum Bound {
    COMPUTE,
    MEMORY,
    LAUNCH,
    RECORDED,
    BANDWIDTH,
    LATENCY
}
