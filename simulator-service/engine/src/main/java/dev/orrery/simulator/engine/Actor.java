package dev.orrery.simulator.engine;

import dev.orrery.simulator.plan.Code;
import dev.orrery.simulator.plan.Plan;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntMaps;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A class of ranks while it runs, with the account of its time. */
public final class Actor {
    public final int number;
    /** The first rank of the class, which stands for it. */
    public final int rank;

    final LogicalProcess process;
    /** Its place among the actors of its process. */
    final int index;
    /** The ranks that it stands for: those of its class, and of its likes in the twins of its cell. */
    int size;
    /** Whether its device is out of action. */
    boolean dead;

    /** Rings when it is to start, if that is later than time 0. */
    Clock.@Nullable Alarm starter;

    final Int2ObjectMap<Plan.Endpoint> endpoints;
    Prices prices;
    final Contention contention = new Contention();
    /** By the site of an instruction's end, once it has been posted. */
    final Int2ObjectOpenHashMap<Port> ports = new Int2ObjectOpenHashMap<>(8);
    /** The place in order of each end of an instruction with tag 0. */
    Long2IntMap ordinals = Long2IntMaps.EMPTY_MAP;
    /** Null once it has finished. */
    @Nullable
    Frame root;

    WorkChain chain = WorkChain.START;
    long finished;

    private GpuStream[] streams = {};
    /** For each category, the transfers under way and the time exposed. */
    private final long[] byCategory;

    private int transfers;
    private int computations;
    private long computePicos;
    private long accounted;

    Actor(LogicalProcess process, int index) {
        this.process = process;
        this.index = index;
        Plan plan = process.plan;
        number = process.cell.rankClasses.getInt(index);
        rank = plan.ranks.first(number);
        prices = process.engine.rankPrices.pricesOf(rank, 0);
        dead = plan.isDead(rank, 0);
        endpoints = plan.endpointsOf(number);
        byCategory = new long[2 * plan.code.categoryNames.size()];
    }

    public int size() {
        return size;
    }

    public long finishPicos() {
        return finished;
    }

    /** The time with at least one computation under way. */
    public long computePicos() {
        return computePicos;
    }

    /** The time with no computation but some communication under way, of which this category came first. */
    public long exposedPicos(int category) {
        return byCategory[2 * category + 1];
    }

    /** Something may be about to disturb its kernels. */
    void unfuse() {
        for (GpuStream stream : streams) {
            stream.unfuse();
        }
    }

    GpuStream stream(int number) {
        for (GpuStream stream : streams) {
            if (stream.stream == number) {
                return stream;
            }
        }
        streams = Arrays.copyOf(streams, streams.length + 1);
        streams[streams.length - 1] = new GpuStream(process, this, number);
        return streams[streams.length - 1];
    }

    void enterNextEpoch() {
        Prices before = prices;
        Prices after = process.engine.rankPrices.pricesOf(rank, process.epoch);
        if (after != before || dead != process.plan.isDead(rank, process.epoch)) {
            unfuse();
            prices = after;
            dead = process.plan.isDead(rank, process.epoch);
            Arrays.stream(streams).forEach(stream -> stream.reprice(before));
        }
    }

    void computing(int change, long now) {
        account(now);
        computations += change;
    }

    void communicating(int category, int change, long now) {
        account(now);
        transfers += change;
        byCategory[2 * category] += change;
    }

    void walk(Walk walk, Code code, Clock clock) {
        account(clock.now);
        accounted = walk.since(accounted);
        contention.walk(walk);
        if (starter != null) {
            walk.waiting(clock.alarms, starter);
        }
        computePicos = walk.total(computePicos);
        for (int i = 1; i < byCategory.length; i += 2) {
            byCategory[i] = walk.total(byCategory[i]);
        }
        Deque<Frame> frames = new ArrayDeque<>(root == null ? List.of() : List.of(root));
        while (!frames.isEmpty()) {
            frames.addAll(frames.remove().walk(walk, code));
        }
        Arrays.stream(streams).forEach(stream -> stream.walk(walk));
    }

    /** Brings its times up to now. */
    void account(long now) {
        if (now == accounted) {
            return;
        }
        contention.pass(now - accounted);
        if (computations > 0) {
            computePicos += now - accounted;
        } else if (transfers > 0) {
            int category = 0;
            while (byCategory[2 * category] == 0) {
                category++;
            }
            byCategory[2 * category + 1] += now - accounted;
        }
        accounted = now;
    }
}
