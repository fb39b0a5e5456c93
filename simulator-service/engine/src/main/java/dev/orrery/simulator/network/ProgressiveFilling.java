package dev.orrery.simulator.network;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Progressive filling (Bertsekas and Gallager, Data Networks, 6.5.2) of only what a change reaches. The water rises
 * from zero in the links that changed. Their flows are open, and each closes when one of its links fills. Any other
 * link still fills where it did, until one of its flows closes at a new rate or passes its old one: only then is it
 * worked out again, from that height. So a solve costs O(log n) for each flow on a link whose load has changed.
 *
 * <p>All that happens at one height happens in one round, so no rounding depends on the order of flows, on what else
 * is solved with them, or on whether equal flows were folded into one with a weight.
 */
final class ProgressiveFilling {
    private static final int CHECK_IN_EVERY = 1 << 17;

    /** What the last solve worked out again. */
    final List<Link> links = new ArrayList<>();

    final List<Flow> flows = new ArrayList<>();

    Runnable owner = () -> {};
    /** Visits to a flow on a link, in all solves. */
    long steps;

    /** A link by the height at which it would fill, and the complement of an open flow by its old rate. */
    private final RateHeap heights = new RateHeap();

    private final List<Flow> closed = new ArrayList<>();
    private final List<Flow> waiting = new ArrayList<>();
    private double[] givenRates = new double[4];
    private double[] givenWeights = new double[4];
    private long solve;
    private int openFlows;
    private double water;
    private long nextCheckIn = CHECK_IN_EVERY;

    void begin() {
        solve++;
        water = 0;
        links.clear();
        flows.clear();
        heights.clear();
    }

    /** Works a link out again: flows below the water keep their rates, and the others are opened. */
    void reach(Link link) {
        if (link.solvedIn == solve) {
            return;
        }
        link.solvedIn = solve;
        link.empty();
        links.add(link);
        spend(link.count);
        int given = 0;
        for (int i = 0; i < link.count; i++) {
            Flow flow = link.flow(i);
            if (flow.openedIn != solve && flow.rate >= water) {
                open(flow);
            }
            double rate = flow.openedIn == solve ? flow.fairRate : flow.rate;
            if (rate == 0) {
                link.open += link.weight(i);
            } else {
                given = note(rate, link.weight(i), given);
            }
        }
        for (int i = 0; i < given; i++) {
            link.give(givenRates[i], givenWeights[i]);
        }
        if (link.open > 0) {
            heights.add(Math.max(water, link.spare() / link.open), links.size() - 1);
        }
    }

    /** If a flow shares none of its links, gives it the rate that filling would, and returns true. */
    boolean runsAlone(Flow flow) {
        double rate = Double.MAX_VALUE;
        for (int hop = 0; hop < flow.links.length; hop++) {
            if (flow.links[hop].count > 1) {
                return false;
            }
            rate = Math.min(rate, flow.links[hop].capacity / flow.weights[hop]);
        }
        for (int hop = 0; hop < flow.links.length; hop++) {
            Link link = flow.links[hop];
            link.level = link.capacity / flow.weights[hop] == rate ? rate : Link.UNFILLED;
            link.changed = false;
        }
        spend(flow.links.length);
        flow.fairRate = rate;
        return true;
    }

    /** Gives each of {@link #flows} its fair rate. */
    void fill() {
        while (openFlows > 0) {
            water = heights.lowest();
            closed.clear();
            waiting.clear();
            takeAllAtTheWater();
            for (int i = 0; i < waiting.size(); i++) {
                if (isStillLimited(waiting.get(i))) {
                    close(waiting.get(i));
                }
            }
            closed.forEach(this::charge);
            closed.forEach(this::reachIfChanged);
            waiting.forEach(this::reachIfChanged);
        }
    }

    private void takeAllAtTheWater() {
        while (heights.lowest() <= water) {
            int item = heights.take();
            if (item < 0) {
                waiting.add(flows.get(~item));
                continue;
            }
            Link link = links.get(item);
            // A link's height only rises, so it is brought up to date when it comes to the top.
            if (link.open > 0 && link.spare() / link.open > water) {
                heights.add(link.spare() / link.open, item);
            } else if (link.open > 0) {
                link.level = water;
                spend(link.count);
                for (int i = 0; i < link.count; i++) {
                    close(link.flow(i));
                }
            }
        }
    }

    private boolean isStillLimited(Flow flow) {
        for (Link link : flow.links) {
            if (link.solvedIn != solve && link.level == water) {
                return true;
            }
        }
        return false;
    }

    private void open(Flow flow) {
        flow.openedIn = solve;
        flow.fairRate = 0;
        openFlows++;
        if (flow.rate > 0) {
            heights.add(flow.rate, ~flows.size());
        }
        flows.add(flow);
    }

    private void close(Flow flow) {
        if (flow.openedIn == solve && flow.fairRate == 0) {
            flow.fairRate = water;
            openFlows--;
            closed.add(flow);
        }
    }

    private void charge(Flow flow) {
        spend(flow.links.length);
        for (int hop = 0; hop < flow.links.length; hop++) {
            Link link = flow.links[hop];
            if (link.solvedIn == solve) {
                link.open -= flow.weights[hop];
                link.give(water, flow.weights[hop]);
            }
        }
    }

    private void reachIfChanged(Flow flow) {
        if (flow.fairRate != flow.rate && flow.rate > 0) {
            for (Link link : flow.links) {
                reach(link);
            }
        }
    }

    /** Adds a weight to a sorted list of rates, and returns its new length. */
    private int note(double rate, double weight, int length) {
        int at = Arrays.binarySearch(givenRates, 0, length, rate);
        if (at >= 0) {
            givenWeights[at] += weight;
            return length;
        }
        if (length == givenRates.length) {
            givenRates = Arrays.copyOf(givenRates, 2 * length);
            givenWeights = Arrays.copyOf(givenWeights, 2 * length);
        }
        System.arraycopy(givenRates, ~at, givenRates, ~at + 1, length - ~at);
        System.arraycopy(givenWeights, ~at, givenWeights, ~at + 1, length - ~at);
        givenRates[~at] = rate;
        givenWeights[~at] = weight;
        return length + 1;
    }

    private void spend(int more) {
        steps += more;
        if (steps >= nextCheckIn) {
            nextCheckIn = steps + CHECK_IN_EVERY;
            owner.run();
        }
    }
}
