package dev.orrery.gpu.api;

import com.google.longrunning.Operation;
import com.google.protobuf.Message;
import dev.orrery.gpu.run.GemmRun;
import dev.orrery.gpu.run.ScheduleRun;
import dev.orrery.gpu.setup.Experiment;
import dev.orrery.gpu.timing.GemmTimes;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.kit.operation.OperationRequest;
import dev.orrery.kit.operation.Work;
import dev.orrery.kit.transfer.ChunkWriter;
import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.kit.transfer.Upload;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.gpu.v1.DeleteCampaignRequest;
import dev.orrery.proto.gpu.v1.DeleteCampaignResponse;
import dev.orrery.proto.gpu.v1.DeleteOutputRequest;
import dev.orrery.proto.gpu.v1.DeleteOutputResponse;
import dev.orrery.proto.gpu.v1.DownloadCampaignRequest;
import dev.orrery.proto.gpu.v1.DownloadCampaignResponse;
import dev.orrery.proto.gpu.v1.DownloadOutputRequest;
import dev.orrery.proto.gpu.v1.DownloadOutputResponse;
import dev.orrery.proto.gpu.v1.GpuServiceGrpc;
import dev.orrery.proto.gpu.v1.ListOutputsRequest;
import dev.orrery.proto.gpu.v1.ListOutputsResponse;
import dev.orrery.proto.gpu.v1.ResumeCampaignRequest;
import dev.orrery.proto.gpu.v1.RunCampaignRequest;
import dev.orrery.proto.gpu.v1.RunGemmRequest;
import dev.orrery.proto.gpu.v1.RunScheduleRequest;
import dev.orrery.proto.gpu.v1.Setup;
import dev.orrery.proto.gpu.v1.TimeGemmsRequest;
import dev.orrery.proto.gpu.v1.TimeGemmsResponse;
import dev.orrery.workers.Workers;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import org.apache.commons.io.function.IOBiFunction;

/** Serves {@code orrery.gpu.v1.GpuService}. */
public final class GpuApi extends GpuServiceGrpc.GpuServiceImplBase {

    private final ServiceContext context;
    private final Campaigns campaigns;
    private final StoredOutputs outputs;

    public GpuApi(ServiceContext context, Workers workers) {
        this.context = context;
        this.outputs = new StoredOutputs(context);
        this.campaigns = new Campaigns(context, workers, outputs);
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
                        OperationRequest.of(request.getRequestId(), request, received.files(), "multiply matrices"),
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
                        OperationRequest.of(request.getRequestId(), request, received.files(), "schedule CTAs"),
                        request.getSetup(),
                        received,
                        (experiment, drafts) -> ScheduleRun.run(experiment, request.getWriteFiles(), drafts)
                                .setOutput(outputs.put(drafts))
                                .build()));
    }

    @Override
    public StreamObserver<RunCampaignRequest> runCampaign(StreamObserver<Operation> responses) {
        return new Upload<>(RunCampaignRequest.getDefaultInstance(), responses, (request, received) -> {
            check(request.getSetup(), received);
            return campaigns.start(request, received);
        });
    }

    @Override
    public void resumeCampaign(ResumeCampaignRequest request, StreamObserver<Operation> responses) {
        Calls.unary(responses, () -> campaigns.resume(request.getOperation()));
    }

    @Override
    public void deleteCampaign(DeleteCampaignRequest request, StreamObserver<DeleteCampaignResponse> responses) {
        Calls.unary(responses, () -> {
            campaigns.delete(request.getOperation());
            return DeleteCampaignResponse.getDefaultInstance();
        });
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
                        request.getName(), ChunkWriter.files(DownloadOutputResponse.getDefaultInstance(), send)));
    }

    @Override
    public void deleteOutput(DeleteOutputRequest request, StreamObserver<DeleteOutputResponse> responses) {
        Calls.unary(responses, () -> {
            outputs.delete(request.getName());
            return DeleteOutputResponse.getDefaultInstance();
        });
    }

    /** The uploaded files outlive the call, until the work ends. */
    private Operation start(
            OperationRequest request,
            Setup setup,
            ReceivedFiles received,
            IOBiFunction<Experiment, DraftFiles, Message> job)
            throws IOException {
        check(setup, received);
        ReceivedFiles kept = received.retain();
        return context.startOperation(request, new Work() {
            @Override
            public Message run(Progress progress) throws IOException {
                try (DraftFiles drafts = new DraftFiles(progress)) {
                    return job.apply(new Experiment(setup, kept.files(), progress), drafts);
                }
            }

            @Override
            public void release() throws IOException {
                kept.close();
            }
        });
    }

    /** A bad configuration fails the call, and starts no operation. */
    private static void check(Setup setup, ReceivedFiles received) throws IOException {
        var unused = new Experiment(setup, received.files(), Progress.NONE);
    }
}
