package dev.orrery.simulator.plan;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import dev.orrery.model.schedule.Step;
import dev.orrery.model.workload.IntList;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.DoubleStream;

/** The flows that a step of a schedule starts together. Messages between the same two positions make one flow. */
final class TrafficPattern {
    /** In place of a position: the switch of the other end's domain. */
    static final int SWITCH = -1;

    final boolean keepsOrder;

    /** The members of each ring, whose flows follow one another, if this is one pass of rings; otherwise 0. */
    final int ringWidth;

    /** Lanes in which each sends to every other. Their pairs are not listed, as there may be millions. */
    record Mesh(IntList lanes, int width, double share) {}

    /** Takes a flow's two positions and its share of the whole buffer. */
    @FunctionalInterface
    interface Flows {
        void flow(int from, int to, double share);
    }

    final List<Mesh> meshes = new ArrayList<>();
    /** The least and the most bytes of the buffers that go through it. */
    double leastBytes = Double.MAX_VALUE;

    double mostBytes;
    /** The largest share of any flow. */
    double mostShare;

    private final IntArrayList from = new IntArrayList();
    private final IntArrayList to = new IntArrayList();
    private final DoubleArrayList shares = new DoubleArrayList();

    private TrafficPattern(boolean keepsOrder, int ringWidth) {
        this.ringWidth = ringWidth;
        this.keepsOrder = keepsOrder;
    }

    /** The flows outside its meshes. */
    int listed() {
        return from.size();
    }

    void forEachListed(Flows flows) {
        for (int i = 0; i < from.size(); i++) {
            flows.flow(from.getInt(i), to.getInt(i), shares.getDouble(i));
        }
    }

    void forEach(Flows flows) {
        forEachListed(flows);
        meshes.forEach(mesh -> forEach(mesh, flows));
    }

    static void forEach(Mesh mesh, Flows flows) {
        for (int first = 0; first < mesh.lanes().size(); first += mesh.width()) {
            for (int i = 0; i < mesh.width(); i++) {
                for (int ahead = 1; ahead < mesh.width(); ahead++) {
                    flows.flow(
                            mesh.lanes().get(first + i),
                            mesh.lanes().get(first + (i + ahead) % mesh.width()),
                            mesh.share());
                }
            }
        }
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof TrafficPattern that
                && keepsOrder == that.keepsOrder
                && ringWidth == that.ringWidth
                && from.equals(that.from)
                && to.equals(that.to)
                && shares.equals(that.shares)
                && meshes.equals(that.meshes);
    }

    @Override
    public int hashCode() {
        return Objects.hash(from, to, shares, meshes);
    }

    /** Gathers transfers into a pattern. */
    static final class Builder {
        /** The few edges that two trees share stay apart, so that all their edges are alike. */
        private static final Set<Step.Pattern> STAY_APART = EnumSet.of(Step.Pattern.FROM_FIRST, Step.Pattern.TO_FIRST);

        private static final int CLAIMED_AT_ONCE = 1024;

        private final TrafficPattern pattern;
        private final Long2IntOpenHashMap flows = new Long2IntOpenHashMap();

        private final Progress progress;

        Builder(boolean keepsOrder, int ringWidth, Progress progress) {
            this.progress = progress;
            pattern = new TrafficPattern(keepsOrder, ringWidth);
        }

        static long messagesOf(Step.Transfer transfer) {
            long lanes = transfer.lanes().size() / transfer.width();
            long width = transfer.width();
            return lanes
                    * switch (transfer.pattern()) {
                        case NEXT -> width > 1 ? width : 0;
                        case CHAIN, FROM_FIRST, TO_FIRST -> width - 1;
                        case ALL -> width * (width - 1);
                        case SWITCH_REDUCE, SWITCH_MULTICAST -> 2 * width;
                    };
        }

        void add(Step.Transfer transfer, long times) {

            double share = transfer.pieces().share() * (double) times;
            if (transfer.pattern() == Step.Pattern.ALL) {
                pattern.meshes.add(new Mesh(transfer.lanes(), transfer.width(), share));
                return;
            }
            if (STAY_APART.contains(transfer.pattern())) {
                transfer.forEach((sender, receiver) ->
                        append(transfer.lanes().get(sender), transfer.lanes().get(receiver), share));
                return;
            }
            if (!transfer.pattern().inSwitch()) {
                transfer.forEach((sender, receiver) ->
                        add(transfer.lanes().get(sender), transfer.lanes().get(receiver), share));
                return;
            }
            // The switch reads every member's copy of a block and writes every member's, the owner's included.
            boolean reduces = transfer.pattern() == Step.Pattern.SWITCH_REDUCE;
            for (int position : transfer.lanes().toArray()) {
                add(position, SWITCH, reduces ? share * transfer.width() : share);
                add(SWITCH, position, reduces ? share : share * transfer.width());
            }
        }

        TrafficPattern build() {
            pattern.mostShare = DoubleStream.concat(
                            pattern.shares.doubleStream(),
                            pattern.meshes.stream().mapToDouble(Mesh::share))
                    .max()
                    .orElse(0);
            return pattern;
        }

        private void append(int from, int to, double share) {
            if (pattern.listed() % CLAIMED_AT_ONCE == CLAIMED_AT_ONCE - 1) {
                progress.report("routing messages", 0, 0);
                Reservation.reserve(CLAIMED_AT_ONCE * Footprint.ROW);
            }
            pattern.from.add(from);
            pattern.to.add(to);
            pattern.shares.add(share);
        }

        private void add(int from, int to, double share) {
            long key = ((long) from << 32 | (to & 0xFFFFFFFFL)) * 0x9E3779B97F4A7C15L;
            int flow = flows.putIfAbsent(key, pattern.listed() + 1) - 1;
            if (flow < 0) {
                append(from, to, share);
            } else {
                pattern.shares.set(flow, pattern.shares.getDouble(flow) + share);
            }
        }
    }
}
