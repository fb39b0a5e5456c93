package dev.orrery.tracing.module;

import dev.orrery.model.quantity.Picos;
import dev.orrery.proto.tracing.v1.PeProfile;
import dev.orrery.proto.tracing.v1.WaitKind;
import dev.orrery.proto.tracing.v1.WaitReason;
import dev.orrery.tracing.event.Accounting;
import dev.orrery.tracing.event.Activity;
import dev.orrery.tracing.event.Chore;
import dev.orrery.tracing.event.Event;
import dev.orrery.tracing.event.Glossary;
import dev.orrery.tracing.event.Topic;
import it.unimi.dsi.fastutil.ints.Int2LongAVLTreeMap;
import java.util.EnumSet;
import java.util.Set;

/** The module that adds up a PE's time and messages. */
@SuppressWarnings("EnumOrdinal") // Arrays by ordinal, as this runs for every event.
public final class Totals implements TableModule {
    private final Accounting clock;
    private final Glossary glossary;
    private final long[] byActivity = new long[Activity.values().length];
    private final long[] byChore = new long[Chore.values().length];
    private final Int2LongAVLTreeMap byWait = new Int2LongAVLTreeMap();
    private long first = -1;
    private long last;
    private long communication;
    private long executions;
    private long sends;
    private long sentMessages;
    private long sentBytes;
    private long receivedBytes;

    public Totals(Accounting clock, Glossary glossary) {
        this.clock = clock;
        this.glossary = glossary;
    }

    @Override
    public Set<Topic> topics() {
        return EnumSet.of(Topic.TIME, Topic.MESSAGES, Topic.EXECUTION, Topic.REGIONS);
    }

    @Override
    public void elapse(long from, long to, Activity activity, Chore chore, int entry) {
        first = first < 0 ? from : first;
        last = to;
        byActivity[activity.ordinal()] += to - from;
        byChore[chore.ordinal()] += to - from;
        if (activity == Activity.BUSY && glossary.communicates(entry)) {
            communication += to - from;
        } else if (activity == Activity.IDLE && entry != 0) {
            byWait.addTo(entry, to - from);
        }
    }

    @Override
    public void creation(Event send) {
        if (clock.counted()) {
            sends++;
            sentMessages += send.destinations();
            sentBytes += send.destinations() * Math.max(0, send.bytes);
        }
    }

    @Override
    public void beginExecute(Event begin) {
        if (clock.counted()) {
            executions += begin.resumed ? 0 : 1;
            receivedBytes += Math.max(0, begin.bytes);
        }
    }

    @Override
    public void span(Event span) {
        executions += span.isHiddenExecution() && clock.counted() ? 1 : 0;
    }

    @Override
    public void fill(PeProfile.Builder tables) {
        tables.getTotalsBuilder()
                .setBeginSeconds(Picos.toSeconds(Math.max(0, first)))
                .setEndSeconds(Picos.toSeconds(last))
                .setElapsedSeconds(Picos.toSeconds(clock.measured(0)))
                .setBusySeconds(Picos.toSeconds(byActivity[Activity.BUSY.ordinal()]))
                .setIdleSeconds(Picos.toSeconds(byActivity[Activity.IDLE.ordinal()]))
                .setOverheadSeconds(Picos.toSeconds(byActivity[Activity.OVERHEAD.ordinal()]))
                .setCommunicationSeconds(Picos.toSeconds(communication))
                .setPackSeconds(Picos.toSeconds(byChore[Chore.PACK.ordinal()]))
                .setUnpackSeconds(Picos.toSeconds(byChore[Chore.UNPACK.ordinal()]))
                .setExecutionCount(executions)
                .setSendCount(sends)
                .setSentMessageCount(sentMessages)
                .setSentBytes(sentBytes)
                .setReceivedBytes(receivedBytes)
                .setHostSeconds(idleSeconds(WaitKind.WAIT_KIND_HOST))
                .setWaitSeconds(idleSeconds(WaitKind.WAIT_KIND_PEER))
                .setKernelGapSeconds(idleSeconds(WaitKind.WAIT_KIND_DEVICE));
        byWait.forEach((wait, picos) -> {
            WaitReason reason = glossary.waitReason(wait);
            if (reason.getKind() == WaitKind.WAIT_KIND_PEER) {
                tables.addWaitsBuilder().setName(reason.getName()).setSeconds(Picos.toSeconds(picos));
            }
        });
    }

    private double idleSeconds(WaitKind kind) {
        return Picos.toSeconds(byWait.keySet()
                .intStream()
                .filter(wait -> glossary.waitReason(wait).getKind() == kind)
                .mapToLong(byWait::get)
                .sum());
    }
}
