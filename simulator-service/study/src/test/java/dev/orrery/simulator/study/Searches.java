package dev.orrery.simulator.study;

import com.google.protobuf.Parser;
import dev.orrery.model.problem.Progress;
import dev.orrery.proto.simulator.v1.Evaluation;
import dev.orrery.proto.simulator.v1.Study;
import dev.orrery.proto.simulator.v1.StudyDefinition;
import dev.orrery.proto.simulator.v1.StudyTask;
import dev.orrery.proto.type.v1.FileChunk;
import dev.orrery.workers.Journal;
import dev.orrery.workers.LocalWorkers;
import dev.orrery.workers.TaskKind;
import dev.orrery.workers.WorkerDevice;
import dev.orrery.workers.Workers;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Runs study files against plain functions, on local threads. */
final class Searches {
    private Searches() {}

    static StudyFile read(String yaml, String... settings) {
        return new StudyFile(StudyDefinition.newBuilder()
                .setFile(FileChunk.newBuilder().setName("study.yaml").setText(yaml))
                .addAllSettings(List.of(settings))
                .build());
    }

    /** The function takes the parameters in order. */
    static Study run(StudyFile study, int threads, Function<double[], Map<String, Double>> function)
            throws IOException {
        TaskKind<StudyTask, Evaluation> kind = new TaskKind<>() {
            @Override
            public String name() {
                return "test.functions.v1";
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
                return study.goals()
                        .judge(function.apply(task.getParametersMap().values().stream()
                                .mapToDouble(Double::parseDouble)
                                .toArray()))
                        .build();
            }
        };
        SearchPlan searchPlan = SearchPlan.of(study);
        Search search = new Search("studies/test", "uid", study, searchPlan);
        try (Workers workers =
                new LocalWorkers(Collections.nCopies(threads, new WorkerDevice("function", "f", false, null)))) {
            workers.run(kind, search, Journal.NONE, Progress.NONE);
        }
        return search.finish(searchPlan.outline()).toBuilder()
                .clearElapsedSeconds()
                .clearDevices()
                .build();
    }
}
