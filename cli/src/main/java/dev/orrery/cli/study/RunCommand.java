package dev.orrery.cli.study;

import com.google.common.base.Ascii;
import com.google.longrunning.Operation;
import dev.orrery.cli.machine.MachineArgument;
import dev.orrery.kit.call.Statuses;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.simulator.v1.StartStudyRequest;
import dev.orrery.proto.simulator.v1.Study;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code orrery study run}. */
@Command(
        name = "run",
        description = "Run a study file, rank a model's parallel layouts, or size a cluster.",
        footer = "%nExamples:%n  orrery study run examples/studies/network.yaml --report study.html"
                + "%n  orrery study run --best-layout llama3-70b --machine dgx-h100 --nodes 128"
                + "%n  orrery study run --best-layout llama3-8b --machine dgx-h100 --nodes 4-32 \\%n"
                + "      --global-batch 512 --tokens 1T --price 2.50 --deadline 10d")
final class RunCommand extends StudyCommand.Base {
    @Parameters(paramLabel = "FILE", arity = "0..1", description = "A study file. Options override its keys.")
    private @Nullable Path file;

    @Option(
            names = "--best-layout",
            paramLabel = "MODEL",
            order = 1,
            description = "Search the layouts of a model, a training file or a config.json.")
    private @Nullable String model;

    @Option(names = "--machine", paramLabel = "MACHINE", order = 2, description = MachineArgument.HELP)
    private @Nullable String machine;

    @Option(
            names = "--nodes",
            paramLabel = "N",
            order = 3,
            description = "The machine's size. With --best-layout, also 16,24,32, 16-256 (doubling) or 16-128:16.")
    private @Nullable String nodes;

    @Option(names = "--global-batch", paramLabel = "N", order = 4, description = "Sequences in a step.")
    private @Nullable String batch;

    @Option(names = "--tokens", paramLabel = "N", order = 5, description = "The length of the whole run, such as 15T.")
    private @Nullable String tokens;

    @Option(
            names = {"--price", "--gpu-hour-price"},
            paramLabel = "AMOUNT",
            order = 6,
            description = "Of a device for an hour (default: 1, so that cost is device-hours).")
    private @Nullable String price;

    @Option(
            names = "--deadline",
            paramLabel = "TIME",
            order = 7,
            description = "Choose the smallest size that finishes in this time, such as 30d.")
    private @Nullable String deadline;

    @Option(
            names = "--strategy",
            paramLabel = "NAME",
            order = 10,
            description = "grid, monte-carlo, annealing, nelder-mead or genetic.")
    private @Nullable String strategy;

    @Option(
            names = "--evaluations",
            paramLabel = "N",
            order = 11,
            description = "The budget; in a sizing, for each size.")
    private @Nullable String evaluations;

    @Option(names = "--seed", paramLabel = "N", order = 12, description = "Seeds the strategy (default: 0).")
    private @Nullable String seed;

    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            order = 13,
            description = "Change a key of the study, or fix one of the workload or machine.")
    private List<String> settings = new ArrayList<>();

    @Option(
            names = "--name",
            paramLabel = "NAME",
            order = 14,
            description = "The name to store it under (default: a fresh one).")
    private String name = "";

    @Option(names = "--workers", paramLabel = "N", order = 15, description = StudyCommand.WORKERS_HELP)
    private int workers;

    @Mixin
    private StudyOutputs outputs = new StudyOutputs();

    @Override
    protected boolean storesData() {
        return true;
    }

    @Override
    protected void run() throws IOException {
        if (file == null && (model == null || machine == null || nodes == null)) {
            throw Problem.badInput(
                    "BAD_OPTIONS", "Give a study file, or --best-layout MODEL with --machine and --nodes.");
        }
        outputs.prepare(this);
        StudyFiles files = new StudyFiles(this, file, settings());
        String chosen = name.isEmpty() ? freshName() : name;
        Operation operation;
        try {
            operation = service()
                    .startStudy(StartStudyRequest.newBuilder()
                            .setName(chosen)
                            .setDefinition(files.definition())
                            .setWorkerCount(workers)
                            .build());
        } catch (StatusRuntimeException refused) {
            throw inTermsOfFlags(Statuses.problemOf(refused));
        }
        files.keep();
        err().println("Started " + chosen + ". If it is interrupted, \"orrery study resume " + chosen
                + "\" goes on with it.");
        outputs.write(this, await(operation, Study.class));
    }

    /** A flag that is short for a key of the study. */
    private record Flag(String name, String key, @Nullable String value) {}

    private List<Flag> flags() {
        return Stream.of(
                        new Flag("--best-layout", "best_layout", model == null ? null : "true"),
                        new Flag("--best-layout", "workload", model),
                        new Flag("--machine", "machine", machine),
                        new Flag("--nodes", "nodes", nodes),
                        new Flag("--global-batch", "training.global_batch", batch),
                        new Flag("--tokens", "tokens", tokens),
                        new Flag("--price", "price", price),
                        new Flag("--deadline", "deadline", deadline),
                        new Flag("--strategy", "strategy", strategy),
                        new Flag("--evaluations", "stop.evaluations", evaluations),
                        new Flag("--seed", "seed", seed))
                .filter(flag -> flag.value() != null)
                .toList();
    }

    private List<String> settings() {
        return Stream.concat(
                        flags().stream()
                                .map(flag -> flag.key() + "='"
                                        + String.valueOf(flag.value()).replace("'", "''") + "'"),
                        settings.stream())
                .toList();
    }

    /** The service knows only of settings, and the user must hear of what they typed. */
    private Problem inTermsOfFlags(Problem problem) {
        String message = problem.message();
        for (Flag flag : flags()) {
            message = message.replace(Config.SETTINGS + ": " + flag.key() + ":", flag.name() + ":");
        }
        return new Problem(problem.kind(), problem.reason(), message);
    }

    private String freshName() {
        String stem = String.valueOf((file != null ? file : Path.of(String.valueOf(model))).getFileName())
                .replaceFirst("\\.[^.]*$", "")
                .replaceAll("[^A-Za-z0-9]+", "-")
                .replaceFirst("^-", "");
        return (stem.isEmpty() ? "study" : Ascii.truncate(stem, 40, "")) + "-"
                + UUID.randomUUID().toString().substring(0, 6);
    }
}
