package dev.orrery.simulator.plan;

/** Round figures for the bytes that a simulation holds. {@code benchmarks/run admission claims} checks their sum. */
public final class Footprint {
    /** An element of a flat array, with room to grow: a hop of a route, or an edge. */
    public static final long SLOT = 12;

    /** An item with a place in several arrays: a link, a vertex, or a rank in a group. */
    public static final long ROW = 40;

    /** A small object: a flow, a queue, an endpoint, or a step of a schedule. */
    public static final long OBJECT = 125;

    /** A class of ranks or a channel, with what it owns. */
    static final long ACTOR = 1000;

    private Footprint() {}
}
