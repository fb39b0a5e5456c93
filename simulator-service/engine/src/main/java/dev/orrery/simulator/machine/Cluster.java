package dev.orrery.simulator.machine;

import dev.orrery.hardware.Chip;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.Workload;
import dev.orrery.simulator.topology.Fabric;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A machine built at one size, with ranks placed on it. For one thread. */
public final class Cluster {
    private final Machine machine;
    private final int nodeCount;
    private final List<Epoch> epochs;
    private final int[] deviceOfRank;
    private final List<Chip> kinds;
    private final String idleDevices;

    /** The network reaches more nodes than the job has, if that skips some. */
    private Cluster(Machine machine, int nodeCount, int reachedNodes, int[] deviceOfRank, String idleDevices) {
        this.machine = machine;
        this.nodeCount = nodeCount;
        this.deviceOfRank = deviceOfRank;
        this.idleDevices = idleDevices;
        Map<Chip, Integer> numbers = new LinkedHashMap<>(Map.of(machine.device(), 0));
        epochs = Epoch.all(machine, reachedNodes * machine.devicesPerNode(), numbers);
        kinds = List.copyOf(numbers.keySet());
    }

    /** Places a workload's ranks, by default so that its groups lie inside racks. */
    public static Cluster of(Machine machine, int nodes, Workload workload, Warnings warnings) {
        int ranks = workload.rankCount();
        int capacity = rackRanks(machine);
        int used = capacity == 0 || ranks <= capacity
                ? capacity
                : Racks.ranksInEach(workload, capacity, ranksOn(machine, 1));
        if (used == capacity) {
            return forRanks(machine, nodes, ranks);
        }
        int rack = machine.levels().get(0).size().orElseThrow();
        int racks = (ranks - 1) / used + 1;
        if ((long) racks * rack > machine.room()) {
            warnings.add(
                    "Some groups straddle two racks, which is slow. Keeping them whole takes " + racks + " racks with "
                            + used + " ranks each, and the network has room for " + machine.room() / rack
                            + ". Use fewer ranks, or groups whose sizes divide " + capacity + ".");
            return forRanks(machine, nodes, ranks);
        }
        int nodeCount = nodesFor(machine, nodes, ranks);
        int taken = used / ranksOn(machine, 1) * machine.devicesPerNode();
        List<String> idle = IntStream.range(0, racks)
                .mapToObj(each -> (each * rack + taken) + "-" + ((each + 1) * rack - 1))
                .toList();
        warnings.add("To keep groups inside racks, the job takes " + taken + " of the " + rack + " devices in each of "
                + racks + " racks. That leaves " + Units.count((long) racks * (rack - taken), "device") + " idle: "
                + (racks > 4 ? idle.get(0) + ", " + idle.get(1) + " and so on" : String.join(", ", idle))
                + ". placement.order=packed fills every rack instead.");
        return new Cluster(
                machine,
                nodeCount,
                checked(machine, Math.max(nodeCount, racks * rack / machine.devicesPerNode())),
                placementOf(machine).devices(ranks, used, rack),
                String.join(",", idle));
    }

    /** Places so many ranks, whatever their groups. With 0 nodes the machine has its own size, or else as many as the ranks need. */
    public static Cluster forRanks(Machine machine, int nodes, int rankCount) {
        int nodeCount = nodesFor(machine, nodes, rankCount);
        return new Cluster(machine, nodeCount, nodeCount, placementOf(machine).devices(rankCount, nodeCount), "");
    }

    private static int nodesFor(Machine machine, int nodes, int rankCount) {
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
        return nodeCount;
    }

    /** The nodes that so many ranks need. */
    public static int nodesFor(Machine machine, int rankCount) {
        return placementOf(machine).nodesFor(rankCount);
    }

    /** The devices of a job's ranks, which the machine's placement lays on some nodes as if those were all. */
    public static int[] devicesOn(Machine machine, int[] nodes, int rankCount) {
        int each = machine.devicesPerNode();
        return IntStream.of(placementOf(machine).devices(rankCount, nodes.length))
                .map(device -> nodes[device / each] * each + device % each)
                .toArray();
    }

    /** Places each rank on a given device of a machine of so many nodes; with 0, its own size or else the least. */
    public static Cluster onDevices(Machine machine, int nodes, int[] deviceOfRank) {
        int needed = IntStream.of(deviceOfRank).max().orElse(0) / machine.devicesPerNode() + 1;
        int nodeCount =
                checked(machine, nodes != 0 ? nodes : machine.fixedNodes().orElse(needed));
        if (nodeCount < needed) {
            throw Problem.badInput(
                    "TOO_FEW_DEVICES",
                    "The jobs reach node " + (needed - 1) + ", but " + machine.name() + " has "
                            + Units.count(nodeCount, "node") + ". Move them, or use a larger machine.");
        }
        return new Cluster(machine, nodeCount, nodeCount, deviceOfRank, "");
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

    /** The ranks that fill a rack, if the machine has racks that a job may leave partly idle; otherwise 0. */
    public static int rackRanks(Machine machine) {
        int nodes = machine.levels().get(0).size().orElse(0) / machine.devicesPerNode();
        return nodes > 1 && machine.levels().size() > 1 && placementOf(machine).aligns() ? ranksOn(machine, nodes) : 0;
    }

    /** The same placement with no device or link that differs from the rest, unless that is this already. */
    public Optional<Cluster> asBuilt() {
        Config overrides = machine.config().section("overrides");
        boolean even = epochs.size() == 1
                && IntStream.range(0, rankCount()).allMatch(rank -> kindOf(rank) == kindOf(0))
                && overrides.section("links").keys().isEmpty();
        return even
                ? Optional.empty()
                : Optional.of(new Cluster(
                        machine.with(List.of("overrides=null")), nodeCount, reachedNodes(), deviceOfRank, idleDevices));
    }

    /** The same, but with hosts that take no time. */
    public Cluster withFreeHosts() {
        List<String> free = List.of("device.host={launch: 0 s, step: 0 s, link_rate: 1e18 B/s, memory_rate: 1e18 B/s}");
        return new Cluster(machine.with(free), nodeCount, reachedNodes(), deviceOfRank, idleDevices);
    }

    /** The nodes that the network joins: the job's, and any between them that it skips. */
    public int reachedNodes() {
        return epochs.get(0).devices.kindOfDevice.length / machine.devicesPerNode();
    }

    /** Those that were skipped to keep groups inside racks, as ranges. */
    public String idleDevices() {
        return idleDevices;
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

    /** As it is at time 0. */
    public Fabric fabric() {
        return epochs.get(0).fabric;
    }

    /** One, unless some override has a time. */
    public List<Epoch> epochs() {
        return epochs;
    }

    public int deviceOf(int rank) {
        return deviceOfRank[rank];
    }

    /** The distinct devices, the usual one first. */
    public List<Chip> kinds() {
        return kinds;
    }

    /** The index in {@link #kinds} of a rank's device at time 0. */
    public int kindOf(int rank) {
        return kindOf(rank, 0);
    }

    public int kindOf(int rank, int epoch) {
        return epochs.get(epoch).devices.kindOfDevice[deviceOfRank[rank]];
    }

    public boolean isDead(int rank, int epoch) {
        return epochs.get(epoch).devices.dead.get(deviceOfRank[rank]);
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
