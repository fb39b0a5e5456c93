package dev.orrery.simulator.network;

import dev.orrery.model.quantity.Picos;

/**
 * How long after its fair share has carried a flow the last of its packets arrives. The two constants are fitted to
 * htsim's shift and incast patterns, under its sender-based congestion control with packet trimming.
 *
 * @param payload the data in one packet, in bytes
 * @param unevenPicos the queue that one packet's choice of path leaves behind, which grows as a random walk does
 */
public record PacketTail(double payload, double unevenPicos, long roundTripPicos) {
    /** The share of its time that a flow loses to trimmed packets and to windows that overshoot, while it is held back. */
    private static final double LOSS = 0.085;
    /** Congestion control settles, so the loss stops at so many round trips. */
    private static final double ROUND_TRIPS = 3;

    long picos(double bytes, long congestedPicos) {
        double uneven = bytes > payload ? unevenPicos * Math.sqrt(bytes / payload) : 0;
        double lost = Math.min(LOSS * (double) congestedPicos, ROUND_TRIPS * (double) roundTripPicos);
        // Full queues keep every path busy, so they hide the unevenness.
        return Picos.roundUp(Math.max(uneven, lost));
    }
}
