package dev.orrery.graph.pytorch;

import dev.orrery.formats.kineto.RankTrace;
import dev.orrery.formats.kineto.RankTrace.Activity;
import dev.orrery.formats.kineto.RankTrace.Communication;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Units;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.stream.Collectors;

/**
 * Ties the ranks' communication kernels together: the k-th of a group is one operation on all its members. The last
 * to arrive waits for nobody, so the shortest kernel is the transfer, and the rest of the others is waiting.
 */
final class Meetings {
    /** Collectives end further apart than this only if the hosts' clocks differ. */
    private static final long SKEW_NANOS = 200_000;

    private record Channel(String name, Groups groups, boolean pair) {}

    private record Part(int rank, Activity kernel, Opcode opcode, double bytes, int groupSize, Meeting meeting) {}

    private static final class Meeting {
        final Channel channel;
        final int number;
        final long tag;
        final List<Part> parts = new ArrayList<>(2);
        long transfer = Long.MAX_VALUE;
        double mostBytes = -1;

        Meeting(Channel channel, int number, long tag) {
            this.channel = channel;
            this.number = number;
            this.tag = tag;
        }
    }

    private final World world;
    private final IntList everyone;
    private final Warnings warnings;
    private final Map<Channel, List<Meeting>> channels = new LinkedHashMap<>();
    private final IdentityHashMap<Activity, Part> parts = new IdentityHashMap<>();
    private final List<Meeting> all = new ArrayList<>();

    Meetings(SortedMap<Integer, RankTrace> traces, World world, Warnings warnings) {
        this.world = world;
        this.warnings = warnings;
        everyone = world.recordedRanks();
        traces.forEach((rank, trace) -> {
            Map<Channel, Integer> counts = new HashMap<>();
            for (Activity activity : trace.activities()) {
                if (activity.communication() != null) {
                    add(rank, activity, activity.communication(), counts);
                }
            }
        });
        all.forEach(meeting -> checkAttendance(meeting, traces.size()));
    }

    /** Whether every operation has one kind, and a part on each of so many ranks. */
    boolean areAlikeOn(int ranks) {
        return all.stream()
                .allMatch(meeting -> meeting.parts.size() == ranks
                        && meeting.parts.stream().map(Part::opcode).distinct().count() == 1);
    }

    /** The instruction for a kernel, unless it is not known whom it meets. */
    Optional<Instruction.Builder> instruction(Activity kernel) {
        return Optional.ofNullable(parts.get(kernel)).map(part -> {
            Meeting meeting = part.meeting;
            double bytes = part.bytes < 0 || part.opcode == Opcode.ALL_TO_ALL ? meeting.mostBytes : part.bytes;
            Instruction.Builder made = Instruction.of(
                            part.opcode, part.opcode.label() + (bytes > 0 ? " of " + Units.bytes(bytes) : ""))
                    .groups(meeting.channel.groups)
                    .tag(meeting.tag)
                    .seconds((double) Math.max(1, meeting.transfer) / 1e9);
            if (part.opcode == Opcode.SEND) {
                return made.bytesIn(Math.max(0, bytes))
                        .rendezvous(meeting.parts.stream().allMatch(other -> other.kernel.start() < kernel.end()));
            }
            return lacksSize(kernel) ? made.opcode(Opcode.BARRIER).seconds(1e-9) : made.bytesOut(Math.max(0, bytes));
        });
    }

    /** Whether a kernel is a collective of unknown size, which becomes a barrier followed by its recorded transfer. */
    boolean lacksSize(Activity kernel) {
        Part part = parts.get(kernel);
        return part != null && part.opcode.isCollective() && part.meeting.mostBytes < 0;
    }

    long transferNanos(Activity kernel) {
        Part part = parts.get(kernel);
        return part == null ? kernel.nanos() : part.meeting.transfer;
    }

    boolean isAllReduce(Activity kernel) {
        Part part = parts.get(kernel);
        return part != null && part.opcode == Opcode.ALL_REDUCE;
    }

    /** How far each rank's clock is ahead of the lowest rank's that it is tied to, judged by when they end together. */
    Map<Integer, Long> clockOffsets(Set<Integer> ranks) {
        Map<Integer, List<Part>> byRank = all.stream()
                .flatMap(meeting -> meeting.parts.stream())
                .filter(part -> part.opcode != Opcode.BROADCAST && part.opcode != Opcode.REDUCE)
                .collect(Collectors.groupingBy(Part::rank));
        Map<Integer, Long> offsets = new HashMap<>();
        for (int rank : ranks) {
            long[] leads = byRank.getOrDefault(rank, List.of()).stream()
                    .filter(part -> part.meeting.parts.get(0).rank != rank)
                    .mapToLong(part -> {
                        Part first = part.meeting.parts.get(0);
                        return part.kernel.end() - first.kernel.end() + offsets.getOrDefault(first.rank, 0L);
                    })
                    .sorted()
                    .toArray();
            long median = leads.length == 0 ? 0 : leads[leads.length / 2];
            offsets.put(rank, Math.abs(median) > SKEW_NANOS ? median : 0);
        }
        long most = offsets.values().stream().mapToLong(Math::abs).max().orElse(0);
        if (most > 0) {
            warnings.add("The ranks' clocks differ by up to " + Units.seconds((double) most / 1e9)
                    + ", and were aligned by the ends of their collectives.");
        }
        return offsets;
    }

    private void add(int rank, Activity kernel, Communication known, Map<Channel, Integer> counts) {
        Opcode opcode = Operations.opcodeOf(known.operation().isEmpty() ? kernel.name() : known.operation());
        IntList members = known.members().size() > 0 ? known.members() : everyone;
        boolean pair = opcode == Opcode.SEND || opcode == Opcode.RECV;
        int peer = known.peer() < 0 && members.size() == 2 ? (members.get(0) == rank ? 1 : 0) : known.peer();
        if (opcode == null
                || (known.groupSize() > 0 && known.groupSize() != members.size())
                || (pair && (peer < 0 || peer >= members.size() || !world.isAsRecorded()))) {
            warnings.add(
                    "Kernels such as \"" + kernel.name()
                            + "\" have no known operation, group or traced peer. They keep their recorded times, waiting included, on any network. Record every rank with a recent PyTorch and record_shapes=True.");
            return;
        }
        if (known.members().size() == 0 && known.groupSize() == 0 && everyone.size() > 1) {
            warnings.add(
                    "The trace names no process groups, so all ranks are taken to be in each collective. A PyTorch that labels its NCCL kernels records them.");
        }
        Groups groups = !pair
                ? world.tableOf(members)
                : Groups.of(
                        opcode == Opcode.SEND
                                ? new int[] {rank, members.get(peer)}
                                : new int[] {members.get(peer), rank});
        Channel channel = new Channel(world.isAsRecorded() ? known.group() : "", groups, pair);
        List<Meeting> meetings = channels.computeIfAbsent(channel, unseen -> new ArrayList<>());
        int number = counts.merge(channel, 1, Integer::sum);
        if (number > meetings.size()) {
            meetings.add(new Meeting(channel, number, all.size() + 1L));
            all.add(meetings.get(number - 1));
        }
        Meeting meeting = meetings.get(number - 1);
        Part part = new Part(
                rank, kernel, opcode, Operations.bytesOf(opcode, known, members.size()), members.size(), meeting);
        if (opcode == Opcode.ALL_TO_ALL && meeting.mostBytes >= 0 && meeting.mostBytes != part.bytes) {
            warnings.add("Some all-to-alls are uneven. Each is priced as an even one of the largest rank's input.");
        }
        meeting.parts.add(part);
        meeting.transfer = Math.min(meeting.transfer, kernel.nanos());
        meeting.mostBytes = Math.max(meeting.mostBytes, part.bytes);
        parts.put(kernel, part);
    }

    private void checkAttendance(Meeting meeting, int traced) {
        Part first = meeting.parts.get(0);
        int expected = meeting.channel.pair ? 2 : world.isAsRecorded() ? first.groupSize : traced;
        if (meeting.parts.size() < expected
                && meeting.number
                        == channels.getOrDefault(meeting.channel, List.of()).size()) {
            warnings.add(
                    "Rank " + first.rank + " has " + Units.count(meeting.number, "operation") + " in the group "
                            + meeting.channel.groups.get(0)
                            + ", and another rank has fewer, so the run cannot finish. Profile the same steps on every rank, with torch.cuda.synchronize() before and after.");
        }
        if (meeting.mostBytes < 0) {
            warnings.add("Some of the " + first.opcode.label()
                    + " kernels have no size, so another network cannot change their "
                    + (meeting.channel.pair ? "cost of one latency" : "recorded transfer time")
                    + ". Profile with record_shapes=True.");
        }
    }
}
