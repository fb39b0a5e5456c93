package dev.orrery.cli.predict;

import dev.orrery.cli.shell.LocalFiles;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.quantity.Quantities;
import dev.orrery.proto.simulator.v1.RunOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that ask for a whole training run. */
final class RunFlags {
    @Option(
            names = "--tokens",
            paramLabel = "N",
            order = 12,
            description = "Predict a whole training run of so many tokens, such as 15T.")
    private @Nullable String tokens;

    @Option(
            names = "--price",
            paramLabel = "AMOUNT",
            order = 13,
            description = "Of a device for an hour. Give one for each machine.")
    private List<String> prices = new ArrayList<>();

    @Option(
            names = "--deadline",
            paramLabel = "TIME",
            order = 14,
            description = "Give the chance that the run ends in this time, such as 30d.")
    private @Nullable String deadline;

    @Option(
            names = "--faults",
            paramLabel = "FILE",
            order = 15,
            description = "Replay a trace of faults, in place of the machine's failure rate.")
    private @Nullable Path faults;

    /** Without the price, which is each machine's own. */
    Optional<RunOptions> options() throws IOException {
        if (tokens == null) {
            if (!prices.isEmpty() || deadline != null || faults != null) {
                throw Problem.badInput(
                        "BAD_OPTIONS",
                        "--price, --deadline and --faults are for a whole run. Give its length, as in --tokens 15T.");
            }
            return Optional.empty();
        }
        RunOptions.Builder run = RunOptions.newBuilder().setTokenCount(read("--tokens", tokens, Quantities::tokens));
        if (deadline != null) {
            run.setDeadlineSeconds(read("--deadline", deadline, Quantities::duration));
        }
        if (faults != null) {
            run.setFaultTrace(LocalFiles.small(faults));
        }
        return Optional.of(run.build());
    }

    /** None, or one for each machine. */
    List<Double> prices(int machines) {
        if (!prices.isEmpty() && prices.size() != Math.max(1, machines)) {
            throw Problem.badInput("BAD_OPTIONS", "Give one --price for each --machine, in the same order.");
        }
        return amounts(prices);
    }

    static List<Double> amounts(List<String> prices) {
        return prices.stream()
                .map(price -> read("--price", price, Quantities::money))
                .toList();
    }

    private static double read(String flag, String text, Function<String, Double> reader) {
        return Config.of(List.of()).withText("value", text, flag).get("value").positive(reader);
    }
}
