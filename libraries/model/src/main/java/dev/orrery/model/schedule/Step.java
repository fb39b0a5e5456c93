package dev.orrery.model.schedule;

import dev.orrery.model.workload.IntList;
import java.util.List;

/** A node of a schedule. The whole group takes each step together; members are named by their positions. */
public sealed interface Step {
    Step NOTHING = new Sequence(List.of());

    static Step sequence(Step... steps) {
        return new Sequence(List.of(steps));
    }

    record Sequence(List<Step> steps) implements Step {}

    record Parallel(List<Step> steps) implements Step {}

    record Repeat(int count, Step body) implements Step {}

    /**
     * Data obeys the order of the body, but in slices so small that all of its transfers run at once.
     *
     * @param fillSeconds the time for the first slice to pass through, wire latency included
     * @param leastSeconds the least time for the rest, where software and not a link is the limit
     */
    record Pipeline(double fillSeconds, double leastSeconds, Step body) implements Step {}

    /** Each member combines this share of the buffer with what it holds. */
    record Reduce(double share) implements Step {}

    record Delay(double seconds) implements Step {}

    /**
     * The same pattern of messages in each of some lanes.
     *
     * @param lanes lists of {@code width} positions, joined
     * @param combines whether the receiver combines a message with what it holds
     */
    record Transfer(IntList lanes, int width, Pattern pattern, Pieces pieces, boolean combines) implements Step {
        /** Takes one message: the index in {@code lanes} of its sender and of its receiver. */
        @FunctionalInterface
        public interface Messages {
            void accept(int sender, int receiver);
        }

        /** Lists the messages, a chain's in its order. Those to or from a switch are listed as {@code ALL}'s. */
        public void forEach(Messages messages) {
            for (int first = 0; first < lanes.size(); first += width) {
                for (int i = 0; i < width; i++) {
                    int at = first + i;
                    switch (pattern) {
                        case NEXT -> offer(messages, at, first + (i + 1) % width);
                        case CHAIN -> offer(messages, at, Math.min(at + 1, first + width - 1));
                        case FROM_FIRST -> offer(messages, first, at);
                        case TO_FIRST -> offer(messages, at, first);
                        case ALL, SWITCH_REDUCE, SWITCH_MULTICAST -> {
                            for (int ahead = 1; ahead < width; ahead++) {
                                messages.accept(at, first + (i + ahead) % width);
                            }
                        }
                    }
                }
            }
        }

        private static void offer(Messages messages, int sender, int receiver) {
            if (sender != receiver) {
                messages.accept(sender, receiver);
            }
        }
    }

    /** Who sends to whom in a lane. */
    enum Pattern {
        /** Each to the next, and the last to the first. */
        NEXT,
        /** Each passes on to the next what it has got from the one before. */
        CHAIN,
        /** Each to every other. */
        ALL,
        FROM_FIRST,
        TO_FIRST,
        /** As {@code ALL}, but the switch combines the messages to a member into one. */
        SWITCH_REDUCE,
        /** As {@code ALL}, but a member sends once and the switch makes the copies. */
        SWITCH_MULTICAST;

        public boolean inSwitch() {
            return this == SWITCH_REDUCE || this == SWITCH_MULTICAST;
        }
    }
}
