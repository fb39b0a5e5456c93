package dev.orrery.simulator.api;

import com.google.protobuf.Parser;
import dev.orrery.kit.call.Calls;
import dev.orrery.kit.call.Heap;
import dev.orrery.kit.call.Statuses;
import dev.orrery.kit.hosting.ServiceContext;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.simulator.v1.Evaluation;
import dev.orrery.proto.simulator.v1.GetStudyDefinitionRequest;
import dev.orrery.proto.simulator.v1.StudyServiceGrpc;
import dev.orrery.proto.simulator.v1.StudyTask;
import dev.orrery.simulator.study.Repeats;
import dev.orrery.simulator.study.StudyFile;
import dev.orrery.workers.FailureDomain;
import dev.orrery.workers.FetchCache;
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
        Evaluation.Builder of(StudyTask task, int seed, WorkerDevice device, Progress progress);
    }

    private record Known(StudyFile study, Measure measure) {}

    private static final FailureDomain ON_THE_HEAP = new FailureDomain();

    private final ServiceContext context;
    private final Predictions predictions;
    private final FetchCache<String, Known> known = new FetchCache<>();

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
        Known its = known.get(task.getUid(), () -> {
            StudyFile study = fetch(task);
            return new Known(study, measureOf(study));
        });
        return Repeats.measure(
                        its.study().goals(),
                        task.getSeed(),
                        task.hasSeed() ? 1 : its.study().repeats(),
                        seed -> its.measure().of(task, seed, device, progress))
                .build();
    }

    SimulatedPoints pointsOf(StudyFile study) {
        return new SimulatedPoints(context, predictions, study);
    }

    private Measure measureOf(StudyFile study) {
        if (!study.evaluator().isEmpty()) {
            // An evaluator that crashes or hangs on one point takes down the others that it has in hand.
            Map<Channel, FailureDomain> sharing = new ConcurrentHashMap<>();
            AtomicBoolean reached = new AtomicBoolean();
            return (task, seed, device, progress) -> {
                EvaluatorCall call = new EvaluatorCall(study, task, seed, device, reached);
                FailureDomain others = sharing.computeIfAbsent(
                        Objects.requireNonNull(device.channel()), unseen -> new FailureDomain());
                for (int retry = 0; ; retry++) {
                    Evaluation.Builder result =
                            others.run(() -> call.run(progress), unused -> call.wentUnanswered(), progress);
                    if (!result.getRetryable() || retry == study.retries()) {
                        return result;
                    }
                    for (int tick = 0; tick < 1 << Math.min(retry, 6); tick++) {
                        progress.report("evaluating", 0, 0);
                        Calls.pause();
                    }
                }
            };
        }
        SimulatedPoints points = pointsOf(study);
        return (task, seed, device, progress) -> {
            Supplier<Evaluation.Builder> point = () -> points.evaluate(task.getParametersMap(), seed, progress);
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
