package dev.orrery.simulator.topology;

import java.util.Arrays;

/** The links between two devices. One path is filled again and again, so copy what must last. */
public final class Path {
    /** Shares are rounded up to multiples of this, so that any sum of them is exact, in any order. */
    public static final double GRAIN = 0x1p-24;

    private int[] links = new int[8];
    private double[] shares = new double[8];
    private boolean[] ports = new boolean[8];
    private int size;
    private double latency;

    public int size() {
        return size;
    }

    public int link(int index) {
        return links[index];
    }

    /** The part of the traffic that takes this link. A link that is on several equal paths may appear for each. */
    public double share(int index) {
        return shares[index];
    }

    /** Whether the link starts or ends where the message enters or leaves a level. */
    public boolean isPort(int index) {
        return ports[index];
    }

    /** The time on the wire: the mean, if the traffic is spread over paths that differ. */
    public long latencyPicos() {
        return Math.round(latency);
    }

    void clear() {
        size = 0;
        latency = 0;
    }

    void add(int link, double share, boolean port, long latencyPicos) {
        if (size == links.length) {
            links = Arrays.copyOf(links, 2 * size);
            shares = Arrays.copyOf(shares, 2 * size);
            ports = Arrays.copyOf(ports, 2 * size);
        }
        links[size] = link;
        shares[size] = share == 1 ? 1 : Math.ceil(share / GRAIN - 1e-6) * GRAIN;
        ports[size++] = port;
        latency += share * (double) latencyPicos;
    }
}
