package dev.orrery.simulator.topology;

import dev.orrery.model.problem.Limit;

/** A link between every two endpoints. */
final class FullMesh implements Topology {
    private final Site site;
    private final Wiring wiring;

    FullMesh(Site site) {
        this.site = site;
        int count = site.endpoints();
        Limit.FLOWS.check((long) count * (count - 1), site.level().config().place() + ": a full mesh of " + count);
        wiring = new Wiring(count);
        for (int high = 1; high < count; high++) {
            for (int low = 0; low < high; low++) {
                wiring.connect(low, high, site.rate(), site.latency());
            }
        }
    }

    /** The link between two of some vertices that were connected in the order above, counted from the first. */
    static int link(int from, int to) {
        int high = Math.max(from, to);
        return high * (high - 1) + 2 * Math.min(from, to) + (from < to ? 0 : 1);
    }

    @Override
    public Wiring wiring() {
        return wiring;
    }

    @Override
    public void route(int from, int to, Hops hops) {
        hops.add(link(from, to), 1);
    }

    @Override
    public double bisectionRate() {
        int half = site.endpoints() / 2;
        return site.rate() * half * (site.endpoints() - half);
    }
}
