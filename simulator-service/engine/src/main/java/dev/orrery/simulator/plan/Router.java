package dev.orrery.simulator.plan;

import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import dev.orrery.model.quantity.Picos;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.network.NetworkModel;
import dev.orrery.simulator.network.PacketTail;
import dev.orrery.simulator.topology.Bundles;
import dev.orrery.simulator.topology.Fabric;
import dev.orrery.simulator.topology.Forwarding;
import dev.orrery.simulator.topology.Path;
import it.unimi.dsi.fastutil.doubles.Double2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Traffic} of one epoch. */
final class Router implements Bundles.Receiver {
    /** Below this, bundles save less than they risk by having to be split. */
    private static final int LEAST_BUNDLED = 16;

    private static final int USUAL_HOPS = 4;
    /** Shares are rounded up to multiples of this, so that a link's load is the same sum in any order. */
    private static final double LOAD_GRAIN = 0x1p-16;

    private final Plan.Options options;
    private final Cluster cluster;
    private final Fabric fabric;
    private final @Nullable Bundles bundles;
    private final Progress progress;
    private final Traffic traffic;
    private final Path path = new Path();
    /** For each link: 0 until it is first shared, then its resource + 1, or -1 if it is ample. */
    private final int[] resources;

    private final Double2IntOpenHashMap weightNumbers = new Double2IntOpenHashMap();
    private final LongArrayList latencies = new LongArrayList();
    private final LongArrayList stored = new LongArrayList();
    private final IntArrayList loaded = new IntArrayList();
    private final double largestPayload;
    private double[] loads = {};

    /** Of the flows that come next. */
    private double share;

    private double payload;
    private boolean anyStranded;
    private Traffic.Kind lastKind = new Traffic.Kind(0, false, 0, null, false);
    private int lastKindNumber;
    private double pairsDone;
    private double allPairs;
    private long claimedHops;
    private int routed;

    /** Without bundles, every pair of an all-to-all is a flow. */
    Router(Plan.Options options, int epoch, int communicators, @Nullable Bundles bundles, Progress progress) {
        this.options = options;
        this.bundles = bundles;
        this.progress = progress;
        cluster = Objects.requireNonNull(options.cluster());
        fabric = cluster.epochs().get(epoch).fabric;
        largestPayload = fabric.largestPayload();
        traffic = new Traffic(communicators);
        lastKindNumber = traffic.kinds.of(lastKind);
        Reservation.reserve(fabric.linkCount() * Footprint.ROW);
        resources = new int[fabric.linkCount()];
    }

    Traffic route(Communicators communicators, ScheduleTable[] scheduleTables) {
        prepare(scheduleTables);
        for (int c = 0; c < scheduleTables.length; c++) {
            int[] devices = ScheduleTables.devicesOf(communicators.membersOf(c), cluster);
            int[] sorted = devices;
            if (!communicators.isPair(c)) {
                sorted = devices.clone();
                Arrays.sort(sorted);
            }
            for (TrafficPattern pattern : scheduleTables[c].patterns) {
                add(pattern, pattern.keepsOrder ? devices : sorted);
            }
            traffic.firstPattern[c + 1] = traffic.timingOfPattern.size();
        }
        return traffic;
    }

    @Override
    public void pair(int from, int to) {
        boolean found = true;
        if (from == TrafficPattern.SWITCH || to == TrafficPattern.SWITCH) {
            fabric.routeToSwitch(Math.max(from, to), to == TrafficPattern.SWITCH, path);
            found = !fabric.hasDeadLinks() || fabric.rate(path.link(0)) > 0;
        } else if (cluster.epochs().size() > 1) {
            found = fabric.tryRoute(from, to, path);
        } else {
            fabric.route(from, to, path);
        }
        int entry = describe(from, to, found);
        markEntries(1);
        for (int i = 0; i < path.size(); i++) {
            int hop = i == 0 ? entry : i <= entry ? i - 1 : i;
            addHop(path.link(hop), path.share(hop), found && isShared(hop));
        }
        endFlow(1);
    }

    @Override
    public void bundle(int from, int to, long pairs, Bundles.Ports out, Bundles.Ports in) {
        fabric.route(from, to, path);
        var unused = describe(from, to, true);
        markEntries(out.links.size());
        addPorts(out);
        for (int hop = 1; hop < path.size() - 1; hop++) {
            addHop(path.link(hop), (double) pairs * path.share(hop), isShared(hop));
        }
        addPorts(in);
        endFlow(pairs);
    }

    /** Refuses too many flows before any is routed. Bundles count themselves. */
    private void prepare(ScheduleTable[] scheduleTables) {
        long flows = 0;
        long heavy = 0;
        for (ScheduleTable scheduleTable : scheduleTables) {
            for (TrafficPattern pattern : scheduleTable.patterns) {
                flows += pattern.listed();
                heavy += pattern.mostBytes * pattern.mostShare < largestPayload ? 0 : pattern.listed();
                allPairs += pattern.listed();
                for (TrafficPattern.Mesh mesh : pattern.meshes) {
                    long pairs = mesh.lanes().size() * (mesh.width() - 1L);
                    flows += isBundled(mesh) ? 0 : pairs;
                    heavy += isBundled(mesh) ? 0 : pairs;
                    allPairs += (double) pairs;
                }
            }
        }
        long inAllEpochs = flows * cluster.epochs().size();
        Limit.FLOWS.check(inAllEpochs, "A workload with " + inAllEpochs + " flows between its ranks");
        claimedHops = USUAL_HOPS * heavy;
        Reservation.reserve(claimedHops * Footprint.SLOT);
        traffic.firstHop.ensureCapacity((int) heavy + 1);
        traffic.kindOfFlow.ensureCapacity((int) heavy);
        traffic.hops.ensureCapacity((int) Math.min(1 << 28, claimedHops));
        traffic.weightOfHop.ensureCapacity((int) Math.min(1 << 28, claimedHops));
    }

    private boolean isBundled(TrafficPattern.Mesh mesh) {
        return bundles != null && mesh.width() >= LEAST_BUNDLED;
    }

    private void add(TrafficPattern pattern, int[] devices) {
        int first = traffic.flowCount();
        latencies.clear();
        stored.clear();
        payload = Double.MAX_VALUE;
        anyStranded = false;
        TrafficPattern.Flows each = (from, to, part) -> {
            share = part;
            pair(from < 0 ? from : devices[from], to < 0 ? to : devices[to]);
        };
        pattern.forEachListed(each);
        for (TrafficPattern.Mesh mesh : pattern.meshes) {
            if (bundles == null || !isBundled(mesh)) {
                TrafficPattern.forEach(mesh, each);
                continue;
            }
            share = mesh.share();
            for (int lane = 0; lane < mesh.lanes().size(); lane += mesh.width()) {
                bundles.divide(
                        mesh.lanes().slice(lane, lane + mesh.width()).stream()
                                .map(i -> devices[i])
                                .toArray(),
                        this);
            }
        }
        PatternTiming timing = timing(pattern, first);
        if (options.isAlwaysLight(pattern, timing)) {
            traffic.dropFlowsFrom(first);
        } else {
            share(traffic.firstHop.getInt(first));
        }
        traffic.timingOfPattern.add(traffic.timings.of(timing));
        traffic.firstFlow.add(traffic.flowCount());
    }

    /** Notes all but the links of the flow whose route is in the path, and returns the hop that must come first. */
    private int describe(int from, int to, boolean found) {
        Forwarding forwarding = options.outside() ? null : fabric.forwarding(path);
        PacketTail tail = null;
        latencies.add(path.latencyPicos());
        if (forwarding != null) {
            payload = Math.min(payload, forwarding.payload());
            tail = new PacketTail(
                    forwarding.payload(), forwarding.unevenPicos(), 2 * path.latencyPicos() + forwarding.storedPicos());
        }
        stored.add(forwarding == null ? 0 : forwarding.storedPicos());
        anyStranded |= !found;
        boolean leaves = from >= 0 && to >= 0 && from / fabric.domainSize() != to / fabric.domainSize();
        double part = path.size() == 0 ? 0 : share;
        double limit = found && options.network() == NetworkModel.ANALYTIC ? limit() : 0;
        if (part != lastKind.share()
                || leaves != lastKind.leavesDomain()
                || limit != lastKind.limit()
                || found == lastKind.stranded()
                || !Objects.equals(tail, lastKind.tail())) {
            lastKind = new Traffic.Kind(part, leaves, limit, tail, !found);
            lastKindNumber = traffic.kinds.of(lastKind);
        }
        traffic.kindOfFlow.add(lastKindNumber);
        return forwarding == null ? 0 : forwarding.entryHop();
    }

    /** The rate of the narrowest link that is not shared, if that is below those that are. */
    private double limit() {
        double portRate = Double.MAX_VALUE;
        double otherRate = Double.MAX_VALUE;
        for (int hop = 0; hop < path.size(); hop++) {
            double rate = capacityOf(path.link(hop)) / path.share(hop);
            portRate = isShared(hop) ? Math.min(portRate, rate) : portRate;
            otherRate = isShared(hop) ? otherRate : Math.min(otherRate, rate);
        }
        return otherRate < portRate ? otherRate : 0;
    }

    private boolean isShared(int hop) {
        return options.network() == NetworkModel.FLOW || path.isPort(hop);
    }

    private void markEntries(int count) {
        if (lastKind.tail() != null) {
            traffic.entries.set(traffic.hops.size(), traffic.hops.size() + count);
        }
    }

    private void addPorts(Bundles.Ports ports) {
        traffic.bundleEnds.add(traffic.hops.size());
        for (int i = 0; i < ports.links.size(); i++) {
            addHop(ports.links.getInt(i), ports.pairs.getInt(i), true);
        }
        traffic.bundleEnds.add(traffic.hops.size());
    }

    /** Until {@link #share} has seen it, a hop that may be shared holds its link. */
    private void addHop(int link, double weight, boolean shared) {
        traffic.hops.add(shared ? link : ~link);
        int number = weight == 1 ? 0 : weightNumbers.get(weight);
        if (number == 0 && weight != 1) {
            number = traffic.weights.size();
            traffic.weights.add(weight);
            weightNumbers.put(weight, number);
        }
        traffic.weightOfHop.add(number);
    }

    private void endFlow(long pairs) {
        traffic.firstHop.add(traffic.hops.size());
        pairsDone += (double) pairs;
        // One route over a list of links may search the whole fabric.
        if (++routed % 64 == 0) {
            progress.report("routing messages", (long) pairsDone, (long) allPairs);
        }
        if (traffic.hops.size() > claimedHops + Plan.REPORT_EVERY) {
            Reservation.reserve((traffic.hops.size() - claimedHops) * Footprint.SLOT);
            claimedHops = traffic.hops.size();
        }
    }

    private void share(int firstHop) {
        int[] hops = traffic.hops.elements();
        for (int hop = firstHop; hop < traffic.hops.size(); hop++) {
            int link = hops[hop];
            if (link >= 0) {
                int resource = resourceOf(link);
                hops[hop] = resource < 0 ? ~link : resource;
            }
        }
    }

    private int resourceOf(int link) {
        if (resources[link] == 0 && fabric.isAmple(link)) {
            resources[link] = -1;
        } else if (resources[link] == 0) {
            traffic.linkOfResource.add(link);
            traffic.capacities.add(capacityOf(link));
            resources[link] = traffic.capacities.size();
        }
        return resources[link] - 1;
    }

    private double capacityOf(int link) {
        return fabric.rate(link) * fabric.goodput(link);
    }

    private PatternTiming timing(TrafficPattern pattern, int firstFlow) {
        long longest = longest(latencies);
        long hop = pattern.ringWidth == 0 ? longest : meanHop(latencies, pattern.ringWidth);
        long waits = pattern.ringWidth == 0 ? longest(stored) : meanHop(stored, pattern.ringWidth);
        double packetBytes = waits == 0 ? 0 : payload / pattern.mostShare;
        if (options.outside()
                || anyStranded
                || pattern.mostBytes == 0
                || pattern.leastBytes * pattern.mostShare >= largestPayload) {
            return new PatternTiming(longest, hop, waits, packetBytes, 0, 0, 0);
        }
        addLoads(pattern, firstFlow);
        double lightBytes = Double.MAX_VALUE;
        double inner = 0;
        double outer = 0;
        for (int i = 0; i < loaded.size(); i++) {
            int link = loaded.getInt(i);
            double load = loads[link] * pattern.mostShare;
            loads[link] = 0;
            lightBytes = Math.min(lightBytes, fabric.payload(link) / load);
            inner = fabric.isInnermost(link) ? Math.max(inner, load / capacityOf(link)) : inner;
            outer = fabric.isInnermost(link) ? outer : Math.max(outer, load / capacityOf(link));
        }
        double brief = PatternTiming.LIGHT_SHARE_OF_LATENCY * Picos.toSeconds(hop) / Math.max(inner, outer);
        lightBytes = loaded.isEmpty() ? 0 : Math.min(lightBytes, brief);
        return new PatternTiming(longest, hop, waits, packetBytes, lightBytes, inner, outer);
    }

    /** Sums, in units of the largest flow, what a pattern puts on each link that is not ample. */
    private void addLoads(TrafficPattern pattern, int firstFlow) {
        loads = loads.length == 0 ? new double[resources.length] : loads;
        loaded.clear();
        for (int flow = firstFlow; flow < traffic.flowCount(); flow++) {
            double part = Math.ceil(traffic.kindOf(flow).share() / pattern.mostShare / LOAD_GRAIN) * LOAD_GRAIN;
            for (int hop = traffic.firstHop.getInt(flow); part > 0 && hop < traffic.firstHop.getInt(flow + 1); hop++) {
                int link = Math.max(traffic.hops.getInt(hop), ~traffic.hops.getInt(hop));
                if (resourceOf(link) >= 0) {
                    if (loads[link] == 0) {
                        loaded.add(link);
                    }
                    loads[link] += part * traffic.weightOf(hop);
                }
            }
        }
    }

    private static long longest(LongArrayList times) {
        long longest = 0;
        for (int i = 0; i < times.size(); i++) {
            longest = Math.max(longest, times.getLong(i));
        }
        return longest;
    }

    /** A piece passes every hop of its ring but one, and the slowest piece leaves out the shortest. */
    private static long meanHop(LongArrayList hops, int width) {
        long slowest = 0;
        for (int first = 0; first < hops.size(); first += width) {
            long sum = 0;
            long least = Long.MAX_VALUE;
            for (int i = first; i < first + width; i++) {
                sum += hops.getLong(i);
                least = Math.min(least, hops.getLong(i));
            }
            slowest = Math.max(slowest, sum - least);
        }
        return (slowest + width - 2) / (width - 1);
    }
}
