package dev.orrery.translator.algorithm;

import dev.orrery.model.schedule.Collective;
import dev.orrery.model.schedule.Layout;
import dev.orrery.model.schedule.Pieces;
import dev.orrery.model.schedule.Step;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A pipelined double binary tree over the members. A broadcast or a reduce has a root, and so takes one tree. */
public final class Tree extends Textbook {
    public Tree() {
        super("tree");
    }

    @Override
    Optional<Step> steps(Collective collective) {
        Layout layout = collective.layout();
        int size = layout.size();
        IntList members = IntList.of(IntStream.range(0, size).map(i -> (layout.root() + i) % size));
        int outerHops = Math.min(BinaryTrees.depth(size), BinaryTrees.depth(layout.domainCount()));
        double nearest = Collections.min(layout.hopLatencies());
        double oneWay = (BinaryTrees.depth(size) - outerHops) * layout.innerLatency()
                + outerHops * nearest
                + BinaryTrees.longestPath(layout.domainCount(), (a, b) -> layout.latencyBetween(a, b) - nearest);
        return switch (collective.opcode()) {
            case ALL_REDUCE, BARRIER -> {
                Step both = new Step.Parallel(List.of(
                        BinaryTrees.allReduce(members, false, slice(0, 2)),
                        BinaryTrees.allReduce(members, true, slice(1, 2))));
                yield Optional.of(new Step.Pipeline(2 * oneWay, 0, both));
            }
            case BROADCAST, REDUCE -> {
                Step sweep = BinaryTrees.sweep(members, false, collective.opcode() == Opcode.BROADCAST, slice(0, 1));
                yield Optional.of(new Step.Pipeline(oneWay, 0, sweep));
            }
            default -> Optional.empty();
        };
    }

    private static Pieces slice(int slice, int count) {
        return new Pieces(Pieces.Owner.SENDER, 0, IntList.EMPTY, slice, count);
    }
}
