package dev.orrery.simulator.api;

import com.google.protobuf.Parser;
import dev.orrery.kit.call.Heap;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.simulator.v1.Evaluation;
import dev.orrery.proto.simulator.v1.GetStudyDefinitionRequest;
import dev.orrery.proto.simulator.v1.StudyServiceGrpc;
import dev.orrery.proto.simulator.v1.StudyTask;
import dev.orrery.simulator.study.StudyFile;
import dev.orrery.workers.Fetched;
import dev.orrery.workers.Neighbours;
import dev.orrery.workers.TaskKind;
import dev.orrery.workers.WorkerDevice;
import io.grpc.Channel;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Evaluates points of studies, here or in a worker. A task names its study, whose definition is fetched once. */
public final class StudyTasks implements TaskKind<StudyTask, Evaluation> {
    private interface Measure {
        Evaluation.Builder of(StudyTask task, WorkerDevice device, Progress progress);
    }

    private static final Neighbours ON_THE_HEAP = new Neighbours();

    private final ServiceContext context;
    private final Predictions predictions;
    private final Fetched<String, Measure> known = new Fetched<>();

    public StudyTasks(ServiceContext context) {
        this.context = context;
        predictions = new Predictions(context);
    }

    @Override
    public String name() {
        return "simulator.study.v1";
    }

    @Override
    public Parser<StudyTask> taskParser() {
        return StudyTask.parser();
    }

    @Override
    public Parser<Evaluation> resultParser() {
        return Evaluation.parser();
    }

    @Override
    public Evaluation run(StudyTask task, WorkerDevice device, Progress progress) {
        return known.get(task.getUid(), () -> measureOf(fetch(task)))
                .of(task, device, progress)
                .build();
    }

    SimulatedPoints pointsOf(StudyFile study) {
        return new SimulatedPoints(context, predictions, study);
    }

    private Measure measureOf(StudyFile study) {
        if (!study.evaluator().isEmpty()) {
            // An evaluator that crashes or hangs on one point takes down the others that it has in hand.
            Map<Channel, Neighbours> sharing = new ConcurrentHashMap<>();
            AtomicBoolean reached = new AtomicBoolean();
            return (task, device, progress) -> {
                EvaluatorCall call = new EvaluatorCall(study, task, device, reached);
                return sharing.computeIfAbsent(Objects.requireNonNull(device.channel()), unseen -> new Neighbours())
                        .run(() -> call.run(progress), result -> call.wentUnanswered(), progress);
            };
        }
        SimulatedPoints points = pointsOf(study);
        return (task, device, progress) -> {
            Supplier<Evaluation.Builder> point = () -> points.evaluate(task.getParametersMap(), progress);
            Evaluation.Builder first = ON_THE_HEAP.run(point, result -> false, progress);
            if (!first.getOutOfMemory()) {
                return first;
            }
            // Other points, or other jobs, may have held the memory.
            Heap.awaitRoom(progress);
            return ON_THE_HEAP.runAlone(point, progress);
        };
    }

    private StudyFile fetch(StudyTask task) {
        var request =
                GetStudyDefinitionRequest.newBuilder().setName(task.getStudy()).build();
        return Statuses.ifFound(() -> StudyServiceGrpc.newBlockingStub(context.channel("simulator"))
                        .getStudyDefinition(request))
                .filter(found -> found.getUid().equals(task.getUid()))
                .map(found -> new StudyFile(found.getDefinition()))
                .orElseThrow(() -> Problem.unavailable(
                        "STUDY_NOT_FOUND",
                        "A worker cannot find " + task.getStudy()
                                + ". Give each worker the --server or --data that has the study."));
    }
}
