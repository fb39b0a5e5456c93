package dev.orrery.simulator.network;

import dev.orrery.model.quantity.Picos;
import java.util.Arrays;

/**
 * Max-min fair sharing of links, by progressive filling (Bertsekas and Gallager, Data Networks, 6.5.2). It ignores
 * packets, buffers and slow start.
 *
 * <p>Only the flows that are connected to a change are solved again, and a flow whose rate stays is left alone.
 * Links that fill at the same rate fill in one round, and a round takes one product from each link, so no rounding
 * depends on the order of flows, or on whether equal flows were folded into one with a weight.
 */
public final class FairShareNetwork implements Network {
    private static final class Link {
        final double capacity;
        Flow[] flows = new Flow[2];

        int count;
        /** Of those flows, the ones that have just finished. */
        int leaving;

        double weight;
        boolean changed;
        long changedAt;
        long visit;
        // While solving: the capacity and the weight of the flows that have no rate yet.
        double spare;
        double open;
        double closing;

        Link(double capacity) {
            this.capacity = capacity;
        }
    }

    private static final double FINISHED = -1;
    private static final int CHECK_IN_EVERY = 1 << 17;

    private final Link[] links;
    private final Agenda<Flow> finishing = new Agenda<>();
    private final Link[] changed;
    private int changedCount;
    private final Link[] component;
    private Flow[] members = new Flow[16];
    private long visit;
    private Runnable owner = () -> {};
    private long effort;

    /** Capacities are in bytes a second. */
    public FairShareNetwork(double[] capacities) {
        links = Arrays.stream(capacities).mapToObj(Link::new).toArray(Link[]::new);
        changed = new Link[links.length];
        component = new Link[links.length];
    }

    @Override
    public void start(Flow flow, double bytes, long now) {
        flow.remaining = bytes;
        flow.updated = now;
        flow.rate = 0;

        for (int hop = 0; hop < flow.links.length; hop++) {
            Link link = links[flow.links[hop]];
            if (link.count == link.flows.length) {
                link.flows = Arrays.copyOf(link.flows, 2 * link.count);
            }
            link.flows[link.count++] = flow;
            link.weight += flow.weights[hop];
            touch(link, now);
        }
    }

    @Override
    public void checkInWith(Runnable owner) {
        this.owner = owner;
    }

    @Override
    public long nextFinish() {
        return finishing.next();
    }

    @Override
    public void finish(long now) {
        int flowCount = 0;
        int linkCount = 0;
        while (finishing.next() <= now) {
            Flow flow = finishing.takeNext();
            flow.rate = FINISHED;
            note(flow, flowCount++);

            for (int hop = 0; hop < flow.links.length; hop++) {
                Link link = links[flow.links[hop]];
                link.weight -= flow.weights[hop];
                if (link.leaving++ == 0) {
                    component[linkCount++] = link;
                }
            }
        }
        for (int i = 0; i < linkCount; i++) {
            dropFinished(component[i], now);
        }
        for (int i = 0; i < flowCount; i++) {
            members[i].whenFinished.run();
        }
    }

    private void spend(int steps) {
        effort += steps;
        if (effort >= CHECK_IN_EVERY) {
            effort = 0;
            owner.run();
        }
    }

    private void dropFinished(Link link, long now) {
        spend(link.count);
        int kept = 0;
        for (int i = 0; kept < link.count - link.leaving; i++) {
            if (link.flows[i].rate != FINISHED) {
                link.flows[kept++] = link.flows[i];
            }
        }
        link.count = kept;
        link.leaving = 0;
        if (kept > 0) {
            touch(link, now);
        }
    }

    private void note(Flow flow, int index) {
        if (index == members.length) {
            members = Arrays.copyOf(members, 2 * index);
        }
        members[index] = flow;
    }

    /** The engine may go back to replay flows on idle links, so changes of a later instant are left to wait. */
    @Override
    public void settle(long now) {
        visit++;
        while (changedCount > 0 && changed[changedCount - 1].changedAt <= now) {
            Link seed = changed[--changedCount];
            seed.changed = false;
            if (seed.visit != visit && seed.count > 0) {
                solve(seed, now);
            }
        }
    }

    @Override
    public void walk(Flow flow, StateWalk walk) {
        walk.waiting(finishing, flow);
        if (flow.place >= 0) {
            walk.fixed(Double.doubleToLongBits(flow.remaining));
            walk.fixed(Double.doubleToLongBits(flow.rate));
            flow.updated = walk.since(flow.updated);
        }
    }

    private void touch(Link link, long now) {
        if (!link.changed) {
            link.changed = true;
            link.changedAt = now;
            changed[changedCount++] = link;
        }
    }

    private void solve(Link seed, long now) {
        int linkCount = 1;
        int flowCount = 0;
        component[0] = seed;
        seed.visit = visit;
        for (int i = 0; i < linkCount; i++) {
            Link link = component[i];
            link.spare = link.capacity;
            link.open = link.weight;
            spend(link.count);
            for (int j = 0; j < link.count; j++) {
                Flow flow = link.flows[j];
                if (flow.visit == visit) {
                    continue;
                }
                flow.visit = visit;
                flow.fairRate = 0;
                note(flow, flowCount++);
                for (int index : flow.links) {
                    if (links[index].visit != visit) {
                        links[index].visit = visit;
                        component[linkCount++] = links[index];
                    }
                }
            }
        }
        while (linkCount > 0) {
            linkCount = fillNarrowest(linkCount);
        }
        for (int i = 0; i < flowCount; i++) {
            spend(1);
            retime(members[i], now);
        }
    }

    /** Gives a rate to the flows of the links that fill first, and returns how many links still have open flows. */
    private int fillNarrowest(int linkCount) {
        spend(linkCount);
        double rate = Double.MAX_VALUE;
        for (int i = 0; i < linkCount; i++) {
            rate = Math.min(rate, component[i].spare / component[i].open);
        }
        for (int i = 0; i < linkCount; i++) {
            Link link = component[i];
            if (link.spare / link.open == rate) {
                spend(link.count);
                for (int j = 0; j < link.count; j++) {
                    close(link.flows[j], rate);
                }
            }
        }
        int kept = 0;
        for (int i = 0; i < linkCount; i++) {
            Link link = component[i];
            link.spare -= link.closing * rate;
            link.open -= link.closing;
            link.closing = 0;
            if (link.open > 0) {
                component[kept++] = link;
            }
        }
        return kept;
    }

    private void close(Flow flow, double rate) {
        if (flow.fairRate == 0) {
            flow.fairRate = rate;

            for (int hop = 0; hop < flow.links.length; hop++) {
                links[flow.links[hop]].closing += flow.weights[hop];
            }
        }
    }

    private void retime(Flow flow, long now) {
        if (flow.fairRate != flow.rate) {
            flow.remaining -= flow.rate * Picos.toSeconds(now - flow.updated);
            flow.updated = now;
            flow.rate = flow.fairRate;
            finishing.schedule(flow, Picos.add(now, Math.max(1, Picos.toDo(flow.remaining, flow.rate))));
        }
    }
}
