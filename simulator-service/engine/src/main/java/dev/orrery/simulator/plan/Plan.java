package dev.orrery.simulator.plan;

import dev.orrery.model.problem.Progress;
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
    public record Seat(Channel channel, int index, int communicator) {}

    /**
     * How to plan.
     *
     * @param cluster the machine, or null for a replay of recorded times
     * @param ownBranches whether each rank chooses its own branches where they hold no communication
     */
    public record Options(@Nullable Cluster cluster, NetworkModel network, boolean fold, boolean ownBranches) {}

    private static final int REPORT_EVERY = 8192;

    public final Workload workload;
    public final Options options;
    public final Code code;
    public final Tables tables;
    public final Communicators communicators;
    public final Classes ranks;
    public final List<Channel> channels = new ArrayList<>();

    private final Repertoire[] repertoires;
    private final Traffic traffic;
    private final Folding folding;
    private final List<Int2ObjectMap<Seat>> seats = new ArrayList<>();
    private double[] lastWeights = {};

    public Plan(Workload workload, Options options, Scheduler scheduler, Progress progress) {
        this.workload = workload;
        this.options = options;
        Cluster cluster = options.cluster();
        code = new Code(workload);
        tables = new Tables(workload, code, cluster == null);
        progress.claim(code.instructions.length * Footprint.INSTRUCTION);
        communicators = new Communicators(workload, tables, progress);
        progress.claim(
                communicators.useOf.length * Footprint.ATTACHMENT + communicators.count() * Footprint.COMMUNICATOR);
        progress.report("routing", 0, 0);
        if (cluster == null) {
            repertoires = Repertoires.recorded(communicators);
            traffic = new Traffic(repertoires.length);
        } else {
            repertoires = Repertoires.scheduled(communicators, cluster, scheduler, progress);
            traffic = Traffic.routed(communicators, repertoires, cluster, options.network(), progress);
        }
        folding = options.fold()
                ? Folding.find(communicators, repertoires, traffic, natures(), progress)
                : Folding.none(communicators, traffic);
        ranks = folding.ranks();
        progress.claim(runningBytes());
        BitSet listed = new BitSet();
        double[] scratch = new double[folding.resources().count()];
        for (int c = 0; c < folding.communicators().count(); c++) {
            channels.add(channel(c, listed, scratch, progress));
        }
        for (int c = 0; c < ranks.count(); c++) {
            if (c % REPORT_EVERY == 0) {
                progress.report("routing", 0, 0);
            }
            seats.add(seat(ranks.first(c)));
        }
        findZones();
    }

    /** The index of a rank's program, or -1 if it has none. */
    public int programOf(int rank) {
        return communicators.programOfRank[rank];
    }

    public int deviceKindOf(int rank) {
        return options.cluster() == null ? 0 : options.cluster().kindOf(rank);
    }

    /** The seats of a class of ranks, by the use of a table. There is none where it owns no group. */
    public Int2ObjectMap<Seat> seatsOf(int rankClass) {
        return seats.get(rankClass);
    }

    /** The seat that a real rank takes in a real communicator, or -1 if its program never names it. */
    public int seatIn(int rank, int communicator) {
        for (int a = communicators.firstAttachment[rank]; a < communicators.firstAttachment[rank + 1]; a++) {
            if (communicators.communicatorOf[a] == communicator) {
                return seatsOf(ranks.of(rank)).get(communicators.useOf[a]).index();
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
        for (int c = 0; c < repertoires.length; c++) {
            int flow = traffic.firstFlow[c];
            for (int p = 0; p < repertoires[c].patterns.size(); p++) {
                Pattern pattern = repertoires[c].patterns.get(p);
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
        for (int c = 0; c < repertoires.length; c++) {
            double[] whole = buffers[folding.communicators().of(c)];
            int[] inOrder = communicators.membersOf(c).toArray();
            int[] byDevice = inOrder.clone();
            IntArrays.quickSort(byDevice, (a, b) -> Integer.compare(deviceOf(a), deviceOf(b)));
            for (int p = 0; p < whole.length; p++) {
                Pattern pattern = repertoires[c].patterns.get(p);
                int[] members = pattern.keepsOrder ? inOrder : byDevice;
                for (int i = 0; i < pattern.size(); i++) {
                    int from = pattern.from.getInt(i);
                    int to = pattern.to.getInt(i);
                    if (from != Pattern.SWITCH && to != Pattern.SWITCH) {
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
            for (int p = 0; p < channel.volleys.size(); p++) {
                Pattern pattern = channel.repertoire.patterns.get(p);
                int[] devices = pattern.keepsOrder ? inOrder : sorted;
                for (int i = 0; i < pattern.size(); i++) {
                    int from = pattern.from.getInt(i);
                    int to = pattern.to.getInt(i);
                    ends.stream(
                            channel.volleys.get(p).streams().get(i).route(),
                            from == Pattern.SWITCH ? from : devices[from],
                            to == Pattern.SWITCH ? to : devices[to]);
                }
            }
        }
    }

    private long runningBytes() {
        long seatCount = IntStream.range(0, ranks.count())
                .map(ranks::first)
                .mapToLong(rank -> communicators.firstAttachment[rank + 1] - communicators.firstAttachment[rank])
                .sum();
        long hopsEach = traffic.hops.size() / Math.max(1, traffic.flowCount());
        return ranks.count() * Footprint.ACTOR
                + seatCount * Footprint.SEAT
                + folding.communicators().count() * Footprint.CHANNEL
                + folding.flows().count() * (Footprint.STREAM + hopsEach * Footprint.STREAM_HOP);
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
                number, communicators.isPair(first), folding.communicators().size(number), repertoires[first]);
        channel.seats = channel.pair ? 2 : communicators.isComplete(first) ? 0 : 1;
        int flow = traffic.firstFlow[first];
        for (int p = 0; p < channel.repertoire.patterns.size(); p++) {
            Pattern pattern = channel.repertoire.patterns.get(p);
            List<Channel.Stream> streams = new ArrayList<>();
            for (int i = 0; i < pattern.size(); i++, flow++) {
                if (flow % REPORT_EVERY == 0) {
                    progress.report("routing", flow, traffic.flowCount());
                }
                if (!listedFlows.get(folding.flows().of(flow))) {
                    listedFlows.set(folding.flows().of(flow));
                    streams.add(new Channel.Stream(
                            route(flow, scratch), pattern.shares.getDouble(i), traffic.leavesDomain.get(flow)));
                }
            }
            channel.volleys.add(new Channel.Volley(
                    traffic.latencies.getLong(traffic.firstPattern[first] + p),
                    traffic.hopLatencies.getLong(traffic.firstPattern[first] + p),
                    streams));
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

    private Int2ObjectMap<Seat> seat(int rank) {
        Int2ObjectMap<Seat> own = new Int2ObjectOpenHashMap<>(4);
        for (int a = communicators.firstAttachment[rank]; a < communicators.firstAttachment[rank + 1]; a++) {
            int use = communicators.useOf[a];
            Channel channel = channels.get(folding.communicators().of(communicators.communicatorOf[a]));
            if (communicators.aliasOf[a] != use) {
                own.put(use, own.get(communicators.aliasOf[a]));
                continue;
            }
            int index = switch (tables.roleOf(use)) {
                case MEMBER -> channel.seats++;
                case SENDER -> Channel.SENDER;
                case RECEIVER -> Channel.RECEIVER;
            };
            own.put(use, new Seat(channel, index, communicators.communicatorOf[a]));
        }
        return own;
    }

    private void findZones() {
        int[] leader = IntStream.range(0, channels.size()).toArray();
        int[] firstUser = new int[folding.resources().count()];
        Arrays.fill(firstUser, -1);
        for (Channel channel : channels) {
            for (Channel.Volley volley : channel.volleys) {
                for (Channel.Stream stream : volley.streams()) {
                    for (int i = 0; i < stream.route().size(); i++) {
                        int resource = stream.route().link(i);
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
