package dev.orrery.tracing.log;

import dev.orrery.formats.projections.Symbols;
import dev.orrery.kit.transfer.Spool;
import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.tracing.v1.Findings;
import dev.orrery.proto.tracing.v1.Metric;
import dev.orrery.proto.tracing.v1.PathStep;
import dev.orrery.proto.tracing.v1.StoredTrace;
import dev.orrery.proto.tracing.v1.Twins;
import dev.orrery.tracing.event.Accounting;
import dev.orrery.tracing.event.Glossary;
import dev.orrery.tracing.event.Scope;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A whole trace, open for reading by any number of threads. Its events are in a spool that goes when it does. */
public final class Run {

    public static final Metric TIME =
            Metric.newBuilder().setName("TIME").setTime(true).build();

    /** Version 2 only adds fields to events, so version 1 reads as it. */
    private static final byte[] MAGIC = "orrery-trace 2\n".getBytes(StandardCharsets.US_ASCII);

    private final StoredTrace head;
    private final List<Timeline> timelines;
    private final Glossary glossary = new Glossary();
    private final Int2ObjectOpenHashMap<Timeline> byPe = new Int2ObjectOpenHashMap<>();
    private final int[] pes;
    private final long workerCount;

    /** Without metrics in the head, they are time and those of the definitions. */
    public Run(StoredTrace head, Collection<Timeline> timelines) {
        this.timelines =
                timelines.stream().sorted(Comparator.comparingInt(Timeline::pe)).toList();
        timelines.forEach(timeline -> byPe.put(timeline.pe(), timeline));
        for (Twins twins : head.getTwinsList()) {
            Timeline shared = byPe.get(twins.getPe());
            if (shared != null) {
                twins.getTwinPesList().forEach(twin -> byPe.putIfAbsent((int) twin, shared));
            }
        }
        pes = byPe.keySet().intStream().sorted().toArray();
        StoredTrace.Builder full = head.toBuilder().setPeCount(timelines.size());
        full.setDeclaredPeCount(Math.max(head.getDeclaredPeCount(), pes.length == 0 ? 0 : pes[pes.length - 1] + 1));
        if (head.getMetricsCount() == 0) {
            full.addMetrics(TIME);
            head.getDefinitions()
                    .getMetricsList()
                    .forEach(name -> full.addMetricsBuilder().setName(name));
        }
        this.head = full.build();
        glossary.add(head.getDefinitions());
        workerCount = Symbols.workerCount(head.getDefinitions().getAttributesMap());
    }

    /** Whether a file starts as {@link #writeTo} does, in any version. */
    public static boolean isStored(byte[] head) {
        int name = MAGIC.length - 2;
        return head.length >= name && Arrays.equals(head, 0, name, MAGIC, 0, name);
    }

    public static Run read(InputStream stored, Spool spool) throws IOException {
        InputStream in = new BufferedInputStream(stored, 1 << 16);
        if (!new String(in.readNBytes(MAGIC.length), StandardCharsets.US_ASCII).matches("orrery-trace [12]\n")) {
            throw Problem.damaged(
                    "UNKNOWN_TRACE_VERSION",
                    "The trace is damaged, or was stored by a later Orrery. Upgrade, or import it again.");
        }
        StoredTrace head = StoredTrace.parseDelimitedFrom(in);
        if (head == null) {
            throw new IOException("the trace has no head");
        }
        Limit.RANKS.check(head.getDeclaredPeCount(), "The trace");
        List<Timeline> timelines = new ArrayList<>();
        for (int i = 0; i < head.getPeCount(); i++) {
            timelines.add(Timeline.read(in, spool));
        }
        // The store checks the digest at the end.
        in.transferTo(OutputStream.nullOutputStream());
        return new Run(head, timelines);
    }

    public void writeTo(OutputStream sink) throws IOException {
        OutputStream out = new BufferedOutputStream(sink, 1 << 16);
        out.write(MAGIC);
        head.writeDelimitedTo(out);
        for (Timeline timeline : timelines) {
            timeline.writeTo(out);
        }
        out.flush();
    }

    public Glossary glossary() {
        return glossary;
    }

    public List<Metric> metrics() {
        return head.getMetricsList();
    }

    /** Whether this was read from Charm++'s logs. */
    public boolean isCharm() {
        return glossary().isCharm();
    }

    public Findings findings() {
        return head.getFindings();
    }

    /** The PEs of the run, with those that were not traced. */
    public int declaredPeCount() {
        return head.getDeclaredPeCount();
    }

    /** Whether a PE only passes on the messages of others, as in Charm++'s SMP mode. */
    public boolean isCommunicationThread(int pe) {
        return pe >= workerCount;
    }

    /** The stays of the critical path, latest first, or none if it is to be inferred from messages. */
    public List<PathStep> stays() {
        return head.getStaysList();
    }

    public boolean declares(int pe) {
        return pe >= 0 && pe < declaredPeCount();
    }

    /** The PEs that were traced, rising. */
    public IntStream pes() {
        return Arrays.stream(pes);
    }

    /** The distinct timelines. */
    public List<Timeline> timelines() {
        return timelines;
    }

    public Timeline timeline(int pe) {
        return Objects.requireNonNull(byPe.get(pe));
    }

    /** Whether some PEs share a timeline. */
    public boolean hasTwins() {
        return pes.length > timelines.size();
    }

    public boolean hasEvents() {
        return timelines.stream().anyMatch(Timeline::hasEvents);
    }

    public Accounting accounting(Scope scope) {
        return new Accounting(head.getDefinitions().getMetricsCount(), scope);
    }

    /** The send that a source and a number name, whether or not it is the true one. */
    public @Nullable Send sendNamed(int source, long message) {
        Timeline sender = byPe.get(source);
        return sender == null ? null : sender.send(message);
    }

    /** The send that started an execution, if it is known. */
    public @Nullable Send causeOf(int source, long message, int entry, long bytes) {
        Send send = sendNamed(source, message);
        return send != null && send.explains(entry, bytes) && !glossary.resumesThread(entry) ? send : null;
    }
}
