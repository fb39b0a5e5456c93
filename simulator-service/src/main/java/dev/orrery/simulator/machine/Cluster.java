package dev.orrery.simulator.machine;

import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Units;
import dev.orrery.simulator.topology.Fabric;
import java.util.List;

/** A machine built at one size, with ranks placed on it. For one thread. */
public final class Cluster {
    private final Machine machine;
    private final int nodeCount;
    private final Fabric fabric;
    private final int[] deviceOfRank;
    private final DeviceOverrides changed;

    private Cluster(Machine machine, Placement placement, int nodeCount, int rankCount) {
        this.machine = machine;
        this.nodeCount = nodeCount;
        int devices = nodeCount * machine.devicesPerNode();
        Config overrides = machine.config().section("overrides").allowing("devices", "links");
        fabric = new Fabric(machine.levels(), devices, overrides.section("links"));
        deviceOfRank = placement.devices(rankCount, nodeCount);
        changed = new DeviceOverrides(machine, overrides.section("devices"), devices);
    }

    /** Places so many ranks. With 0 nodes the machine has its own size, or else as many as the ranks need. */
    public static Cluster forRanks(Machine machine, int nodes, int rankCount) {
        Placement placement = placementOf(machine);
        int needed = placement.nodesFor(rankCount);
        int nodeCount =
                checked(machine, nodes != 0 ? nodes : machine.fixedNodes().orElse(needed));
        if (nodeCount < needed) {
            String key = nodes != 0
                    ? "--nodes"
                    : machine.config().find("nodes").isPresent() ? "nodes" : "the network's size";
            throw Problem.badInput(
                            "TOO_FEW_DEVICES",
                            "The workload needs " + Units.count(rankCount, "rank") + " on "
                                    + Units.count(needed, "node")
                                    + ", but " + machine.name() + " has " + Units.count(nodeCount, "node") + " of "
                                    + Units.count(machine.devicesPerNode(), "device") + ". Raise " + key + ".")
                    .with("needed", rankCount)
                    .with("available", placement.ranksOn(nodeCount));
        }
        return new Cluster(machine, placement, nodeCount, rankCount);
    }

    /** Fills the machine with ranks. With 0 nodes it has its own size, or else one node. */
    public static Cluster filled(Machine machine, int nodes) {
        int nodeCount =
                checked(machine, nodes != 0 ? nodes : machine.fixedNodes().orElse(1));
        return forRanks(machine, nodeCount, placementOf(machine).ranksOn(nodeCount));
    }

    /** The ranks that fill so many nodes. */
    public static int ranksOn(Machine machine, int nodes) {
        return placementOf(machine).ranksOn(checked(machine, nodes));
    }

    public Machine machine() {
        return machine;
    }

    public int nodeCount() {
        return nodeCount;
    }

    public int rankCount() {
        return deviceOfRank.length;
    }

    public Fabric fabric() {
        return fabric;
    }

    public int deviceOf(int rank) {
        return deviceOfRank[rank];
    }

    /** The distinct devices, the usual one first. */
    public List<Device> kinds() {
        return changed.kinds;
    }

    /** The index in {@link #kinds} of a rank's device. */
    public int kindOf(int rank) {
        return changed.kindOfDevice[deviceOfRank[rank]];
    }

    private static Placement placementOf(Machine machine) {
        return new Placement(machine.config().section("placement"), machine.devicesPerNode());
    }

    private static int checked(Machine machine, int nodeCount) {
        if (nodeCount < 1) {
            throw Problem.badInput("BAD_VALUE", "--nodes is " + nodeCount + ". Give 1 or more.");
        }
        long devices = (long) nodeCount * machine.devicesPerNode();
        Limit.RANKS.check(devices, "A machine of " + Units.count(devices, "device"));
        if (devices > machine.room()) {
            throw machine.config()
                    .get("network")
                    .problem("the sizes of the levels leave room for " + machine.room() + " devices, and " + nodeCount
                            + " nodes have " + devices + ". Raise or remove the outermost size.");
        }
        return nodeCount;
    }
}
