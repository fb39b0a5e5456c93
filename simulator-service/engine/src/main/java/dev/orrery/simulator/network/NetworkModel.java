package dev.orrery.simulator.network;

import dev.orrery.model.problem.Names;
import java.util.List;

/** Every built-in model of the network. They share fairly, and differ in which links they share. */
public enum NetworkModel {
    /** Every link of a route is shared. */
    FLOW,
    /** Only the sender's and the receiver's own ports are shared; any other link just limits a message's rate. */
    ANALYTIC;

    public static NetworkModel named(String name) {
        return name.isEmpty()
                ? FLOW
                : Names.choose("network model", name, List.of(values()), model -> Names.normalise(model.name()));
    }
}
