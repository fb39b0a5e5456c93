package dev.orrery.tracing.api;

import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.ServerLog;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.kit.storage.ResourceName;
import dev.orrery.kit.transfer.Spool;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Picos;
import dev.orrery.proto.tracing.v1.EventKind;
import dev.orrery.proto.tracing.v1.RecordOptions;
import dev.orrery.proto.tracing.v1.RecordTraceRequest;
import dev.orrery.proto.tracing.v1.RecordTraceResponse;
import dev.orrery.proto.tracing.v1.StoreOptions;
import dev.orrery.proto.tracing.v1.Trace;
import dev.orrery.proto.tracing.v1.TraceEvent;
import dev.orrery.tracing.event.Event;
import dev.orrery.tracing.event.Kind;
import dev.orrery.tracing.log.Run;
import dev.orrery.tracing.module.Recording;
import io.grpc.Context;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The server's end of one {@code RecordTrace}. However the stream ends, the events that arrived are stored. */
final class RecordCall implements StreamObserver<RecordTraceRequest> {
    private static final Map<EventKind, Kind> KINDS = new EnumMap<>(EventKind.class);

    static {
        for (EventKind kind : EventKind.values()) {
            if (kind != EventKind.EVENT_KIND_UNSPECIFIED && kind != EventKind.UNRECOGNIZED) {
                KINDS.put(kind, Kind.valueOf(kind.name().substring("EVENT_KIND_".length())));
            }
        }
    }

    private record Started(ResourceName name, StoreOptions options, Recording recording) {}

    private final StoredTraces stored;
    private final ServiceContext context;
    private final StreamObserver<RecordTraceResponse> responses;
    private @Nullable Started started;
    private boolean over;

    RecordCall(StoredTraces stored, ServiceContext context, StreamObserver<RecordTraceResponse> responses) {
        this.stored = stored;
        this.context = context;
        this.responses = responses;
    }

    @Override
    public void onNext(RecordTraceRequest request) {
        if (over) {
            return;
        }
        try {
            if (started == null) {
                started = start(request.getOptions());
            } else if (request.hasOptions()) {
                throw Problem.badInput("LATE_OPTIONS", "Options came after the first message. Put them in the first.");
            }
            Recording recording = started.recording();
            if (request.hasDefinitions() || request.hasFindings() || request.getTwinsCount() > 0) {
                recording.define(request.getDefinitions(), request.getTwinsList(), request.getFindings());
            }
            recording.warnings().addAll(request.getWarningsList());
            if (request.getEventsCount() > 0) {
                recording.accept(request.getPe(), request.getEventsList(), RecordCall::fill);
                context.count("events", request.getEventsCount());
            }
        } catch (IOException | RuntimeException failure) {
            salvage("The recording was stopped: " + Statuses.problemOf(failure).message());
            responses.onError(Statuses.exceptionOf(failure));
        }
    }

    @Override
    public void onError(Throwable failure) {
        // The call is cancelled, and storing must not be.
        Context.current()
                .fork()
                .run(() -> salvage("The stream broke off, so the trace holds only the events that had arrived."));
    }

    @Override
    public void onCompleted() {
        if (over) {
            return;
        }
        over = true;
        Calls.unary(responses, () -> {
            if (started == null || started.recording().isEmpty()) {
                throw Problem.badInput("NO_EVENTS", "The stream held no events, so nothing was stored.");
            }
            return RecordTraceResponse.newBuilder().setTrace(store(started)).build();
        });
    }

    private Started start(RecordOptions options) throws IOException {
        ResourceName name =
                ResourceName.orFresh(StoredTraces.COLLECTION, options.getStore().getName());
        // A run cannot be repeated, so it must not learn only at its end that it has no place.
        if (!options.getStore().getReplace() && stored.holds(name)) {
            throw new Problem(
                    Problem.Kind.ALREADY_EXISTS,
                    "ALREADY_EXISTS",
                    "A trace is stored as " + name + ". Choose another name, or ask to replace it.");
        }
        return new Started(name, options.getStore(), new Recording(options, new Spool()));
    }

    private void salvage(String warning) {
        if (!over && started != null && !started.recording().isEmpty()) {
            started.recording().warnings().add(warning);
            try {
                var unused = store(started);
            } catch (IOException | RuntimeException e) {
                ServerLog.warn("Could not keep " + started.name(), e);
            }
        }
        over = true;
    }

    private Trace store(Started call) throws IOException {
        Run run = call.recording().finish();
        return stored.put(
                call.name(), call.options(), "recorded", run, call.recording().warnings());
    }

    private static @Nullable String fill(TraceEvent from, Event to) {
        Kind kind = KINDS.get(from.getKind());
        if (kind == null) {
            return "kind " + from.getKindValue() + " is unknown";
        }
        long time = from.getTimePicos();
        if (time < 0 || from.getDurationPicos() < 0 || from.getDurationPicos() > Picos.MOST - time) {
            return "a time is negative or over 53 days";
        }
        if (!Double.isFinite(from.getValue()) || from.getSizeBytes() < 0) {
            return "a value is not finite, or a size is negative";
        }
        to.kind = kind;
        to.time = time;
        to.id = from.getId();
        to.message = from.getMessageId();
        to.source = from.hasSourcePe() ? from.getSourcePe() : Event.NO_PE;
        to.bytes = from.getSizeBytes();
        to.duration = from.getDurationPicos();
        to.count = kind == Kind.MULTICAST ? from.getIndexesCount() : from.getCount();
        to.value = from.getValue();
        to.text = from.getText();
        to.resumed = from.getResumed();
        to.hidden = Math.max(0, Math.min(from.getHiddenPicos(), to.duration));
        to.indexCount = from.getIndexesCount();
        to.indexes = to.indexes.length < to.indexCount ? new int[to.indexCount] : to.indexes;
        for (int i = 0; i < to.indexCount; i++) {
            to.indexes[i] = from.getIndexes(i);
        }
        to.metricCount = from.getMetricValuesCount();
        to.metrics = to.metrics.length < to.metricCount ? new long[to.metricCount] : to.metrics;
        for (int i = 0; i < to.metricCount; i++) {
            to.metrics[i] = from.getMetricValues(i);
        }
        return null;
    }
}
