package dev.orrery.simulator.plan;

import static dev.orrery.simulator.plan.Refinement.mix;

import dev.orrery.simulator.network.PacketTail;
import dev.orrery.simulator.network.Route;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A plan cut into cells, such as the ranks of a node with their NVLink. A cell's own channels share no link with any
 * other's, so all that a cell learns from outside is when its transfers on the remaining channels begin and end.
 */
public final class Partition {
    /** Some classes of ranks, and the channels that only they use. */
    public static final class Cell {
        public final int number;
        public final IntArrayList rankClasses = new IntArrayList();
        public final List<Channel> channels = new ArrayList<>();

        private Cell(int number) {
            this.number = number;
        }
    }

    /** A larger domain, such as a whole torus, would leave too few cells. */
    private static final int MOST_IN_DOMAIN = 256;
    /** In a loop of so many passes, jumping its periods saves more than cells do. */
    private static final int LONG_LOOP = 64;

    /** The channels between cells, as a cell with no ranks. */
    public final Cell between = new Cell(-1);

    private final Plan plan;
    private final List<Cell> cells = new ArrayList<>();
    private final int[] slots;
    private final BitSet outer = new BitSet();

    private Partition(Plan plan, boolean whole) {
        this.plan = plan;
        slots = new int[plan.channels.size()];
        BitSet outerZones = new BitSet();
        boolean small = plan.options.cluster() != null
                && plan.options.cluster().fabric().domainSize() <= MOST_IN_DOMAIN;
        plan.channels.stream()
                .filter(channel -> !whole && !(small && channel.inOneDomain))
                .forEach(channel -> outerZones.set(channel.zone));
        plan.channels.forEach(channel -> outer.set(channel.number, outerZones.get(channel.zone)));
        DisjointSets joined = new DisjointSets(plan.ranks.count());
        int[] userOfZone = new int[slots.length];
        Arrays.fill(userOfZone, -1);
        for (int rankClass = 0; rankClass < plan.ranks.count(); rankClass++) {
            joined.join(rankClass, whole ? 0 : rankClass);
            for (Plan.Endpoint endpoint : plan.endpointsOf(rankClass).values()) {
                int zone = endpoint.channel().zone;
                if (!outerZones.get(zone)) {
                    userOfZone[zone] = userOfZone[zone] < 0 ? rankClass : userOfZone[zone];
                    joined.join(rankClass, userOfZone[zone]);
                }
            }
        }
        Cell[] cellOf = new Cell[plan.ranks.count()];
        for (int rankClass = 0; rankClass < cellOf.length; rankClass++) {
            if (joined.leaderOf(rankClass) == rankClass) {
                cellOf[rankClass] = new Cell(cells.size());
                cells.add(cellOf[rankClass]);
            }
            cellOf[rankClass] = cellOf[joined.leaderOf(rankClass)];
            cellOf[rankClass].rankClasses.add(rankClass);
        }
        for (Channel channel : plan.channels) {
            Cell cell = isBetween(channel) ? between : cellOf[userOfZone[channel.zone]];
            slots[channel.number] = cell.channels.size();
            cell.channels.add(channel);
        }
    }

    /** One cell with everything in it. */
    public static Partition whole(Plan plan) {
        return new Partition(plan, true);
    }

    /** Cells, unless periods of the whole run are worth more: those can be jumped only in one cell. */
    public static Partition of(Plan plan) {
        Partition cut = new Partition(plan, false);
        int longLoop = Math.min(LONG_LOOP, plan.ranks.count() / 2);
        boolean repeats = plan.options.fold() && cut.longestLoopBetweenCells() >= longLoop;
        // Cells with no channel of their own would only add a step to each message, unless some are twins.
        boolean bare = !plan.channels.isEmpty()
                && cut.between.channels.size() == plan.channels.size()
                && cut.twins().size() == cut.cells.size();
        return cut.cells.size() == 1 || repeats || bare ? whole(plan) : cut;
    }

    public boolean isWhole() {
        return cells.size() == 1;
    }

    public boolean isBetween(Channel channel) {
        return outer.get(channel.number);
    }

    /** A channel's place among those of its cell. */
    public int slotOf(int channel) {
        return slots[channel];
    }

    /** Lists of cells that will do alike for as long as they are told alike. Without folding, each is alone. */
    public Collection<List<Cell>> twins() {
        Map<Long, List<Cell>> found = new LinkedHashMap<>();
        for (Cell cell : cells) {
            found.computeIfAbsent(
                            plan.options.fold() && !isWhole() ? hash(cell) : cell.number, unseen -> new ArrayList<>())
                    .add(cell);
        }
        return found.values();
    }

    /** The most passes, through nested loops, of any instruction that may leave its cell. */
    private double longestLoopBetweenCells() {
        BitSet uses = new BitSet();
        for (int rankClass = 0; rankClass < plan.ranks.count(); rankClass++) {
            for (Int2ObjectMap.Entry<Plan.Endpoint> entry :
                    plan.endpointsOf(rankClass).int2ObjectEntrySet()) {
                if (isBetween(entry.getValue().channel())) {
                    uses.set(entry.getIntKey());
                }
            }
        }
        // Callees are numbered first, and a block's figure is kept at its first instruction.
        Code code = plan.code;
        double[] passes = new double[code.instructions.length + 1];
        plan.workload.subroutines().stream().map(code::blockOf).forEachOrdered(block -> {
            for (int i = block.first; i < block.first + block.size; i++) {
                int use = Math.max(plan.tables.outward[i], plan.tables.inward[i]);
                double most = use >= 0 && uses.get(use) ? 1 : 0;
                for (Code.Block callee : code.callees[i]) {
                    most = Math.max(most, passes[callee.first] * (double) code.trips(i));
                }
                passes[block.first] = Math.max(passes[block.first], most);
            }
        });
        return Arrays.stream(passes).max().orElse(0);
    }

    private long hash(Cell cell) {
        long hash = 0;
        Communicators communicators = plan.communicators;
        for (int rankClass : cell.rankClasses.toIntArray()) {
            int rank = plan.ranks.first(rankClass);
            hash = mix(mix(hash, plan.programOf(rank)), plan.signatureOf(rank));
            for (int a = communicators.firstAttachment[rank]; a < communicators.firstAttachment[rank + 1]; a++) {
                Plan.Endpoint endpoint = plan.endpointsOf(rankClass).get(communicators.useOf[a]);
                hash = mix(mix(hash, communicators.useOf[a]), communicators.aliasOf[a]);
                hash = isBetween(endpoint.channel())
                        ? mix(hash, -1)
                        : mix(mix(hash, slots[endpoint.channel().number]), endpoint.index());
            }
        }
        Int2IntOpenHashMap links = new Int2IntOpenHashMap();
        for (Channel channel : cell.channels) {
            hash = mix(mix(mix(hash, channel.scheduleTable.number), channel.endpoints), slots[channel.zone]);
            for (int epoch = 0; epoch < channel.timings.size(); epoch++) {
                for (int p = 0; p < channel.flows.size(); p++) {
                    hash = channel.timings.get(epoch).get(p).mixedInto(hash);
                    for (Channel.FlowClass flow : channel.flows.get(p)) {
                        hash = hash(
                                mix(mix(hash, Double.doubleToLongBits(flow.share())), flow.leavesDomain() ? 1 : 0),
                                flow.route().in(epoch),
                                links);
                    }
                }
            }
        }
        return hash;
    }

    /** Links count by the order in which the cell first names them. */
    private long hash(long before, Route route, Int2IntOpenHashMap links) {
        long hash = mix(before, route.size());
        PacketTail tail = route.tail();
        if (tail != null) {
            hash = mix(
                    mix(
                            mix(hash, Double.doubleToLongBits(tail.payload())),
                            Double.doubleToLongBits(tail.unevenPicos())),
                    tail.roundTripPicos());
        }
        for (int i = 0; i < route.size(); i++) {
            links.putIfAbsent(route.link(i), links.size());
            hash = mix(mix(hash, links.get(route.link(i))), Double.doubleToLongBits(route.weight(i)));
            hash = mix(hash, Double.doubleToLongBits(plan.capacities()[route.link(i)]));
        }
        return hash;
    }
}
