package dev.orrery.graph.api;

import dev.orrery.graph.analysis.Totals;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.storage.Page;
import dev.orrery.kit.storage.ResourceName;
import dev.orrery.kit.storage.Store;
import dev.orrery.llm.training.TrainingAttribute;
import dev.orrery.model.file.OutputFiles;
import dev.orrery.model.file.Watched;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.workload.Workload;
import dev.orrery.model.workload.WorkloadReader;
import dev.orrery.model.workload.WorkloadWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Workloads in a store: each in Orrery's own format, beside the summary that the API returns. */
record StoredWorkloads(Store store) {
    static final String COLLECTION = "workloads";

    private static final String SNAPSHOTS = "snapshots";

    static dev.orrery.proto.graph.v1.Workload summaryOf(Store.Entry entry) throws IOException {
        return dev.orrery.proto.graph.v1.Workload.parseFrom(entry.summary());
    }

    dev.orrery.proto.graph.v1.Workload put(ResourceName name, boolean replace, String format, Workload workload)
            throws IOException {
        Totals totals = Totals.ofFirstRank(workload);
        var described = dev.orrery.proto.graph.v1.Workload.newBuilder()
                .setName(name.toString())
                .setFormat(format)
                .setRankCount(workload.rankCount())
                .setProgramCount(workload.programs().size())
                .setInstructionCount(workload.subroutines().stream()
                        .mapToLong(subroutine -> subroutine.instructions().size())
                        .sum())
                .setFlops(totals.flops())
                .setTranscendentals(totals.transcendentals())
                .setMemoryBytes(totals.memoryBytes())
                .setCollectiveCount((long) totals.collectives())
                .setCollectiveBytes(totals.collectiveBytes())
                .addAllWarnings(workload.warnings())
                .putAllAttributes(workload.attributes())
                .removeAttributes(TrainingAttribute.KEY);
        TrainingAttribute.read(workload).ifPresent(described::setTraining);
        var summary = described.build();
        store.put(name, replace, out -> {
            WorkloadWriter.write(workload, Watched.writing(out, "writing", Calls.whileWanted()));
            return summary.toByteString();
        });
        return summary;
    }

    /** The name may end in {@code @DIGEST}, which its content must then have. */
    Store.Entry find(String name) throws IOException {
        String plain = name.replaceFirst("@[0-9a-f]{64}$", "");
        Store.Entry entry = store.get(nameOf(plain));
        if (!plain.equals(name) && !name.endsWith(entry.digest())) {
            throw new Problem(
                            Problem.Kind.NOT_FOUND,
                            "WORKLOAD_REPLACED",
                            entry.name() + " was replaced after this work was asked for. Ask again to use the new one.")
                    .with("name", entry.name());
        }
        return entry;
    }

    ResourceName snapshot(String name) throws IOException {
        ResourceName fresh = ResourceName.orFresh(SNAPSHOTS, "");
        store.link(fresh, find(name));
        return fresh;
    }

    Workload load(Store.Entry entry) throws IOException {
        try (InputStream in = store.open(entry)) {
            return WorkloadReader.read(Watched.reading(in, "reading", Calls.whileWanted()));
        }
    }

    /** Sends the stored bytes, without parsing them. */
    void copy(Store.Entry entry, OutputFiles files) throws IOException {
        try (InputStream in = store.open(entry);
                OutputStream out = files.create(entry.name().id() + ".orrery")) {
            in.transferTo(out);
        }
    }

    Page<Store.Entry> list(int pageSize, String pageToken) throws IOException {
        return store.list(COLLECTION, pageSize, pageToken);
    }

    void delete(String name) throws IOException {
        store.delete(nameOf(name));
    }

    private static ResourceName nameOf(String name) {
        return ResourceName.parse(name.startsWith(SNAPSHOTS + "/") ? SNAPSHOTS : COLLECTION, name);
    }
}
