package dev.orrery.graph.mpi;

import dev.orrery.graph.mpi.Action.Message;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the send that each receive took. A trace gives a receive's buffer, not its message, and leaves wildcards open.
 * Between two ranks MPI keeps order; among ranks, a wildcard takes the send that has the least work before it.
 */
final class Pairing {
    /** A send, with the collectives and then the flops that precede it. */
    static final class Sent {
        final int source;
        final Message message;
        private final int order;
        private final long epoch;
        private final double flops;
        private boolean taken;

        Sent(int source, Message message, int order, long epoch, double flops) {
            this.order = order;
            this.source = source;
            this.message = message;
            this.epoch = epoch;
            this.flops = flops;
        }
    }

    /** The sends from one rank to another. */
    private static final class Inbox {
        final Deque<Sent> all = new ArrayDeque<>();
        final Map<Integer, Deque<Sent>> byTag = new HashMap<>();
        /** Sends less the receives that name this source, in all and by tag. */
        int spare;

        final Map<Integer, Integer> spareByTag = new HashMap<>();

        void count(int tag, int change) {
            spare += change;
            spareByTag.merge(tag, change, (a, b) -> a + b == 0 ? null : Integer.valueOf(a + b));
        }

        /** A sendrecv's tags are not recorded, so it must not take a send that a receive of that tag will need. */
        Optional<Sent> firstUnclaimed() {
            Optional<Sent> found = Stream.concat(
                            Stream.of(Action.ANY_TAG),
                            spareByTag.entrySet().stream()
                                    .filter(each -> each.getValue() > 0)
                                    .map(Map.Entry::getKey))
                    .flatMap(tag -> firstOf(byTag.get(tag)).stream())
                    .min(Comparator.comparingInt(sent -> sent.order));
            found.ifPresent(sent -> {
                count(sent.message.tag, -1);
                count(Action.ANY_TAG, 1);
            });
            return found;
        }

        Optional<Sent> first(int tag) {
            return tag == Action.ANY_TAG
                    ? firstOf(all)
                    : Stream.of(tag, Action.ANY_TAG)
                            .flatMap(each -> firstOf(byTag.get(each)).stream())
                            .findFirst();
        }

        static void dropTaken(Deque<Sent> sends) {
            while (!sends.isEmpty() && sends.element().taken) {
                sends.remove();
            }
        }

        private static Optional<Sent> firstOf(@Nullable Deque<Sent> sends) {
            if (sends == null) {
                return Optional.empty();
            }
            dropTaken(sends);
            return Optional.ofNullable(sends.peek());
        }
    }

    private final Map<Message, Sent> sends = new HashMap<>();
    private final Set<Message> unanswered = new HashSet<>();

    Pairing(List<List<Action>> ranks, Warnings warnings, Progress progress) {
        List<Map<Integer, Inbox>> inboxes = Stream.<Map<Integer, Inbox>>generate(TreeMap::new)
                .limit(ranks.size())
                .toList();
        for (int rank = 0; rank < ranks.size(); rank++) {
            progress.report("listing messages", rank, ranks.size());
            post(rank, ranks.get(rank), inboxes);
        }
        for (int rank = 0; rank < ranks.size(); rank++) {
            Map<Integer, Inbox> own = inboxes.get(rank);
            for (Action action : ranks.get(rank)) {
                progress.report("matching messages", rank, ranks.size());
                if (action instanceof Action.SendReceive both && both.receive().peer != Action.NOBODY) {
                    Message receive = both.receive();
                    Objects.requireNonNull(own.get(receive.peer))
                            .firstUnclaimed()
                            .ifPresentOrElse(sent -> take(receive, sent, own), () -> unanswered.add(receive));
                } else {
                    messagesOf(action).filter(each -> !each.sends).forEach(receive -> match(receive, own, warnings));
                }
            }
            own.values().stream()
                    .flatMap(inbox -> inbox.all.stream())
                    .filter(sent -> !sent.taken && sent.message.tag == Action.ANY_TAG)
                    .forEach(sent -> unanswered.add(sent.message));
        }
        if (!unanswered.isEmpty()) {
            warnings.add("Halves of MPI_Sendrecv calls (" + unanswered.size()
                    + " in all) have no other end, and are left out."
                    + " SimGrid does not record an MPI_Sendrecv with MPI_PROC_NULL, as at the edge of a grid:"
                    + " use MPI_Isend and MPI_Irecv there.");
        }
    }

    /** Whether this is a half of a sendrecv whose other end the trace lacks. */
    boolean isUnanswered(Message message) {
        return unanswered.contains(message);
    }

    Optional<Sent> sendOf(Message receive) {
        return Optional.ofNullable(sends.get(receive));
    }

    private static Stream<Message> messagesOf(Action action) {
        return action instanceof Message message
                ? Stream.of(message)
                : action instanceof Action.SendReceive both ? Stream.of(both.send(), both.receive()) : Stream.empty();
    }

    private static void post(int rank, List<Action> actions, List<Map<Integer, Inbox>> inboxes) {
        long epoch = 0;
        double flops = 0;
        for (Action action : actions) {
            epoch += action instanceof Action.Collective ? 1 : 0;
            flops = action instanceof Action.Collective
                    ? 0
                    : flops + (action instanceof Action.Compute compute ? compute.flops() : 0);
            for (Message message : messagesOf(action)
                    .filter(each -> each.peer != Action.NOBODY)
                    .toList()) {
                Inbox inbox = inboxes.get(message.sends ? message.peer : rank)
                        .computeIfAbsent(message.sends ? rank : message.peer, unseen -> new Inbox());
                inbox.count(message.tag, message.sends ? 1 : -1);
                if (message.sends) {
                    Sent sent = new Sent(rank, message, inbox.all.size(), epoch, flops);
                    inbox.all.add(sent);
                    inbox.byTag
                            .computeIfAbsent(message.tag, unseen -> new ArrayDeque<>())
                            .add(sent);
                }
            }
        }
    }

    private void match(Message receive, Map<Integer, Inbox> inboxes, Warnings warnings) {
        Optional<Sent> found;
        if (receive.peer != Action.NOBODY) {
            found = Optional.ofNullable(inboxes.get(receive.peer)).flatMap(inbox -> inbox.first(receive.tag));
        } else {
            found = inboxes.values().stream()
                    .filter(inbox -> inbox.spare > 0)
                    .flatMap(inbox -> (receive.tag == Action.ANY_TAG
                                    ? inbox.all.stream().filter(sent -> !sent.taken)
                                    : inbox.first(receive.tag).stream())
                            .filter(sent -> inbox.spareByTag.getOrDefault(sent.message.tag, 0) > 0)
                            .limit(1))
                    .min(Comparator.comparingLong((Sent sent) -> sent.epoch).thenComparingDouble(sent -> sent.flops));
            found.ifPresent(
                    sent -> Objects.requireNonNull(inboxes.get(sent.source)).count(sent.message.tag, -1));
            warnings.add(
                    found.isPresent()
                            ? "The trace does not say whose message each MPI_ANY_SOURCE took, so it is the one with the least work before it, on any machine."
                            : "Receives with no source and no send left for them are taken to be from MPI_PROC_NULL.");
        }
        found.ifPresent(sent -> take(receive, sent, inboxes));
    }

    private void take(Message receive, Sent sent, Map<Integer, Inbox> inboxes) {
        sent.taken = true;
        sends.put(receive, sent);
        Inbox.dropTaken(Objects.requireNonNull(inboxes.get(sent.source)).all);
    }
}
