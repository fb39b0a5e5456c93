package dev.orrery.simulator.topology;

import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** A graph of one-way links. Vertices below {@link #endpoints} are endpoints, and the rest are switches. */
final class Wiring {
    private record Tier(String kind, int first, int count, boolean numbered) {}

    final int endpoints;
    final IntArrayList from = new IntArrayList();
    final IntArrayList to = new IntArrayList();
    final DoubleArrayList rate = new DoubleArrayList();
    final LongArrayList latency = new LongArrayList();
    /** How many equal cables a link stands for. */
    final IntArrayList cables = new IntArrayList();
    /** Whether a link is as fast as all the endpoints behind it together, and so can never be a bottleneck. */
    final BitSet ample = new BitSet();

    private final List<Tier> tiers = new ArrayList<>();
    private int vertices;

    Wiring(int endpoints) {
        this.endpoints = endpoints;
        vertices = endpoints;
    }

    /** Adds switches named {@code KIND0} and up, and returns the first. */
    int addSwitches(String kind, int count) {
        tiers.add(new Tier(kind, vertices, count, true));
        vertices += count;
        return vertices - count;
    }

    /** Adds a switch that has a name of its own. */
    int addSwitch(String name) {
        tiers.add(new Tier(name, vertices, 1, false));
        return vertices++;
    }

    /** Adds a link each way, and returns the one from a to b. The other has the next number. */
    int connect(int a, int b, double bytesPerSecond, long latencyPicos) {
        return bundle(a, b, bytesPerSecond, latencyPicos, 1, false);
    }

    int bundle(int a, int b, double bytesPerSecond, long latencyPicos, int cableCount, boolean isAmple) {
        add(a, b, bytesPerSecond, latencyPicos, cableCount, isAmple);
        add(b, a, bytesPerSecond, latencyPicos, cableCount, isAmple);
        return linkCount() - 2;
    }

    void add(int a, int b, double bytesPerSecond, long latencyPicos, int cableCount, boolean isAmple) {
        from.add(a);
        to.add(b);
        rate.add(bytesPerSecond);
        latency.add(latencyPicos);
        cables.add(cableCount);
        ample.set(linkCount() - 1, isAmple);
    }

    int linkCount() {
        return from.size();
    }

    int vertexCount() {
        return vertices;
    }

    long cableCount() {
        return cables.intStream().asLongStream().sum() / 2;
    }

    /** A switch's name, numbered through all the copies of this network. */
    String switchName(int vertex, int copy) {
        int found =
                Collections.binarySearch(tiers, new Tier("", vertex, 0, false), Comparator.comparingInt(Tier::first));
        Tier tier = tiers.get(found >= 0 ? found : -found - 2);
        if (!tier.numbered()) {
            return copy == 0 ? tier.kind() : tier.kind() + "@" + copy;
        }
        return tier.kind() + (copy * tier.count() + vertex - tier.first());
    }
}
