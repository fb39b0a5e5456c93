package dev.orrery.gpu.api;

import com.google.longrunning.Operation;
import com.google.protobuf.Message;
import dev.orrery.gpu.run.GemmRun;
import dev.orrery.gpu.run.ScheduleRun;
import dev.orrery.gpu.setup.Experiment;
import dev.orrery.gpu.timing.GemmTimes;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Claim;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.kit.transfer.ChunkWriter;
import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.kit.transfer.Upload;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.gpu.v1.CampaignResult;
import dev.orrery.proto.gpu.v1.DeleteOutputRequest;
import dev.orrery.proto.gpu.v1.DeleteOutputResponse;
import dev.orrery.proto.gpu.v1.DownloadCampaignRequest;
import dev.orrery.proto.gpu.v1.DownloadCampaignResponse;
import dev.orrery.proto.gpu.v1.DownloadOutputRequest;
import dev.orrery.proto.gpu.v1.DownloadOutputResponse;
import dev.orrery.proto.gpu.v1.GpuServiceGrpc;
import dev.orrery.proto.gpu.v1.ListOutputsRequest;
import dev.orrery.proto.gpu.v1.ListOutputsResponse;
import dev.orrery.proto.gpu.v1.RunCampaignRequest;
import dev.orrery.proto.gpu.v1.RunGemmRequest;
import dev.orrery.proto.gpu.v1.RunScheduleRequest;
import dev.orrery.proto.gpu.v1.Setup;
import dev.orrery.proto.gpu.v1.TimeGemmsRequest;
import dev.orrery.proto.gpu.v1.TimeGemmsResponse;
import dev.orrery.workers.Workers;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.List;

/** Serves {@code orrery.gpu.v1.GpuService}. */
public final class GpuApi extends GpuServiceGrpc.GpuServiceImplBase {
    @FunctionalInterface
    private interface Work {
        Message run(Experiment experiment, Drafts drafts) throws IOException;
    }

    private final ServiceContext context;
    private final Campaigns campaigns;
    private final StoredOutputs outputs;

    public GpuApi(ServiceContext context, Workers workers) {
        this.context = context;
        this.campaigns = new Campaigns(context, workers);
        this.outputs = new StoredOutputs(context);
    }

    @Override
    public void timeGemms(TimeGemmsRequest request, StreamObserver<TimeGemmsResponse> responses) {
        Calls.unary(responses, () -> {
            TimeGemmsResponse response = GemmTimes.answer(request);
            context.count("gemms_timed", response.getResultsCount());
            return response;
        });
    }

    @Override
    public StreamObserver<RunGemmRequest> runGemm(StreamObserver<Operation> responses) {
        return new Upload<>(
                RunGemmRequest.getDefaultInstance(),
                responses,
                (request, received) -> start(
                        request.getRequestId(),
                        "multiply matrices",
                        request.getSetup(),
                        received,
                        (experiment, drafts) -> new GemmRun(request, experiment)
                                .run(drafts)
                                .setOutput(outputs.put(drafts))
                                .build()));
    }

    @Override
    public StreamObserver<RunScheduleRequest> runSchedule(StreamObserver<Operation> responses) {
        return new Upload<>(
                RunScheduleRequest.getDefaultInstance(),
                responses,
                (request, received) -> start(
                        request.getRequestId(),
                        "schedule CTAs",
                        request.getSetup(),
                        received,
                        (experiment, drafts) -> ScheduleRun.run(experiment, request.getWriteFiles(), drafts)
                                .setOutput(outputs.put(drafts))
                                .build()));
    }

    @Override
    public StreamObserver<RunCampaignRequest> runCampaign(StreamObserver<Operation> responses) {
        return new Upload<>(
                RunCampaignRequest.getDefaultInstance(),
                responses,
                (request, received) -> start(
                        request.getRequestId(),
                        "fault campaign",
                        request.getSetup(),
                        received,
                        (experiment, drafts) -> {
                            CampaignResult.Builder result = campaigns.run(request, experiment, drafts);
                            context.count("faults_injected", (double) result.getFaultCount());
                            return result.setOutput(outputs.put(drafts)).build();
                        }));
    }

    @Override
    public void downloadCampaign(DownloadCampaignRequest request, StreamObserver<DownloadCampaignResponse> responses) {
        Calls.stream(
                responses,
                send -> campaigns.send(
                        request.getName(),
                        part -> send.accept(DownloadCampaignResponse.newBuilder()
                                .setPart(part)
                                .build())));
    }

    @Override
    public void listOutputs(ListOutputsRequest request, StreamObserver<ListOutputsResponse> responses) {
        Calls.unary(responses, () -> outputs.list(request));
    }

    @Override
    public void downloadOutput(DownloadOutputRequest request, StreamObserver<DownloadOutputResponse> responses) {
        Calls.stream(
                responses,
                send -> outputs.send(
                        request.getName(),
                        ChunkWriter.files(chunk -> send.accept(DownloadOutputResponse.newBuilder()
                                .setChunk(chunk)
                                .build()))));
    }

    @Override
    public void deleteOutput(DeleteOutputRequest request, StreamObserver<DeleteOutputResponse> responses) {
        Calls.unary(responses, () -> {
            outputs.delete(request.getName());
            return DeleteOutputResponse.getDefaultInstance();
        });
    }

    /** The uploaded files outlive the call, until the work ends. */
    private Operation start(String requestId, String title, Setup setup, ReceivedFiles received, Work work)
            throws IOException {
        List<InputFile> files = received.files();
        // A bad configuration fails the call, and starts no operation.
        var unused = new Experiment(setup, files, Progress.NONE);
        ReceivedFiles kept = received.retain();
        return context.startOperation(requestId, title, progress -> {
            try (kept;
                    Claim claim = new Claim(progress);
                    Drafts drafts = new Drafts(progress)) {
                return work.run(new Experiment(setup, files, claim), drafts);
            }
        });
    }
}
