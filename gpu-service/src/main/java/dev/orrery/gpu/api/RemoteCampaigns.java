package dev.orrery.gpu.api;

import dev.orrery.gpu.campaign.FaultTasks;
import dev.orrery.gpu.setup.Experiment;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.gpu.v1.CampaignOptions;
import dev.orrery.proto.gpu.v1.DownloadCampaignRequest;
import dev.orrery.proto.gpu.v1.DownloadCampaignResponse;
import dev.orrery.proto.gpu.v1.GpuServiceGrpc;
import dev.orrery.proto.gpu.v1.RunCampaignRequest;
import java.io.IOException;
import java.util.Iterator;
import java.util.function.BiFunction;

/** Fetches a campaign for a worker. */
public record RemoteCampaigns(ServiceContext context) implements FaultTasks.Source {
    @Override
    public <P> P read(String name, BiFunction<Experiment, CampaignOptions, P> reader) throws IOException {
        Iterator<DownloadCampaignResponse> parts = GpuServiceGrpc.newBlockingStub(context.channel("gpu"))
                .downloadCampaign(
                        DownloadCampaignRequest.newBuilder().setName(name).build());
        RunCampaignRequest request = parts.next().getPart();
        try (ReceivedFiles files = new ReceivedFiles()) {
            while (parts.hasNext()) {
                files.add(parts.next().getPart().getChunk());
            }
            return reader.apply(new Experiment(request.getSetup(), files.files(), Progress.NONE), request.getOptions());
        }
    }
}
