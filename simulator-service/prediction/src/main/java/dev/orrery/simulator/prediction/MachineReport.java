package dev.orrery.simulator.prediction;

import dev.orrery.hardware.Chip;
import dev.orrery.proto.simulator.v1.Machine;
import dev.orrery.proto.simulator.v1.NetworkMap;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.machine.NetworkPrices;
import dev.orrery.simulator.topology.Fabric;
import dev.orrery.simulator.topology.NetworkMaps;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/** Describes a machine in the API's terms. */
public final class MachineReport {
    private MachineReport() {}

    public static Machine of(Cluster cluster) {
        Machine.Builder machine = Machine.newBuilder()
                .setName(cluster.machine().name())
                .setDescription(cluster.machine().description())
                .setNodeCount(cluster.nodeCount())
                .setDeviceCount(cluster.nodeCount() * cluster.machine().devicesPerNode())
                .setDevicesPerNode(cluster.machine().devicesPerNode())
                .setAlgorithm(cluster.machine().library().algorithm());
        Chip device = cluster.machine().device();
        var chip = machine.getDeviceBuilder()
                .setName(device.name())
                .setMemoryBytes(device.peaks().memoryBytes())
                .setMemoryBytesPerSecond(device.peaks().memoryRate());
        device.peaks().matrix().forEach((type, rate) -> chip.putMatrixFlopsPerSecond(type.label(), rate));
        for (Fabric.Census census : cluster.fabric().census()) {
            machine.addLevelsBuilder()
                    .setName(census.level().name())
                    .setTopology(census.level().topology())
                    .setBytesPerSecond(census.level().rate())
                    .setSwitchCount(census.switchCount())
                    .setLinkCount(census.cableCount())
                    .setBisectionBytesPerSecond(census.bisectionRate());
        }
        return machine.setNetworkPricePerHour(NetworkPrices.of(
                                cluster.machine().config().section("prices"),
                                cluster.machine().levels())
                        .perHour(cluster.fabric().census()))
                .build();
    }

    /** The load gives each link's utilisation. */
    public static List<NetworkMap> maps(Cluster cluster, IntToDoubleFunction load) {
        return NetworkMaps.of(
                cluster.fabric(), cluster.nodeCount() * cluster.machine().devicesPerNode(), load);
    }
}
