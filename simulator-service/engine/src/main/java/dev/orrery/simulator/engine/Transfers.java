package dev.orrery.simulator.engine;

import dev.orrery.model.quantity.Picos;
import dev.orrery.simulator.plan.Channel;
import dev.orrery.simulator.plan.CollectiveCall;
import dev.orrery.simulator.plan.CompiledSchedule;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Starts transfers and counts them. A collective that starts in an idle zone is taken to last as long as it did when it
 * last had the zone to itself. If anything else enters the zone before then, it is simulated after all.
 */
public final class Transfers {
    private static final long UNKNOWN = -1;

    /** The transfers of one schedule on one channel. */
    static final class Pool {
        final Channel channel;
        final CompiledSchedule schedule;
        private final Deque<Transfer> spare = new ArrayDeque<>(1);
        private long picosAlone = UNKNOWN;
        private long count;
        private double bytes;

        private Pool(Channel channel, CompiledSchedule schedule) {
            this.channel = channel;
            this.schedule = schedule;
        }
    }

    long simulatedFlows;

    private final Engine engine;
    private final List<Map<CollectiveCall, Pool>> collectives = new ArrayList<>();
    private final @Nullable Pool[] messages;
    private final List<Pool> pools = new ArrayList<>();
    private final int[] transfersInZone;
    /** The transfer that has had a zone to itself since it started. */
    private final @Nullable Transfer[] alone;

    private long reused;

    Transfers(Engine engine) {
        this.engine = engine;
        int channels = engine.plan.channels.size();
        engine.plan.channels.forEach(channel -> collectives.add(channel.pair ? Map.of() : new LinkedHashMap<>()));
        messages = new Pool[channels];
        transfersInZone = new int[channels];
        alone = new Transfer[channels];
    }

    public long simulatedFlows() {
        return simulatedFlows;
    }

    public long reusedCollectives() {
        return reused;
    }

    /** Messages between all the real ranks. */
    public long messageCount() {
        return (long) pools.stream()
                .mapToDouble(pool -> (double) pool.count * pool.channel.size * (double) pool.schedule.messageCount())
                .sum();
    }

    /** For each channel and each of its patterns, the whole buffers that one communicator has put through it. */
    public double[][] buffers() {
        double[][] buffers = engine.plan.channels.stream()
                .map(channel -> new double[channel.patterns.size()])
                .toArray(double[][]::new);
        for (Pool pool : pools) {
            if (buffers[pool.channel.number].length > 0) {
                addBuffers(pool.schedule.root(), pool.bytes, buffers[pool.channel.number]);
            }
        }
        return buffers;
    }

    void startCollective(Communication communication, CollectiveCall call) {
        Channel channel = communication.queue.channel;
        Pool pool = collectives.get(channel.number).get(call);
        if (pool == null) {
            pool = add(channel, channel.scheduleTable.scheduleOf(call));
            collectives.get(channel.number).put(call, pool);
        }
        Transfer transfer = enter(pool, communication, call.bytes());
        if (isAlone(transfer) && pool.picosAlone != UNKNOWN && engine.plan.options.fold()) {
            reused++;
            transfer.waitOut(pool.picosAlone);
        } else {
            transfer.simulate();
        }
    }

    void startMessage(Communication communication, double bytes, double recordedSeconds) {
        Channel channel = communication.queue.channel;
        Pool pool = messages[channel.number];
        if (pool == null) {
            pool = add(channel, channel.scheduleTable.message());
            messages[channel.number] = pool;
        }
        Transfer transfer = enter(pool, communication, bytes);
        alone[channel.zone()] = null;
        if (engine.plan.options.cluster() == null) {
            transfer.waitOut(Picos.of(recordedSeconds));
        } else {
            transfer.simulate();
        }
    }

    boolean isAlone(Transfer transfer) {
        return alone[transfer.channel.zone()] == transfer;
    }

    void end(Transfer transfer) {
        if (isAlone(transfer)) {
            transfer.pool.picosAlone = engine.clock.now - transfer.started;
            alone[transfer.channel.zone()] = null;
        }
        transfersInZone[transfer.channel.zone()]--;
        transfer.pool.spare.push(transfer);
    }

    void walk(Walk walk) {
        reused = walk.total(reused);
        for (Pool pool : pools) {
            pool.count = walk.total(pool.count);
            pool.bytes = walk.total(pool.bytes);
        }
    }

    private Pool add(Channel channel, CompiledSchedule schedule) {
        Pool pool = new Pool(channel, schedule);
        pools.add(pool);
        return pool;
    }

    private Transfer enter(Pool pool, Communication communication, double bytes) {
        int zone = pool.channel.zone();
        Transfer other = alone[zone];
        if (other != null && other.isWaitingOut()) {
            reused--;
            other.simulateAfterAll();
        }
        Transfer transfer = pool.spare.isEmpty() ? new Transfer(engine, pool) : pool.spare.pop();
        alone[zone] = transfersInZone[zone]++ == 0 ? transfer : null;
        pool.count++;
        pool.bytes += bytes;
        transfer.prepare(communication, bytes);
        return transfer;
    }

    private static void addBuffers(CompiledSchedule.Node node, double bytes, double[] byPattern) {
        if (node instanceof CompiledSchedule.Phase phase) {
            byPattern[phase.pattern()] += bytes;
        } else if (node instanceof CompiledSchedule.Series series) {
            series.parts().forEach(part -> addBuffers(part, bytes * series.count(), byPattern));
        } else if (node instanceof CompiledSchedule.Fork fork) {
            fork.parts().forEach(part -> addBuffers(part, bytes, byPattern));
        }
    }
}
