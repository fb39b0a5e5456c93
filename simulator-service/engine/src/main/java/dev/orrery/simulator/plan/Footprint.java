package dev.orrery.simulator.plan;

/** The bytes that a simulation holds for each thing in it, from the fields of its arrays and objects, with room to grow. */
public final class Footprint {
    /** Its record, and its rows in {@link Code} and in the engine. */
    static final long INSTRUCTION = 300;
    /** A rank's place in its groups. */
    static final long ATTACHMENT = 48;
    /** A group or a pair. */
    static final long COMMUNICATOR = 64;
    /** A link of the machine, used or not. */
    static final long LINK = 48;
    /** A flow of a pattern, which like groups share. */
    static final long PATTERN_FLOW = 24;
    /** One link of one real flow's route. */
    static final long HOP = 12;
    /** A vertex and an edge of the graph that is folded. */
    static final long VERTEX = 36;

    static final long EDGE = 16;
    /** What is simulated, once folded: a class of ranks, each of its endpoints, a channel, a flow, and each link of its route. */
    static final long ACTOR = 1200;

    static final long ENDPOINT = 100;
    static final long CHANNEL = 800;
    static final long FLOW_CLASS = 100;
    static final long FLOW_CLASS_HOP = 12;
    /** What the engine makes on first use: where an instruction meets its peers, a step of a schedule, and that step's flow. */
    public static final long QUEUE = 200;

    public static final long QUEUE_ENDPOINT = 8;
    public static final long TRANSFER_STEP = 160;
    public static final long FLOW = 120;
    /** A step of the critical path, as one class of ranks has it so far. */
    public static final long TRAIL_STEP = 32;
    /** A rank's number for an instruction with no tag. */
    public static final long ORDINAL = 32;

    private Footprint() {}
}
