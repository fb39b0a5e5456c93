package dev.orrery.formats.kineto;

import dev.orrery.formats.kineto.Meeting.Channel;
import dev.orrery.formats.kineto.Meeting.Part;
import dev.orrery.formats.kineto.RankTrace.Activity;
import dev.orrery.formats.kineto.RankTrace.Communication;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.IntList;
import dev.orrery.model.workload.Opcode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Ties the ranks' communication kernels together: the k-th of a group is one operation on all its members. */
public final class Meetings {
    /** A kernel's place in its meeting. */
    public record Match(Part part, Meeting meeting) {
        public String name() {
            return meeting.nameOf(part);
        }

        public long transferNanos() {
            return meeting.transferNanos(part.kernel());
        }
    }

    private final Set<Integer> traced;
    private final IntList everyone;
    private final Warnings warnings;
    private final Map<Channel, List<Meeting>> channels = new LinkedHashMap<>();
    private final IdentityHashMap<Activity, Match> matches = new IdentityHashMap<>();
    private final Clocks clocks;

    public Meetings(SortedMap<Integer, RankTrace> traces, Warnings warnings) {
        this.warnings = warnings;
        traced = traces.keySet();
        everyone = IntList.range(
                0,
                Math.max(
                        traces.lastKey() + 1,
                        traces.values().stream()
                                .mapToInt(RankTrace::worldSize)
                                .max()
                                .orElse(0)));
        traces.forEach((rank, trace) -> {
            Map<Channel, Integer> counts = new HashMap<>();
            for (Activity activity : trace.activities()) {
                if (activity.communication() != null) {
                    add(rank, activity, activity.communication(), counts);
                }
            }
        });
        List<Meeting> meetings = new ArrayList<>();
        channels.forEach((channel, own) -> {
            long members = channel.ranks().stream().filter(traced::contains).count();
            if (channel.tentative() && !own.stream().allMatch(meeting -> isAlike(meeting, members))) {
                own.forEach(this::dissolve);
            } else {
                meetings.addAll(own);
            }
        });
        clocks = new Clocks(traced, meetings, warnings);
        meetings.forEach(this::checkTimes);
        channels.forEach(this::checkOrder);
    }

    /** Of a kernel that communicates. */
    public Match of(Activity kernel) {
        return Objects.requireNonNull(matches.get(kernel));
    }

    public Clocks clocks() {
        return clocks;
    }

    private void add(int rank, Activity kernel, Communication known, Map<Channel, Integer> counts) {
        Opcode opcode = Operations.opcodeOf(kernel, known);
        int size = known.members().size() > 0
                ? known.members().size()
                : known.groupSize() > 0 ? known.groupSize() : everyone.size();
        Part part = new Part(rank, kernel, opcode, opcode == null ? -1 : Operations.bytesOf(opcode, known, size));
        Channel channel = channelOf(part, known);
        if (channel == null) {
            standAlone(part);
            return;
        }
        List<Meeting> meetings = channels.computeIfAbsent(channel, unseen -> new ArrayList<>());
        int number = counts.merge(channel, 1, Integer::sum);
        if (number > meetings.size()) {
            meetings.add(new Meeting(channel, part));
        } else {
            meetings.get(number - 1).add(part);
        }
        matches.put(kernel, new Match(part, meetings.get(number - 1)));
    }

    private @Nullable Channel channelOf(Part part, Communication known) {
        Activity kernel = part.kernel();
        Opcode opcode = part.opcode();
        IntList members = known.members().size() > 0 ? known.members() : everyone;
        boolean listed = known.groupSize() == 0 || known.groupSize() == members.size();
        String library = opcode == null
                ? kernel.name()
                : kernel.onHost() ? "host" : KernelNames.isNccl(kernel.name()) ? "" : "custom";
        if (opcode == Opcode.SEND || opcode == Opcode.RECV) {
            int peer = known.peer() >= 0 || !listed ? known.peer() : peerAmong(members, part.rank(), known.peerPlace());
            IntList ends = opcode == Opcode.SEND ? IntList.of(part.rank(), peer) : IntList.of(peer, part.rank());
            return peer < 0 || peer >= everyone.size() || peer == part.rank()
                    ? null
                    : new Channel(library, known.group(), ends, true, false);
        }
        if (!listed || !kernel.kernel()) {
            return null;
        }
        boolean guessed = known.members().size() == 0 && known.groupSize() == 0;
        if (guessed && everyone.size() > 1) {
            warnings.add(
                    "The trace names no process groups for some collectives, so all ranks are taken to be in them.");
        }
        return new Channel(library, known.group(), members, false, opcode == null || (guessed && !library.isEmpty()));
    }

    private static int peerAmong(IntList members, int rank, int place) {
        if (place >= 0) {
            return place < members.size() ? members.get(place) : -1;
        }
        return members.size() == 2 ? members.get(members.get(0) == rank ? 1 : 0) : -1;
    }

    private static boolean isAlike(Meeting meeting, long members) {
        return meeting.parts().size() == members
                && meeting.parts().stream()
                        .allMatch(part -> part.opcode() == meeting.latest().opcode());
    }

    /** Kernels that did not run at one time did not wait for each other. */
    private void checkTimes(Meeting meeting) {
        Channel channel = Objects.requireNonNull(meeting.channel());
        long lastStart = lastStart(meeting);
        LongSummaryStatistics ends = ends(meeting);
        Opcode opcode = meeting.latest().opcode();
        if (channel.pair()) {
            if (meeting.parts().stream()
                    .anyMatch(part -> part.opcode() == Opcode.SEND && clocks.endOf(part) <= lastStart)) {
                meeting.markApart();
            }
        } else if (opcode == null
                ? meeting.parts().size() < 2
                        || lastStart > ends.getMin()
                        || ends.getMax() - ends.getMin() > Clocks.SKEW_NANOS
                : channel.tentative()
                        && Operations.endsTogether(opcode)
                        && lastStart > ends.getMin() + Clocks.SKEW_NANOS) {
            dissolve(meeting);
        }
    }

    /** Once a trace has lost a kernel, the k-th kernels need not be one operation, and only their times can tell. */
    private void checkOrder(Channel channel, List<Meeting> meetings) {
        if (!channel.pair() && !channel.tentative() && !meetings.stream().allMatch(Meeting::isConsistent)) {
            meetings.stream()
                    .filter(meeting -> !meeting.isConsistent()
                            || lastStart(meeting) > ends(meeting).getMin() + Clocks.SKEW_NANOS)
                    .forEach(Meeting::markApart);
            warnings.add(
                    "The ranks' traces list different collectives for one group, so those that do not match count as transfer, waiting included. Profile the same steps on every rank.");
        }
    }

    private long lastStart(Meeting meeting) {
        return meeting.parts().stream().mapToLong(clocks::startOf).max().orElseThrow();
    }

    private LongSummaryStatistics ends(Meeting meeting) {
        return meeting.parts().stream().mapToLong(clocks::endOf).summaryStatistics();
    }

    private void dissolve(Meeting meeting) {
        meeting.parts().forEach(this::standAlone);
    }

    private void standAlone(Part part) {
        matches.put(part.kernel(), new Match(part, new Meeting(null, part)));
        warnings.add(
                "The trace does not show which ranks meet in \""
                        + KernelNames.function(part.kernel().name()).strip()
                        + "\", so its recorded time counts as transfer, waiting included, on any network. Record every rank with a recent PyTorch and record_shapes=True.");
    }
}
