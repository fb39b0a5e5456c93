package dev.orrery.simulator.api;

import com.google.longrunning.Operation;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.kit.storage.Page;
import dev.orrery.kit.transfer.ChunkWriter;
import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Problem;
import dev.orrery.pages.BestPoint;
import dev.orrery.pages.ReportPage;
import dev.orrery.proto.simulator.v1.DeleteStudyRequest;
import dev.orrery.proto.simulator.v1.DeleteStudyResponse;
import dev.orrery.proto.simulator.v1.Evaluation;
import dev.orrery.proto.simulator.v1.GetStudyDefinitionRequest;
import dev.orrery.proto.simulator.v1.GetStudyDefinitionResponse;
import dev.orrery.proto.simulator.v1.GetStudyRequest;
import dev.orrery.proto.simulator.v1.GetStudyResponse;
import dev.orrery.proto.simulator.v1.ListEvaluationsRequest;
import dev.orrery.proto.simulator.v1.ListEvaluationsResponse;
import dev.orrery.proto.simulator.v1.ListStudiesRequest;
import dev.orrery.proto.simulator.v1.ListStudiesResponse;
import dev.orrery.proto.simulator.v1.RenderStudyRequest;
import dev.orrery.proto.simulator.v1.RenderStudyResponse;
import dev.orrery.proto.simulator.v1.ResumeStudyRequest;
import dev.orrery.proto.simulator.v1.StartStudyRequest;
import dev.orrery.proto.simulator.v1.StoredStudy;
import dev.orrery.proto.simulator.v1.Study;
import dev.orrery.proto.simulator.v1.StudyReport;
import dev.orrery.proto.simulator.v1.StudyServiceGrpc;
import dev.orrery.simulator.study.StudyExports;
import dev.orrery.simulator.study.StudyFile;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;

/** Serves {@code orrery.simulator.v1.StudyService}. */
public final class StudyApi extends StudyServiceGrpc.StudyServiceImplBase {
    private final StoredStudies studies;
    private final StudyRuns runs;

    public StudyApi(ServiceContext context) {
        studies = new StoredStudies(context);
        runs = new StudyRuns(context, studies);
    }

    @Override
    public void startStudy(StartStudyRequest request, StreamObserver<Operation> responses) {
        Calls.unary(responses, () -> runs.start(request));
    }

    @Override
    public void resumeStudy(ResumeStudyRequest request, StreamObserver<Operation> responses) {
        Calls.unary(responses, () -> runs.resume(request));
    }

    @Override
    public void getStudy(GetStudyRequest request, StreamObserver<GetStudyResponse> responses) {
        Calls.unary(responses, () -> {
            // Asked first, so that a study which ends meanwhile is not taken for an interrupted one.
            Optional<Operation> running = runs.operationOf(studies.get(request.getName()));
            StoredStudy stored = studies.get(request.getName());
            GetStudyResponse.Builder response = GetStudyResponse.newBuilder()
                    .setStudy(studies.describe(stored))
                    .setOperation(running.map(Operation::getName).orElse(""));
            if (request.getWithReport()) {
                response.setReport(reportOf(exportsOf(stored, response.getStudy())));
            }
            return response.build();
        });
    }

    @Override
    public void getStudyDefinition(
            GetStudyDefinitionRequest request, StreamObserver<GetStudyDefinitionResponse> responses) {
        Calls.unary(responses, () -> {
            StoredStudy stored = studies.get(request.getName());
            return GetStudyDefinitionResponse.newBuilder()
                    .setDefinition(stored.getDefinition())
                    .setUid(stored.getUid())
                    .build();
        });
    }

    @Override
    public void listStudies(ListStudiesRequest request, StreamObserver<ListStudiesResponse> responses) {
        Calls.unary(responses, () -> studies.list(request));
    }

    @Override
    public void listEvaluations(ListEvaluationsRequest request, StreamObserver<ListEvaluationsResponse> responses) {
        Calls.unary(responses, () -> {
            if (!request.getPageToken().matches("\\d{0,12}")) {
                throw Problem.badInput("BAD_PAGE_TOKEN", "page_token is not one that was returned. Leave it empty.");
            }
            int size = Page.size(request.getPageSize());
            long from = Long.parseLong("0" + request.getPageToken());
            List<Evaluation> found =
                    StudyExports.page(studies.journalOf(studies.get(request.getName())), from, size + 1);
            Page<Evaluation> page = Page.of(found, size, last -> Long.toString(last.getIndex() + 1));
            return ListEvaluationsResponse.newBuilder()
                    .addAllEvaluations(page.items())
                    .setNextPageToken(page.nextToken())
                    .build();
        });
    }

    @Override
    public void renderStudy(RenderStudyRequest request, StreamObserver<RenderStudyResponse> responses) {
        Calls.stream(responses, send -> {
            String format = Names.choose("format", request.getFormat(), List.of("csv", "html"), each -> each);
            StoredStudy stored = studies.get(request.getName());
            StudyExports exports = exportsOf(stored, studies.describe(stored));
            try (OutputStream out = ChunkWriter.files(RenderStudyResponse.getDefaultInstance(), send)
                    .create("study." + format)) {
                if (format.equals("csv")) {
                    exports.writeCsv(out);
                } else {

                    out.write(ReportPage.render(reportOf(exports)).getBytes(StandardCharsets.UTF_8));
                }
            }
        });
    }

    @Override
    public void deleteStudy(DeleteStudyRequest request, StreamObserver<DeleteStudyResponse> responses) {
        Calls.unary(responses, () -> {
            studies.delete(studies.get(request.getName()));
            return DeleteStudyResponse.getDefaultInstance();
        });
    }

    private StudyExports exportsOf(StoredStudy stored, Study found) throws IOException {
        return new StudyExports(found, new StudyFile(stored.getDefinition()), studies.journalOf(stored));
    }

    private static StudyReport reportOf(StudyExports exports) throws IOException {
        StudyReport.Builder report = exports.report().toBuilder();
        new BestPoint(report.getStudy())
                .command()
                .filter(unused -> report.getStudy().hasBest())
                .ifPresent(report::setCommand);
        return report.build();
    }
}
