package dev.orrery.gpu.api;

import com.google.common.hash.Funnels;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import dev.orrery.gpu.campaign.Campaign;
import dev.orrery.gpu.setup.Experiment;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.kit.storage.ResourceName;
import dev.orrery.kit.storage.Store;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.file.OutputFiles;
import dev.orrery.proto.gpu.v1.CampaignResult;
import dev.orrery.proto.gpu.v1.RunCampaignRequest;
import dev.orrery.proto.type.v1.FileChunk;
import dev.orrery.workers.Journal;
import dev.orrery.workers.Workers;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Consumer;

/** Runs campaigns, and keeps for that long what their workers fetch and what they would resume from. */
final class Campaigns {
    private static final String COLLECTION = "campaigns";

    private final ServiceContext context;
    private final Workers workers;

    Campaigns(ServiceContext context, Workers workers) {
        this.context = context;
        this.workers = workers;
    }

    CampaignResult.Builder run(RunCampaignRequest whole, Experiment experiment, OutputFiles files) throws IOException {
        RunCampaignRequest request = whole.toBuilder().clearChunk().build();
        boolean resumable = !request.getRequestId().isEmpty();
        ResourceName name = ResourceName.orFresh(COLLECTION, resumable ? digest(request, experiment.files()) : "");
        Campaign campaign = new Campaign(name.toString(), experiment, request.getOptions());
        Journal journal = resumable ? new Journal(context.store(), name.id()) : Journal.NONE;
        if (workers.isRemote()) {
            context.store().put(name, true, out -> {
                request.writeDelimitedTo(out);
                for (InputFile file : experiment.files()) {
                    write(file, out);
                }
                return ByteString.EMPTY;
            });
        }
        boolean over = !resumable;
        try {
            CampaignResult.Builder result = campaign.run(workers, journal, files);
            over = true;
            return result;
        } finally {
            if (over) {
                journal.delete();
            }
            if (over && workers.isRemote()) {
                context.store().delete(name);
            }
        }
    }

    void send(String name, Consumer<RunCampaignRequest> send) throws IOException {
        Store store = context.store();
        try (InputStream in = new BufferedInputStream(store.open(store.get(ResourceName.parse(COLLECTION, name))))) {
            for (RunCampaignRequest part; (part = RunCampaignRequest.parseDelimitedFrom(in)) != null; ) {
                send.accept(part);
            }
        }
    }

    private static void write(InputFile file, OutputStream out) throws IOException {
        try (InputStream in = file.open()) {
            FileChunk.Builder chunk = FileChunk.newBuilder().setName(file.name());
            do {
                chunk.setData(ByteString.copyFrom(in.readNBytes(256 << 10)));
                RunCampaignRequest.newBuilder().setChunk(chunk).build().writeDelimitedTo(out);
                chunk.clearName();
            } while (!chunk.getData().isEmpty());
        }
    }

    /** The content is in the name, so an ID that is used again for other work cannot find this one's results. */
    private static String digest(RunCampaignRequest request, List<InputFile> files) throws IOException {
        Hasher hasher = Hashing.sha256().newHasher().putBytes(request.toByteArray());
        for (InputFile file : files) {
            write(file, Funnels.asOutputStream(hasher));
        }
        return hasher.hash().toString().substring(0, 40);
    }
}
