package dev.orrery.simulator.plan;

import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.network.NetworkModel;
import dev.orrery.simulator.topology.Fabric;
import dev.orrery.simulator.topology.Path;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LongSummaryStatistics;

/**
 * Every flow that a workload can start, with its route. The flows of a communicator are numbered in a run, pattern
 * by pattern. A resource is a link that the network model shares, or a limit on one flow alone.
 */
final class Traffic {
    private static final int USUAL_HOPS = 4;

    /** Where each communicator's flows start, and after the last, where they end. */
    final int[] firstFlow;
    /** Where each communicator's patterns start in {@link #latencies}. */
    final int[] firstPattern;
    /** For each pattern of each communicator, that of its longest route. */
    final LongArrayList latencies = new LongArrayList();

    /** For each pattern of each communicator, its {@link Channel.RoutedPattern#hopPicos}. */
    final LongArrayList hopLatencies = new LongArrayList();

    final BitSet leavesDomain = new BitSet();
    /** The hops of flow f are {@code firstHop[f]} up to {@code firstHop[f + 1]}. */
    final IntArrayList firstHop = IntArrayList.of(0);
    /** A hop's resource, or the complement of its link if that is not shared. */
    final IntArrayList hops = new IntArrayList();
    /** A hop's share of its flow, in units of {@link Path#GRAIN}. */
    final IntArrayList shares = new IntArrayList();

    final DoubleArrayList capacities = new DoubleArrayList();
    /** A resource's link, or -1. */
    final IntArrayList linkOfResource = new IntArrayList();

    /** No traffic, for a replay. */
    Traffic(int communicators) {
        firstFlow = new int[communicators + 1];
        firstPattern = new int[communicators + 1];
    }

    static Traffic routed(
            Communicators communicators,
            ScheduleTable[] scheduleTables,
            Cluster cluster,
            NetworkModel model,
            Progress progress) {
        long flows = 0;
        for (ScheduleTable scheduleTable : scheduleTables) {
            for (TrafficPattern pattern : scheduleTable.patterns) {
                flows += pattern.size();
            }
        }
        Limit.FLOWS.check(flows, "A workload with " + flows + " flows between its ranks");
        Reservation.reserve(
                USUAL_HOPS * flows * Footprint.SLOT + cluster.fabric().linkCount() * Footprint.ROW);
        Traffic traffic = new Traffic(scheduleTables.length);
        traffic.firstHop.ensureCapacity((int) flows + 1);
        traffic.hops.ensureCapacity((int) Math.min(1 << 28, USUAL_HOPS * flows));
        traffic.shares.ensureCapacity((int) Math.min(1 << 28, USUAL_HOPS * flows));
        Router router = traffic.new Router(cluster.fabric(), model, progress, flows);
        for (int c = 0; c < scheduleTables.length; c++) {
            int[] devices = ScheduleTables.devicesOf(communicators.membersOf(c), cluster);
            int[] sorted = devices;
            if (!communicators.isPair(c)) {
                sorted = devices.clone();
                Arrays.sort(sorted);
            }
            for (TrafficPattern pattern : scheduleTables[c].patterns) {
                router.add(pattern, pattern.keepsOrder ? devices : sorted);
            }
            traffic.firstFlow[c + 1] = traffic.flowCount();
            traffic.firstPattern[c + 1] = traffic.latencies.size();
        }
        return traffic;
    }

    double shareOf(int hop) {
        return shares.getInt(hop) * Path.GRAIN;
    }

    int flowCount() {
        return firstHop.size() - 1;
    }

    private final class Router {
        private final Fabric fabric;
        private final NetworkModel model;
        private final Progress progress;
        private final long total;
        private final Path path = new Path();
        /** For each link: 0 until it is first shared, then its resource + 1, or -1 if it is ample. */
        private final int[] resources;
        /** Each link's rate, once the analytic model has asked for it. */
        private final double[] rates;

        private long claimedHops;

        Router(Fabric fabric, NetworkModel model, Progress progress, long total) {
            claimedHops = USUAL_HOPS * total;
            this.fabric = fabric;
            this.model = model;
            this.progress = progress;
            this.total = total;
            resources = new int[fabric.linkCount()];
            rates = new double[model == NetworkModel.ANALYTIC ? resources.length : 0];
        }

        void add(TrafficPattern pattern, int[] devices) {
            long[] each = new long[pattern.size()];
            for (int i = 0; i < pattern.size(); i++) {
                int from = pattern.from.getInt(i);
                int to = pattern.to.getInt(i);
                if (from == TrafficPattern.SWITCH || to == TrafficPattern.SWITCH) {
                    fabric.routeToSwitch(devices[Math.max(from, to)], to == TrafficPattern.SWITCH, path);
                } else {
                    fabric.route(devices[from], devices[to], path);
                    if (devices[from] / fabric.domainSize() != devices[to] / fabric.domainSize()) {
                        leavesDomain.set(flowCount());
                    }
                }
                each[i] = path.latencyPicos();
                addFlow();
            }
            long longest = Arrays.stream(each).max().orElse(0);
            latencies.add(longest);
            hopLatencies.add(pattern.ringWidth == 0 ? longest : meanHop(each, pattern.ringWidth));
        }

        /** A piece passes every hop of its ring but one, and the slowest piece leaves out the shortest. */
        private static long meanHop(long[] hops, int width) {
            long slowest = 0;
            for (int first = 0; first < hops.length; first += width) {
                LongSummaryStatistics ring =
                        Arrays.stream(hops, first, first + width).summaryStatistics();
                slowest = Math.max(slowest, ring.getSum() - ring.getMin());
            }
            return (slowest + width - 2) / (width - 1);
        }

        private void addFlow() {
            double portRate = Double.MAX_VALUE;
            double otherRate = Double.MAX_VALUE;
            for (int i = 0; i < path.size(); i++) {
                int link = path.link(i);
                boolean shared = model == NetworkModel.FLOW || path.isPort(i);
                int resource = shared ? resourceOf(link) : -1;
                addHop(resource < 0 ? ~link : resource, path.share(i));
                if (model == NetworkModel.ANALYTIC) {
                    rates[link] = rates[link] > 0 ? rates[link] : fabric.rate(link);
                    double rate = rates[link] / path.share(i);
                    portRate = shared ? Math.min(portRate, rate) : portRate;
                    otherRate = shared ? otherRate : Math.min(otherRate, rate);
                }
            }
            if (otherRate < portRate) {
                addHop(addResource(-1, otherRate), 1);
            }
            firstHop.add(hops.size());
            // One route over a list of links may search the whole fabric.
            if (flowCount() % 64 == 0) {
                progress.report("routing", flowCount(), total);
            }
            if (flowCount() % 8192 == 0) {
                Reservation.reserve(Math.max(0, hops.size() - claimedHops) * Footprint.SLOT);
                claimedHops = Math.max(claimedHops, hops.size());
            }
        }

        private void addHop(int hop, double share) {
            hops.add(hop);
            shares.add((int) (share / Path.GRAIN));
        }

        private int resourceOf(int link) {
            if (resources[link] == 0) {
                resources[link] = fabric.isAmple(link) ? -1 : addResource(link, fabric.rate(link)) + 1;
            }
            return resources[link] - 1;
        }

        private int addResource(int link, double capacity) {
            linkOfResource.add(link);
            capacities.add(capacity);
            return capacities.size() - 1;
        }
    }
}
