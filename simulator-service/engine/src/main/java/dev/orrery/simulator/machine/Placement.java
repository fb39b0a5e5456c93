package dev.orrery.simulator.machine;

import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Limit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Which device each rank runs on. */
final class Placement {
    private static final String ALIGNED = "aligned";

    private final Config config;
    private final int devicesPerNode;
    private final int ranksPerNode;

    Placement(Config config, int devicesPerNode) {
        this.config = config.allowing("order", "seed", "ranks_per_node", "devices");
        this.devicesPerNode = devicesPerNode;
        ranksPerNode = config.find("ranks_per_node")
                .map(count -> (int) count.whole(1, devicesPerNode))
                .orElse(devicesPerNode);
        if (config.find("devices").isPresent() && config.keys().size() > 1) {
            throw config.get("devices").problem("a list of devices leaves nothing for the other keys. Remove them.");
        }
    }

    /** The ranks that fill so many nodes. */
    int ranksOn(int nodes) {
        return config.find("devices").map(list -> list.items().size()).orElse(nodes * ranksPerNode);
    }

    int nodesFor(int ranks) {
        if (config.find("devices").isPresent()) {
            return IntStream.of(listed(ranks)).max().orElse(0) / devicesPerNode + 1;
        }
        return (ranks - 1) / ranksPerNode + 1;
    }

    /** Whether ranks may skip some of a rack's nodes, to keep their groups whole. */
    boolean aligns() {
        return config.find("devices").isEmpty() && order().equals(ALIGNED);
    }

    /** So many ranks at the start of each rack. */
    int[] devices(int ranks, int ranksPerRack, int rackDevices) {
        return IntStream.range(0, ranks)
                .map(rank -> rank / ranksPerRack * rackDevices
                        + rank % ranksPerRack / ranksPerNode * devicesPerNode
                        + rank % ranksPerNode)
                .toArray();
    }

    int[] devices(int ranks, int nodes) {
        if (config.find("devices").isPresent()) {
            return listed(ranks);
        }
        String order = order();
        List<Integer> shuffled =
                new ArrayList<>(IntStream.range(0, nodes).boxed().toList());
        if (order.equals("random")) {
            long seed = config.find("seed").map(n -> n.whole(0, Long.MAX_VALUE)).orElse(0L);
            Collections.shuffle(shuffled, new Random(seed));
        }
        boolean dealt = order.equals("round-robin");
        return IntStream.range(0, ranks)
                .map(rank -> dealt
                        ? rank % nodes * devicesPerNode + rank / nodes
                        : shuffled.get(rank / ranksPerNode) * devicesPerNode + rank % ranksPerNode)
                .toArray();
    }

    private String order() {
        return config.find("order")
                .map(name -> name.choice("order", List.of(ALIGNED, "packed", "round-robin", "random"), each -> each))
                .orElse(ALIGNED);
    }

    private int[] listed(int ranks) {
        Config list = config.get("devices");
        List<Config> items = list.items();
        if (items.size() < ranks) {
            throw list.problem("this places " + items.size() + " ranks, and the workload has " + ranks + ".");
        }
        int[] devices = new int[ranks];
        BitSet taken = new BitSet();
        for (int rank = 0; rank < ranks; rank++) {
            devices[rank] = items.get(rank).indexWithin(Limit.RANKS);
            if (taken.get(devices[rank])) {
                throw items.get(rank).problem("device " + devices[rank] + " has a rank already. Choose another.");
            }
            taken.set(devices[rank]);
        }
        return devices;
    }
}
