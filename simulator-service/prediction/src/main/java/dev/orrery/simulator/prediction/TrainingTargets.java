package dev.orrery.simulator.prediction;

import dev.orrery.hardware.Chip;
import dev.orrery.llm.layout.Device;
import dev.orrery.model.config.Config;
import dev.orrery.model.kernel.Kernel;
import dev.orrery.proto.graph.v1.TrainingTarget;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.machine.Machine;
import dev.orrery.simulator.topology.Level;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Describes a machine as the choice of a training layout needs it. */
public final class TrainingTargets {
    private static final int UNBOUNDED = 1 << 30;

    private TrainingTargets() {}

    /** With 0 nodes, the machine has its own size, or else an open one. */
    public static TrainingTarget of(Machine machine, int nodes) {
        Chip device = machine.device();
        List<Level> levels = machine.levels();
        int size = nodes != 0 ? nodes : machine.fixedNodes().orElse(0);
        int nodeRanks = Cluster.ranksOn(machine, 1);
        TrainingTarget.Builder target = TrainingTarget.newBuilder()
                .setRankCount(size == 0 ? 0 : Cluster.ranksOn(machine, size))
                .setSoftware(machine.deviceConfig()
                        .find("training_software")
                        .map(Config::text)
                        .orElse(""))
                .setNodeRankCount(nodeRanks)
                .setScaleUpRankCount(
                        levels.size() == 1 ? levels.get(0).size().orElse(UNBOUNDED) : ranksIn(levels.get(1), machine))
                .setAlignsGroups(Cluster.rackRanks(machine) > 0
                        && levels.get(levels.size() - 1).size().isEmpty())
                .setMemoryBytes(device.peaks().memoryBytes())
                .setMemoryBytesPerSecond(device.peaks().memoryRate())
                .setScaleUpBytesPerSecond(rateOf(levels.get(0)))
                .setScaleOutBytesPerSecond(rateOf(levels.get(Math.min(1, levels.size() - 1))));
        for (Level level : levels.subList(1, levels.size())) {
            if (rateOf(level) > 0) {
                target.addOuterLevelsBuilder()
                        .setMemberRankCount(ranksIn(level, machine))
                        .setLinkBytesPerSecond(level.rate())
                        .setRankBytesPerSecond(level.deviceRate())
                        .setLatencySeconds(level.crossingSeconds());
            }
        }
        device.peaks().gemmRates().forEach((type, rate) -> target.putFlopsPerSecond(type.label(), rate));
        return target.build();
    }

    /** A machine's chip, as the planner asks it for prices. */
    public static Device deviceOf(Machine machine) {
        return deviceOf(machine.device(), 1);
    }

    /** The slowest of so many such chips. */
    public static Device deviceOf(Chip chip, int ranks) {
        double clock = chip.sustained().over(Double.POSITIVE_INFINITY, ranks);
        // The layouts of one search share most of their kernels.
        Map<Kernel, Double> prices = new ConcurrentHashMap<>();
        return new Device(
                chip.peaks().memoryBytes(),
                chip.peaks().gemmRates().keySet(),
                kernel -> prices.computeIfAbsent(
                        kernel, unseen -> chip.price(unseen, clock).seconds()),
                chip::overlapSeconds,
                chip.runtime()::bytes);
    }

    /** The ranks in one member of a level. */
    private static int ranksIn(Level level, Machine machine) {
        int nodes = (int) level.span() / machine.devicesPerNode();
        return nodes == 0 ? (int) level.span() : Cluster.ranksOn(machine, nodes);
    }

    /** A level that lists its links has no one rate, and then the generator assumes one. */
    private static double rateOf(Level level) {
        return level.config().find("rate").isPresent() ? level.rate() : 0;
    }
}
