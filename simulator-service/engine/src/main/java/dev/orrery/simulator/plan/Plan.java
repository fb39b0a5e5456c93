package dev.orrery.simulator.plan;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import dev.orrery.model.workload.Workload;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.network.NetworkModel;
import dev.orrery.simulator.network.Route;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A workload laid on a machine and folded: all that is settled before time starts. */
public final class Plan {
    /** Where a class of ranks sits when it uses a table, and the real communicator of its first rank. */
    public record Endpoint(Channel channel, int index, int communicator) {}

    /**
     * How to plan.
     *
     * @param cluster the machine, or null for a replay of recorded times
     * @param ownBranches whether each rank chooses its own branches where they hold no communication
     */
    public record Options(@Nullable Cluster cluster, NetworkModel network, boolean fold, boolean ownBranches) {}

    static final int REPORT_EVERY = 8192;

    public final Workload workload;
    public final Options options;
    public final Code code;
    public final Tables tables;
    public final Communicators communicators;
    public final Classes ranks;
    public final List<Channel> channels = new ArrayList<>();

    private final ScheduleTable[] scheduleTables;
    private final Traffic traffic;
    private final Folding folding;
    private final List<Int2ObjectMap<Endpoint>> endpoints = new ArrayList<>();
    private double[] lastWeights = {};

    public Plan(Workload workload, Options options, ScheduleSource source, Progress progress) {
        this.workload = workload;
        this.options = options;
        Cluster cluster = options.cluster();
        code = new Code(workload);
        tables = new Tables(workload, code, cluster == null);
        Reservation.reserve(code.instructions.length * Footprint.OBJECT * 2);
        communicators = new Communicators(workload, tables, progress);
        Reservation.reserve(((long) communicators.useOf.length + communicators.count()) * Footprint.ROW);
        progress.report("routing", 0, 0);
        if (cluster == null) {
            scheduleTables = ScheduleTables.recorded(communicators);
            traffic = new Traffic(scheduleTables.length);
        } else {
            scheduleTables = ScheduleTables.scheduled(communicators, cluster, source, progress);
            traffic = Traffic.routed(communicators, scheduleTables, cluster, options.network(), progress);
        }
        folding = options.fold()
                ? Folding.find(communicators, scheduleTables, traffic, natures(), progress)
                : Folding.none(communicators, traffic);
        ranks = folding.ranks();
        Reservation.reserve(runningBytes());
        BitSet listed = new BitSet();
        double[] scratch = new double[folding.resources().count()];
        for (int c = 0; c < folding.communicators().count(); c++) {
            channels.add(channel(c, listed, scratch, progress));
        }
        for (int c = 0; c < ranks.count(); c++) {
            if (c % REPORT_EVERY == 0) {
                progress.report("routing", 0, 0);
            }
            endpoints.add(endpoint(ranks.first(c)));
        }
        findZones(progress);
    }

    /** The index of a rank's program, or -1 if it has none. */
    public int programOf(int rank) {
        return communicators.programOfRank[rank];
    }

    public int deviceKindOf(int rank) {
        return options.cluster() == null ? 0 : options.cluster().kindOf(rank);
    }

    /** The endpoints of a class of ranks, by the use of a table. There is none where it owns no group. */
    public Int2ObjectMap<Endpoint> endpointsOf(int rankClass) {
        return endpoints.get(rankClass);
    }

    /** The endpoint that a real rank takes in a real communicator, or -1 if its program never names it. */
    public int endpointIn(int rank, int communicator) {
        for (int a = communicators.firstAttachment[rank]; a < communicators.firstAttachment[rank + 1]; a++) {
            if (communicators.communicatorOf[a] == communicator) {
                return endpointsOf(ranks.of(rank)).get(communicators.useOf[a]).index();
            }
        }
        return -1;
    }

    /** In bytes a second, for each class of resources. */
    public double[] capacities() {
        Classes resources = folding.resources();
        return IntStream.range(0, resources.count())
                .mapToDouble(r -> traffic.capacities.getDouble(resources.first(r)))
                .toArray();
    }

    /** The bytes on each real link, given the whole buffers that have gone through each pattern of each channel. */
    public double[] linkBytes(int linkCount, double[][] buffers) {
        double[] bytes = new double[linkCount];
        for (int c = 0; c < scheduleTables.length; c++) {
            int flow = traffic.firstFlow[c];
            for (int p = 0; p < scheduleTables[c].patterns.size(); p++) {
                TrafficPattern pattern = scheduleTables[c].patterns.get(p);
                double whole = buffers[folding.communicators().of(c)][p];
                for (int i = 0; i < pattern.size(); i++, flow++) {
                    for (int hop = traffic.firstHop.getInt(flow); hop < traffic.firstHop.getInt(flow + 1); hop++) {
                        int resource = traffic.hops.getInt(hop);
                        int link = resource < 0 ? ~resource : traffic.linkOfResource.getInt(resource);
                        if (link >= 0) {
                            bytes[link] += whole * pattern.shares.getDouble(i) * traffic.shareOf(hop);
                        }
                    }
                }
            }
        }
        return bytes;
    }

    /** Takes the bytes that one real rank sends to another. A pair may come more than once. */
    @FunctionalInterface
    public interface RankFlows {
        void flow(int source, int destination, double bytes);
    }

    /** As {@link #linkBytes}, between ranks. What a switch reduces or multicasts has a rank at one end only. */
    public void rankBytes(double[][] buffers, RankFlows flows) {
        for (int c = 0; c < scheduleTables.length; c++) {
            double[] whole = buffers[folding.communicators().of(c)];
            int[] inOrder = communicators.membersOf(c).toArray();
            int[] byDevice = inOrder.clone();
            IntArrays.quickSort(byDevice, (a, b) -> Integer.compare(deviceOf(a), deviceOf(b)));
            for (int p = 0; p < whole.length; p++) {
                TrafficPattern pattern = scheduleTables[c].patterns.get(p);
                int[] members = pattern.keepsOrder ? inOrder : byDevice;
                for (int i = 0; i < pattern.size(); i++) {
                    int from = pattern.from.getInt(i);
                    int to = pattern.to.getInt(i);
                    if (from != TrafficPattern.SWITCH && to != TrafficPattern.SWITCH) {
                        flows.flow(members[from], members[to], whole[p] * pattern.shares.getDouble(i));
                    }
                }
            }
        }
    }

    /** Takes a stream's route and the devices at its ends. A negative one is the other end's switch. */
    @FunctionalInterface
    public interface Ends {
        void stream(Route route, int source, int destination);
    }

    /** Tells of every stream of a plan that is not folded. */
    public void ends(Ends ends) {
        for (Channel channel : channels) {
            int[] inOrder = communicators.membersOf(channel.number).stream()
                    .map(this::deviceOf)
                    .toArray();
            int[] sorted =
                    channel.pair ? inOrder : IntStream.of(inOrder).sorted().toArray();
            for (int p = 0; p < channel.patterns.size(); p++) {
                TrafficPattern pattern = channel.scheduleTable.patterns.get(p);
                int[] devices = pattern.keepsOrder ? inOrder : sorted;
                for (int i = 0; i < pattern.size(); i++) {
                    int from = pattern.from.getInt(i);
                    int to = pattern.to.getInt(i);
                    ends.stream(
                            channel.patterns.get(p).flows().get(i).route(),
                            from == TrafficPattern.SWITCH ? from : devices[from],
                            to == TrafficPattern.SWITCH ? to : devices[to]);
                }
            }
        }
    }

    private long runningBytes() {
        long endpointCount = IntStream.range(0, ranks.count())
                .map(ranks::first)
                .mapToLong(rank -> communicators.firstAttachment[rank + 1] - communicators.firstAttachment[rank])
                .sum();
        long hopsEach = traffic.hops.size() / Math.max(1, traffic.flowCount());
        return ranks.count() * Footprint.ACTOR
                + endpointCount * Footprint.OBJECT
                + folding.communicators().count() * Footprint.ACTOR
                + folding.flows().count() * (Footprint.OBJECT + hopsEach * Footprint.SLOT);
    }

    private int deviceOf(int rank) {
        return options.cluster() == null ? rank : options.cluster().deviceOf(rank);
    }

    private IntToLongFunction natures() {
        BitSet branching = new BitSet();
        for (int program = 0;
                options.ownBranches() && program < workload.programs().size();
                program++) {
            boolean draws = Workload.calleesFirst(workload.programs().subList(program, program + 1)).stream()
                    .map(code::blockOf)
                    .flatMapToInt(block -> IntStream.range(block.first, block.first + block.size))
                    .anyMatch(code::isQuietBranch);
            branching.set(program, draws);
        }
        return rank -> programOf(rank) >= 0 && branching.get(programOf(rank)) ? ~rank : deviceKindOf(rank);
    }

    private Channel channel(int number, BitSet listedFlows, double[] scratch, Progress progress) {
        int first = folding.communicators().first(number);
        Channel channel = new Channel(
                number, communicators.isPair(first), folding.communicators().size(number), scheduleTables[first]);
        channel.endpoints = channel.pair ? 2 : communicators.isComplete(first) ? 0 : 1;
        int flow = traffic.firstFlow[first];
        for (int p = 0; p < channel.scheduleTable.patterns.size(); p++) {
            TrafficPattern pattern = channel.scheduleTable.patterns.get(p);
            List<Channel.FlowClass> flows = new ArrayList<>();
            for (int i = 0; i < pattern.size(); i++, flow++) {
                if (flow % REPORT_EVERY == 0) {
                    progress.report("routing", flow, traffic.flowCount());
                }
                if (!listedFlows.get(folding.flows().of(flow))) {
                    listedFlows.set(folding.flows().of(flow));
                    flows.add(new Channel.FlowClass(
                            route(flow, scratch), pattern.shares.getDouble(i), traffic.leavesDomain.get(flow)));
                }
            }
            channel.patterns.add(new Channel.RoutedPattern(
                    traffic.latencies.getLong(traffic.firstPattern[first] + p),
                    traffic.hopLatencies.getLong(traffic.firstPattern[first] + p),
                    flows));
        }
        return channel;
    }

    /** The flows of a class lie evenly on the resources of a class, so each resource's weight is a plain quotient. */
    private Route route(int flow, double[] sums) {
        int first = traffic.firstHop.getInt(flow);
        int end = traffic.firstHop.getInt(flow + 1);
        IntArrayList resources = new IntArrayList(2);
        for (int hop = first; hop < end; hop++) {
            if (traffic.hops.getInt(hop) >= 0) {
                int resource = folding.resources().of(traffic.hops.getInt(hop));
                if (sums[resource] == 0) {
                    resources.add(resource);
                }
                sums[resource] += traffic.shareOf(hop);
            }
        }
        double[] weights = new double[resources.size()];
        for (int i = 0; i < weights.length; i++) {
            int resource = resources.getInt(i);
            weights[i] = sums[resource]
                    * folding.flows().size(folding.flows().of(flow))
                    / folding.resources().size(resource);
            sums[resource] = 0;
        }
        resources.trim();
        // Neighbouring flows mostly weigh alike, and one array for them all stays in the cache.
        lastWeights = Arrays.equals(weights, lastWeights) ? lastWeights : weights;
        return new Route(resources.elements(), lastWeights);
    }

    private Int2ObjectMap<Endpoint> endpoint(int rank) {
        Int2ObjectMap<Endpoint> own = new Int2ObjectOpenHashMap<>(4);
        for (int a = communicators.firstAttachment[rank]; a < communicators.firstAttachment[rank + 1]; a++) {
            int use = communicators.useOf[a];
            Channel channel = channels.get(folding.communicators().of(communicators.communicatorOf[a]));
            if (communicators.aliasOf[a] != use) {
                own.put(use, own.get(communicators.aliasOf[a]));
                continue;
            }
            int index = switch (tables.roleOf(use)) {
                case MEMBER -> channel.endpoints++;
                case SENDER -> Channel.SENDER;
                case RECEIVER -> Channel.RECEIVER;
            };
            own.put(use, new Endpoint(channel, index, communicators.communicatorOf[a]));
        }
        return own;
    }

    private void findZones(Progress progress) {
        int seen = 0;
        int[] leader = IntStream.range(0, channels.size()).toArray();
        int[] firstUser = new int[folding.resources().count()];
        Arrays.fill(firstUser, -1);
        for (Channel channel : channels) {
            for (Channel.RoutedPattern pattern : channel.patterns) {
                for (Channel.FlowClass flow : pattern.flows()) {
                    if (++seen % REPORT_EVERY == 0) {
                        progress.report("routing", 0, 0);
                    }
                    for (int i = 0; i < flow.route().size(); i++) {
                        int resource = flow.route().link(i);
                        firstUser[resource] = firstUser[resource] < 0 ? channel.number : firstUser[resource];
                        leader[leaderOf(leader, channel.number)] = leaderOf(leader, firstUser[resource]);
                    }
                }
            }
        }
        channels.forEach(channel -> channel.zone = leaderOf(leader, channel.number));
    }

    private static int leaderOf(int[] leader, int start) {
        int at = start;
        while (leader[at] != at) {
            leader[at] = leader[leader[at]];
            at = leader[at];
        }
        return at;
    }
}
