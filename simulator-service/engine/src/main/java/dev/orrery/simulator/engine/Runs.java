package dev.orrery.simulator.engine;

import dev.orrery.model.quantity.Picos;
import dev.orrery.simulator.plan.Channel;
import dev.orrery.simulator.plan.Demand;
import dev.orrery.simulator.plan.Script;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Starts runs and counts them. A collective that starts in an idle zone is taken to last as long as it did when it
 * last had the zone to itself. If anything else enters the zone before then, it is simulated after all.
 */
public final class Runs {
    private static final long UNKNOWN = -1;

    /** The runs of one script on one channel. */
    static final class Stock {
        final Channel channel;
        final Script script;
        private final Deque<Run> spare = new ArrayDeque<>(1);
        private long picosAlone = UNKNOWN;
        private long count;
        private double bytes;

        private Stock(Channel channel, Script script) {
            this.channel = channel;
            this.script = script;
        }
    }

    long simulatedFlows;

    private final Engine engine;
    private final List<Map<Demand, Stock>> collectives = new ArrayList<>();
    private final @Nullable Stock[] messages;
    private final List<Stock> stocks = new ArrayList<>();
    private final int[] runsInZone;
    /** The run that has had a zone to itself since it started. */
    private final @Nullable Run[] alone;

    private long reused;

    Runs(Engine engine) {
        this.engine = engine;
        int channels = engine.plan.channels.size();
        engine.plan.channels.forEach(channel -> collectives.add(channel.pair ? Map.of() : new LinkedHashMap<>()));
        messages = new Stock[channels];
        runsInZone = new int[channels];
        alone = new Run[channels];
    }

    public long simulatedFlows() {
        return simulatedFlows;
    }

    public long reusedCollectives() {
        return reused;
    }

    /** Messages between all the real ranks. */
    public long messageCount() {
        return (long) stocks.stream()
                .mapToDouble(stock -> (double) stock.count * stock.channel.size * (double) stock.script.messageCount())
                .sum();
    }

    /** For each channel and each of its patterns, the whole buffers that one communicator has put through it. */
    public double[][] buffers() {
        double[][] buffers = engine.plan.channels.stream()
                .map(channel -> new double[channel.volleys.size()])
                .toArray(double[][]::new);
        for (Stock stock : stocks) {
            if (buffers[stock.channel.number].length > 0) {
                addBuffers(stock.script.root(), stock.bytes, buffers[stock.channel.number]);
            }
        }
        return buffers;
    }

    void startCollective(Exchange exchange, Demand demand) {
        Channel channel = exchange.port.channel;
        Stock stock = collectives.get(channel.number).get(demand);
        if (stock == null) {
            stock = add(channel, channel.repertoire.scriptOf(demand));
            collectives.get(channel.number).put(demand, stock);
        }
        Run run = enter(stock, exchange, demand.bytes());
        if (isAlone(run) && stock.picosAlone != UNKNOWN && engine.plan.options.fold()) {
            reused++;
            run.waitOut(stock.picosAlone);
        } else {
            run.simulate();
        }
    }

    void startMessage(Exchange exchange, double bytes, double recordedSeconds) {
        Channel channel = exchange.port.channel;
        Stock stock = messages[channel.number];
        if (stock == null) {
            stock = add(channel, channel.repertoire.message());
            messages[channel.number] = stock;
        }
        Run run = enter(stock, exchange, bytes);
        alone[channel.zone()] = null;
        if (engine.plan.options.cluster() == null) {
            run.waitOut(Picos.of(recordedSeconds));
        } else {
            run.simulate();
        }
    }

    boolean isAlone(Run run) {
        return alone[run.channel.zone()] == run;
    }

    void end(Run run) {
        if (isAlone(run)) {
            run.stock.picosAlone = engine.clock.now - run.started;
            alone[run.channel.zone()] = null;
        }
        runsInZone[run.channel.zone()]--;
        run.stock.spare.push(run);
    }

    void walk(Walk walk) {
        reused = walk.total(reused);
        for (Stock stock : stocks) {
            stock.count = walk.total(stock.count);
            stock.bytes = walk.total(stock.bytes);
        }
    }

    private Stock add(Channel channel, Script script) {
        Stock stock = new Stock(channel, script);
        stocks.add(stock);
        return stock;
    }

    private Run enter(Stock stock, Exchange exchange, double bytes) {
        int zone = stock.channel.zone();
        Run other = alone[zone];
        if (other != null && other.isWaitingOut()) {
            reused--;
            other.simulateAfterAll();
        }
        Run run = stock.spare.isEmpty() ? new Run(engine, stock) : stock.spare.pop();
        alone[zone] = runsInZone[zone]++ == 0 ? run : null;
        stock.count++;
        stock.bytes += bytes;
        run.prepare(exchange, bytes);
        return run;
    }

    private static void addBuffers(Script.Node node, double bytes, double[] byPattern) {
        if (node instanceof Script.Phase phase) {
            byPattern[phase.pattern()] += bytes;
        } else if (node instanceof Script.Series series) {
            series.parts().forEach(part -> addBuffers(part, bytes * series.count(), byPattern));
        } else if (node instanceof Script.Fork fork) {
            fork.parts().forEach(part -> addBuffers(part, bytes, byPattern));
        }
    }
}
