package dev.orrery.tracing.format.projections;

import dev.orrery.model.problem.Progress;
import dev.orrery.proto.tracing.v1.Definitions;
import dev.orrery.proto.tracing.v1.EntryMethod;
import dev.orrery.tracing.event.Event;
import dev.orrery.tracing.event.Glossary;
import dev.orrery.tracing.event.Kind;
import dev.orrery.tracing.format.TraceWriter;
import dev.orrery.tracing.log.Run;
import dev.orrery.tracing.log.Timeline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.zip.GZIPOutputStream;

/** Writes Projections logs of version 11.0, in the forms that its viewer reads, and any summaries that came with them. */
public final class ProjectionsWriter implements TraceWriter {
    @Override
    public String name() {
        return "projections";
    }

    @Override
    public void write(Job job) throws IOException {
        Run run = job.run();
        if (!run.hasEvents()
                || run.timelines().stream().anyMatch(each -> each.tables().hasSummary())) {
            new SummaryWriter().write(job);
        }
        if (!run.hasEvents()) {
            return;
        }
        SymbolTable symbols = new SymbolTable(run, job.progress());
        try (Writer out = job.text(job.base() + ".sts")) {
            symbols.write(out, true);
        }
        Definitions names = run.glossary().definitions();
        if (run.hasTwins()) {
            job.warnings()
                    .add(
                            "Equal ranks share one timeline, so their logs all name the message sources of the first of their kind.");
        }
        if (symbols.finerThanMicros()) {
            job.warnings().add("Projections holds whole microseconds, so finer times are truncated.");
        }
        if (names.getPhasesCount() + names.getWaitsCount() > 0
                || names.getEntriesList().stream().anyMatch(EntryMethod::getCommunication)) {
            job.warnings()
                    .add("Projections cannot name phases, mark the entries that communicate or say why a PE idles.");
        }
        for (int pe : run.pes().filter(each -> run.timeline(each).hasEvents()).toArray()) {
            job.progress().report("writing logs", pe, run.declaredPeCount());
            try (Writer out =
                    Job.utf8(new GZIPOutputStream(job.files().create(job.base() + "." + pe + ".log.gz"), 1 << 16))) {
                new Log(out, symbols, pe, names).write(run.timeline(pe), job.progress());
            }
        }
    }

    private static final class Log {
        private final Writer out;
        private final SymbolTable symbols;
        private final int pe;
        private final boolean fromLog;
        private final boolean callStacks;
        private final long[] readings;
        private final StringBuilder line = new StringBuilder();
        private final Event running = new Event();
        private long records;
        private boolean began;
        private boolean ended;

        Log(Writer out, SymbolTable symbols, int pe, Definitions names) {
            this.out = out;
            this.symbols = symbols;
            this.pe = pe;
            fromLog = names.containsAttributes(Glossary.CHARM_VERSION);
            callStacks = names.containsAttributes(Glossary.CALL_STACKS);
            readings = new long[names.getMetricsCount()];
        }

        void write(Timeline timeline, Progress progress) throws IOException {
            timeline.forEach(progress, event -> {
                records += repeatsAnEntry(event) ? 0 : event.kind == Kind.SPAN ? 2 : 1;
                began |= event.kind == Kind.BEGIN_COMPUTATION;
                ended |= event.kind == Kind.END_COMPUTATION;
            });
            out.write("PROJECTIONS-RECORD " + (records + (began ? 0 : 1) + (ended ? 0 : 1)) + "\n");
            out.write(began ? "" : "6 " + micros(timeline.begin()) + "\n");
            timeline.forEach(progress, event -> {
                if (repeatsAnEntry(event)) {
                    return;
                }
                line.setLength(0);
                format(event);
                try {
                    out.append(line.append('\n'));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            out.write(ended ? "" : "7 " + micros(timeline.end()) + "\n");
        }

        private boolean repeatsAnEntry(Event event) {
            return callStacks && (event.kind == Kind.BEGIN_REGION || event.kind == Kind.END_REGION);
        }

        private void format(Event e) {
            long time = micros(e.time);
            int here = fromLog ? e.source : pe;
            if (e.metricCount == readings.length) {
                System.arraycopy(e.metrics, 0, readings, 0, readings.length);
            }
            line.append(e.kind.recordType());
            switch (e.kind) {
                case BEGIN_COMPUTATION, END_COMPUTATION, TRACE_ON, TRACE_OFF -> put(time);
                case CREATION, BROADCAST, MULTICAST -> {
                    put(e.messageType, symbols.numberOf(e.id), time, e.message, here, e.bytes, micros(e.duration));
                    if (e.kind != Kind.CREATION) {
                        put(e.count);
                        indexes(e, e.kind == Kind.MULTICAST ? e.indexCount : 0);
                    }
                }
                case BEGIN_EXECUTE -> {
                    boolean unsent = !fromLog && e.source == Event.NO_PE;
                    running.id = e.id;
                    running.message = unsent ? -1 : e.message;
                    running.source = unsent ? pe : e.source;
                    put(
                            e.messageType,
                            symbols.numberOf(e.id),
                            time,
                            running.message,
                            running.source,
                            e.bytes,
                            e.receiveMicros);
                    indexes(e, symbols.indexLength(e.id));
                    put(e.cpuMicros);
                    put(readings);
                }
                case END_EXECUTE -> {
                    Event named = fromLog ? e : running;
                    put(
                            e.messageType,
                            symbols.numberOf(named.id),
                            time,
                            named.message,
                            named.source,
                            e.bytes,
                            e.cpuMicros);
                    put(readings);
                }
                case BEGIN_IDLE, END_IDLE, BEGIN_PACK, END_PACK, BEGIN_UNPACK, END_UNPACK -> put(time, here);
                case BEGIN_REGION, END_REGION -> put(e.id, time, e.message, here, e.count);
                case SPAN -> {
                    put(e.id, time, e.message, here, e.count);
                    line.append('\n').append(e.kind.recordType());
                    put(e.id, micros(e.time + e.duration), e.message, here, e.count);
                }
                case USER_EVENT -> put(e.id, time, e.message, here);
                case COUNTER -> {
                    put(time);
                    line.append(' ')
                            .append(plain(fromLog ? e.userTime : -1))
                            .append(' ')
                            .append(plain(e.value));
                    put(here, e.id);
                }
                case END_PHASE -> put(e.id, time);
                case NOTE -> note(e, time);
                case SPAN_NOTE -> note(e, time, micros(e.time + e.duration), e.id);
                case USER_VALUE -> put(e.count, time);
                case MEMORY -> put(e.bytes, time);
                case BEGIN_FLUSH, END_FLUSH -> put(time, e.message, here);
                case ENQUEUE, DEQUEUE -> put(e.messageType, time, e.message, here);
                case ARRIVAL -> put(e.messageType, time, e.message, here, e.bytes);
            }
        }

        private void note(Event e, long... fields) {
            String text = SymbolTable.oneLine(e.text);
            put(fields);
            put(text.getBytes(StandardCharsets.UTF_8).length);
            line.append(' ').append(text);
        }

        private void indexes(Event e, int length) {
            for (int i = 0; i < length; i++) {
                line.append(' ').append(i < e.indexCount ? e.indexes[i] : 0);
            }
        }

        private void put(long... fields) {
            for (long field : fields) {
                line.append(' ').append(field);
            }
        }

        private static long micros(long picos) {
            return picos / Event.MICROSECOND;
        }

        /** The viewer knows no exponents. */
        private static String plain(double value) {
            return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
        }
    }
}
