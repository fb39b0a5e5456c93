package dev.orrery.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.orrery.cli.Main;
import dev.orrery.llm.training.Training;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Workload;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.proto.simulator.v1.SimulationOptions;
import dev.orrery.proto.simulator.v1.Study;
import dev.orrery.proto.simulator.v1.StudyTask;
import dev.orrery.proto.worker.v1.JournalEntry;
import dev.orrery.simulator.machine.Cluster;
import dev.orrery.simulator.machine.Machine;
import dev.orrery.simulator.prediction.Simulation;
import dev.orrery.simulator.prediction.TrainingTargets;
import dev.orrery.simulator.prediction.Translator;
import dev.orrery.simulator.study.Search;
import dev.orrery.simulator.study.SearchPlan;
import dev.orrery.simulator.study.StudyFile;
import dev.orrery.translator.catalogue.Algorithms;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Orrery in this process: the command line, or the simulator and the translator without their RPCs. */
final class InProcess {
    static final Translator TRANSLATOR = (library, collectives, warnings) -> collectives.stream()
            .map(collective -> Algorithms.schedule(collective, library, warnings))
            .toList();

    private InProcess() {}

    static Prediction predict(Workload workload, Machine machine, SimulationOptions options, Progress progress) {
        Cluster cluster = Cluster.forRanks(machine, 0, workload.rankCount());
        return new Simulation(workload, cluster, options, TRANSLATOR, new Warnings(), progress).run(null);
    }

    static Training training(String model, Machine machine, int nodes) {
        var target = TrainingTargets.of(machine, nodes);
        return new Training(
                null, null, List.of("model=" + model), target, TrainingTargets.deviceOf(machine), Progress.NONE);
    }

    /** Runs a command with {@code --json} and these {@code --set} values. It must succeed. */
    static JsonNode orrery(List<String> words, List<String> settings) throws IOException {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] args = Stream.of(words.stream(), settings.stream().map("--set="::concat), Stream.of("--json"))
                .flatMap(each -> each)
                .toArray(String[]::new);
        if (Main.run(new PrintWriter(out), new PrintWriter(err), args) != 0) {
            throw new IOException(String.join(" ", args) + "\n" + err);
        }
        return new ObjectMapper().readTree(out.toString());
    }

    /** Runs a study against a function of its parameters' values, in order, with the window that workers would keep. */
    static Study search(StudyFile study, SearchPlan searchPlan, Function<List<String>, Map<String, Double>> metrics) {
        Search search = new Search("", "", study, searchPlan);
        Deque<StudyTask> window = new ArrayDeque<>();
        while (true) {
            Stream.generate(search::next)
                    .limit(search.window() - window.size())
                    .takeWhile(Optional::isPresent)
                    .forEach(next -> window.add(next.get()));
            StudyTask task = window.poll();
            if (task == null) {
                return search.finish(
                        searchPlan.outline().toBuilder().clearSizing().build());
            }
            search.accept(
                    task,
                    study.goals()
                            .judge(metrics.apply(
                                    List.copyOf(task.getParametersMap().values())))
                            .build(),
                    JournalEntry.getDefaultInstance());
        }
    }
}
