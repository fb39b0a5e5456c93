package dev.orrery.translator.algorithm;

import dev.orrery.model.schedule.Pieces;
import dev.orrery.model.schedule.Step;
import dev.orrery.model.workload.IntList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;

/**
 * Two binary trees over the same members, of which nearly each is a leaf in one and inside the other (Sanders, Speck
 * and Träff, 2009). Each tree carries half of the data, so a member sends about as much as it would in a ring.
 */
public final class BinaryTrees {
    private BinaryTrees() {}

    /** The edges from a root to a leaf. */
    public static int depth(int members) {
        return 32 - Integer.numberOfLeadingZeros(members - 1);
    }

    /**
     * One tree's transfers from its root down, or up to its root with combining.
     *
     * @param second whether it is the second tree of the two
     */
    public static Step sweep(IntList members, boolean second, boolean down, Pieces pieces) {
        int count = members.size();
        List<Step> levels = new ArrayList<>();
        for (int bit = 1; bit < count; bit *= 2) {
            int level = bit;
            IntList pairs = IntList.of(IntStream.iterate(bit, child -> child < count, child -> child + 2 * level)
                    .flatMap(child -> IntStream.of(parent(child, count), child))
                    .map(index -> members.get(second ? secondPlace(index, count) : index)));
            levels.add(
                    new Step.Transfer(pairs, 2, down ? Step.Pattern.FROM_FIRST : Step.Pattern.TO_FIRST, pieces, !down));
        }
        if (down) {
            Collections.reverse(levels);
        } else {
            levels.add(new Step.Reduce(2 * pieces.share()));
        }
        return new Step.Sequence(levels);
    }

    /** Up one tree and down it again, after which every member has the sum. */
    public static Step allReduce(IntList members, boolean second, Pieces pieces) {
        return Step.sequence(sweep(members, second, false, pieces), sweep(members, second, true, pieces));
    }

    /** The two pairs that, joined, would give each of four or more members four edges in the two trees together. */
    public static IntList missingEdges(IntList members) {
        int count = members.size();
        int[] edges = new int[count];
        for (int child = 1; child < count; child++) {
            for (int end : new int[] {child, parent(child, count)}) {
                edges[end]++;
                edges[secondPlace(end, count)]++;
            }
        }
        int[] ends = IntStream.range(0, count)
                .flatMap(index -> IntStream.range(edges[index], 4).map(missing -> members.get(index)))
                .toArray();
        return IntList.of(ends[0], ends[2], ends[1], ends[3]);
    }

    /** The costliest way from the root to a leaf of either tree, given what the edge between two members costs. */
    public static double longestPath(int count, ToDoubleBiFunction<Integer, Integer> edge) {
        double longest = 0;
        for (boolean second : new boolean[] {false, true}) {
            IntUnaryOperator place = index -> second ? secondPlace(index, count) : index;
            double[] fromRoot = new double[count];
            for (int bit = Integer.highestOneBit(count); bit > 0; bit /= 2) {
                for (int child = bit; child < count; child += 2 * bit) {
                    int parent = parent(child, count);
                    fromRoot[child] =
                            fromRoot[parent] + edge.applyAsDouble(place.applyAsInt(parent), place.applyAsInt(child));
                    longest = Math.max(longest, fromRoot[child]);
                }
            }
        }
        return longest;
    }

    /** A member's level is its lowest set bit, so the odd ones are leaves and 0 is the root. */
    private static int parent(int child, int count) {
        int bit = Integer.lowestOneBit(child);
        int above = (child ^ bit) | (bit << 1);
        return above < count ? above : child ^ bit;
    }

    /** A mirror or a shift makes the odd even. */
    private static int secondPlace(int index, int count) {
        return count % 2 == 0 ? count - 1 - index : (index + 1) % count;
    }
}
