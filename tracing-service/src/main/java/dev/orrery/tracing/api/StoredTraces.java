package dev.orrery.tracing.api;

import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.storage.Page;
import dev.orrery.kit.storage.ResourceName;
import dev.orrery.kit.storage.Store;
import dev.orrery.kit.transfer.Spool;
import dev.orrery.model.file.Watched;
import dev.orrery.model.problem.Warnings;
import dev.orrery.proto.tracing.v1.ListTracesResponse;
import dev.orrery.proto.tracing.v1.StoreOptions;
import dev.orrery.proto.tracing.v1.Trace;
import dev.orrery.tracing.event.Scope;
import dev.orrery.tracing.log.Run;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;

/** Traces in a store. The last few that were used stay open, so that a window costs only what is in it. */
final class StoredTraces {
    static final String COLLECTION = "traces";

    private static final int KEPT_OPEN = 8;

    /** A trace and its content. */
    record Opened(Trace trace, Run run) {}

    private final Store store;

    /** By digest, least recently used first. A run that is dropped closes its spool when its last reader is done. */
    private final Map<String, Run> open = new LinkedHashMap<>(16, 0.75f, true);

    StoredTraces(Store store) {
        this.store = store;
    }

    Trace put(ResourceName name, StoreOptions options, String format, Run run, Warnings warnings) throws IOException {
        Trace trace = Trace.newBuilder()
                .setName(name.toString())
                .setTitle(options.getTitle().isEmpty() ? name.id() : options.getTitle())
                .setFormat(format)
                .setPeCount((int) run.pes().count())
                .setEventCount(run.pes()
                        .mapToLong(pe -> run.timeline(pe).eventCount(Scope.ALL))
                        .sum())
                .addAllWarnings(warnings.toList())
                .build();
        Store.Entry entry = store.put(name, options.getReplace(), out -> {
            run.writeTo(out);
            return trace.toByteString();
        });
        keep(entry.digest(), run);
        return trace;
    }

    Trace describe(String name) throws IOException {
        return Trace.parseFrom(find(name).summary());
    }

    boolean holds(ResourceName name) {
        return Statuses.ifFound(() -> store.get(name)).isPresent();
    }

    Opened open(String name) throws IOException {
        Store.Entry entry = find(name);
        Run run;
        synchronized (open) {
            run = open.get(entry.digest());
        }
        if (run == null) {
            run = load(entry);
            keep(entry.digest(), run);
        }
        return new Opened(Trace.parseFrom(entry.summary()), run);
    }

    ListTracesResponse list(int pageSize, String pageToken) throws IOException {
        Page<Store.Entry> page = store.list(COLLECTION, pageSize, pageToken);
        ListTracesResponse.Builder response = ListTracesResponse.newBuilder().setNextPageToken(page.nextToken());
        for (Store.Entry entry : page.items()) {
            response.addTraces(Trace.parseFrom(entry.summary()).toBuilder().clearWarnings());
        }
        return response.build();
    }

    void delete(String name) throws IOException {
        Store.Entry entry = find(name);
        store.delete(entry.name());
        synchronized (open) {
            open.remove(entry.digest());
        }
    }

    private Store.Entry find(String name) throws IOException {
        return store.get(ResourceName.parse(COLLECTION, name));
    }

    private Run load(Store.Entry entry) throws IOException {
        try (InputStream in = Watched.reading(store.open(entry), "reading", Calls.whileWanted())) {
            return Run.read(in, new Spool());
        }
    }

    private void keep(String digest, Run run) {
        synchronized (open) {
            open.put(digest, run);
            if (open.size() > KEPT_OPEN) {
                open.remove(open.keySet().iterator().next());
            }
        }
    }
}
