package dev.orrery.simulator.network;

import dev.orrery.model.quantity.Picos;
import java.util.ArrayList;
import java.util.List;

/**
 * Max-min fair sharing of links, by {@link ProgressiveFilling}. A flow whose rate stays is left alone. It has no buffers and no
 * slow start; what packets cost beyond their headers is a route's {@link PacketTail}.
 */
public final class FairShareNetwork implements Network {
    /** A port with more of its rate to spare than this is not what holds its flows back. */
    private static final double IDLE_SHARE = 1e-6;

    private final Links table;
    private final TimeHeap<Flow> finishing = new TimeHeap<>();
    private final ProgressiveFilling filling = new ProgressiveFilling();
    private final List<Link> changed = new ArrayList<>();
    private final List<Link> left = new ArrayList<>();
    private final List<Flow> finished = new ArrayList<>();
    private int epoch;
    private boolean anyTails;

    /** Capacities are in bytes a second. */
    public FairShareNetwork(double[] capacities) {
        this(new Links(capacities));
    }

    public FairShareNetwork(Links table) {
        this.table = table;
    }

    @Override
    public void start(Flow flow, double bytes, long now) {
        flow.stage = Flow.Stage.SHARING;
        flow.bytes = bytes;
        flow.remaining = bytes;
        flow.congestedPicos = 0;
        attach(flow, now);
    }

    @Override
    public void checkInWith(Runnable owner) {
        filling.owner = owner;
    }

    @Override
    public long solverSteps() {
        return filling.steps;
    }

    @Override
    public long nextFinish() {
        return finishing.next();
    }

    @Override
    public void finish(long now) {
        if (finishing.next() > now) {
            return;
        }
        while (finishing.next() <= now) {
            Flow flow = finishing.takeNext();
            if (flow.stage == Flow.Stage.SHARING) {
                leave(flow);
                long tail = tailOf(flow, now);
                if (tail > 0) {
                    drain(flow, Picos.add(now, tail));
                    continue;
                }
            }
            flow.stage = Flow.Stage.IDLE;
            finished.add(flow);
        }
        for (int i = 0; i < left.size(); i++) {
            Link link = left.get(i);
            link.dropLeavers();
            if (link.count > 0) {
                touch(link, now);
            }
        }
        left.clear();
        for (int i = 0; i < finished.size(); i++) {
            finished.get(i).finish();
        }
        finished.clear();
    }

    /** The engine may go back to replay flows on idle links, so changes of a later instant are left to wait. */
    @Override
    public void settle(long now) {
        if (!hasChanges(now)) {
            return;
        }
        filling.begin();
        while (hasChanges(now)) {
            Link link = changed.remove(changed.size() - 1);
            if (link.changed && link.count == 1 && !anyTails && filling.runsAlone(link.flow(0))) {
                retime(link.flow(0), now);
            } else if (link.changed) {
                link.changed = false;
                filling.reach(link);
            }
        }
        filling.fill();
        for (int i = 0; i < filling.flows.size(); i++) {
            retime(filling.flows.get(i), now);
        }
        for (int i = 0; anyTails && i < filling.links.size(); i++) {
            noteCongestion(filling.links.get(i), now);
        }
    }

    /** Each epoch has links of its own, so those of the last are left as they are. */
    @Override
    public void enter(int next, long now) {
        epoch = next;
        for (Flow flow : finishing.toList()) {
            if (flow.stage == Flow.Stage.SHARING && flow.due <= now) {
                drain(flow, Picos.add(now, tailOf(flow, now)));
            } else if (flow.stage == Flow.Stage.SHARING) {
                flow.remaining -= flow.rate * Picos.toSeconds(now - flow.updated);
                flow.congested(false, now);
                finishing.remove(flow);
                attach(flow, now);
            }
        }
    }

    @Override
    public boolean hasStrandedFlows() {
        return !finishing.isEmpty();
    }

    @Override
    public void walk(Flow flow, StateWalk walk) {
        walk.waiting(finishing, flow);
        walk.fixed(flow.stage.name().hashCode());
        if (flow.stage == Flow.Stage.SHARING) {
            walk.fixed(Double.doubleToLongBits(flow.remaining));
            walk.fixed(Double.doubleToLongBits(flow.rate));
            flow.updated = walk.since(flow.updated);
            for (Link link : flow.links) {
                walk.fixed(Double.doubleToLongBits(link.level));
            }
            walk.fixed(flow.congestedPicos);
            walk.fixed(Long.signum(flow.congestedSince));
            flow.congestedSince = walk.since(flow.congestedSince);
        }
    }

    private boolean hasChanges(long now) {
        return !changed.isEmpty() && changed.get(changed.size() - 1).changedAt <= now;
    }

    private void attach(Flow flow, long now) {
        Route route = epoch == 0 ? flow.route : flow.route.in(epoch);
        if (flow.links.length == 0 || flow.taken != route) {
            flow.taken = route;
            flow.links = table.of(route);
            flow.weights = route.weights;
            anyTails |= route.tail != null;
        }
        flow.updated = now;
        flow.rate = 0;
        for (int hop = 0; hop < flow.links.length; hop++) {
            flow.links[hop].add(flow, flow.weights[hop]);
            touch(flow.links[hop], now);
        }
        if (flow.links.length == 0) {
            finishing.schedule(flow, Picos.NEVER);
        }
    }

    private void leave(Flow flow) {
        for (Link link : flow.links) {
            if (link.leaving++ == 0) {
                left.add(link);
            }
        }
    }

    private long tailOf(Flow flow, long now) {
        PacketTail tail = anyTails ? flow.taken.tail : null;
        if (tail == null) {
            return 0;
        }
        flow.congested(false, now);
        return tail.picos(flow.bytes, flow.congestedPicos);
    }

    private void drain(Flow flow, long until) {
        flow.stage = Flow.Stage.DRAINING;
        finishing.schedule(flow, until);
    }

    private void touch(Link link, long now) {
        if (!link.changed) {
            link.changed = true;
            link.changedAt = now;
            changed.add(link);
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

    private static void noteCongestion(Link port, long now) {
        boolean congested = port.spare() > IDLE_SHARE * port.capacity;
        for (int i = 0; i < port.count; i++) {
            Flow flow = port.flow(i);
            if (flow.links[0] == port && flow.taken.tail != null && congested != (flow.congestedSince >= 0)) {
                flow.congested(congested, now);
            }
        }
    }
}
