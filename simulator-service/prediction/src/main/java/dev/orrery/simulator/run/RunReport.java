package dev.orrery.simulator.run;

import dev.orrery.model.config.Config;
import dev.orrery.model.file.InputFile;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.quantity.Quantities;
import dev.orrery.model.quantity.Units;
import dev.orrery.proto.graph.v1.TrainingPlan;
import dev.orrery.proto.simulator.v1.Prediction;
import dev.orrery.proto.simulator.v1.RunBound;
import dev.orrery.proto.simulator.v1.RunOptions;
import dev.orrery.proto.simulator.v1.WholeRun;
import dev.orrery.simulator.machine.Cluster;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** From a predicted step to the days, cost and energy of a whole run. */
public final class RunReport {
    private static final double MOST_TOKENS = 1e18;

    private final RunOptions options;
    private final RunModel model;
    private final RunTimes times;
    private final double devices;
    private final double networkPrice;
    private final Optional<Double> watts;

    private RunReport(RunOptions options, RunModel model, RunTimes times, Prediction step, Cluster cluster) {
        this.options = options;
        this.model = model;
        this.times = times;
        devices = (double) (cluster.nodeCount() + model.reliability.spares().orElse(0))
                * cluster.machine().devicesPerNode();
        networkPrice = step.getMachine().getNetworkPricePerHour();
        Config chip = cluster.machine().deviceConfig();
        watts = chip.find("power")
                .map(rated -> cluster.rankCount()
                        * Math.min(
                                rated.positive(Quantities::watts),
                                chip.find("power_limit").orElse(rated).positive(Quantities::watts)));
    }

    /** The options with their texts read. It refuses what is wrong whatever the step takes. */
    public static RunOptions checked(RunOptions given) {
        RunOptions options = given.toBuilder()
                .setTokenCount(read("tokens", given.getTokens(), Quantities::tokens, given.getTokenCount()))
                .setPricePerHour(read("price", given.getPrice(), Quantities::money, given.getPricePerHour()))
                .setDeadlineSeconds(
                        read("deadline", given.getDeadline(), Quantities::duration, given.getDeadlineSeconds()))
                .build();
        if (!(options.getTokenCount() >= 1 && options.getTokenCount() <= MOST_TOKENS)) {
            throw Problem.badInput("BAD_VALUE", "A whole run needs its tokens, from 1 to 1e18.")
                    .with("key", "tokens");
        }
        if (!DoubleStream.of(options.getPricePerHour(), options.getDeadlineSeconds())
                .allMatch(each -> each >= 0 && Double.isFinite(each))) {
            throw Problem.badInput("BAD_VALUE", "A run's price and deadline must be above 0, or left out.");
        }
        return options;
    }

    private static double read(String key, String text, Function<String, Double> reader, double number) {
        if (text.isEmpty()) {
            return number;
        }
        Config value = Config.of(List.of()).withText(key, text).get(key);
        if (number != 0) {
            throw value.problem("this is given as a number too. Keep one.");
        }
        return value.positive(reader);
    }

    /** The cluster is null for a replay, and the faults are those of the options. */
    public static WholeRun of(
            Prediction step,
            @Nullable Cluster cluster,
            RunOptions options,
            @Nullable InputFile faults,
            long seed,
            Progress progress) {
        if (cluster == null || !step.hasTraining()) {
            throw Problem.badInput(
                    "NOT_TRAINING",
                    "The workload is not a training run, so it has no tokens to count. Give a model or a training file, or leave the tokens out.");
        }
        TrainingPlan plan = step.getTraining().getPlan();
        double steps = Math.ceil(options.getTokenCount() / (double) plan.getTokenCount());
        RunModel model = new RunModel(plan, step.getSeconds(), steps, cluster, faults);
        RunTimes times = model.times(seed, progress);
        RunRange range = new RunRange(
                times.outcomes(),
                step.getRange().getLowSeconds() / step.getSeconds(),
                step.getRange().getHighSeconds() / step.getSeconds());
        return new RunReport(options, model, times, step, cluster)
                .describe(range)
                .setStepCount((long) steps)
                .build();
    }

    private WholeRun.Builder describe(RunRange range) {
        Segments segments = model.segments;
        RunBound mean = taking(times.seconds(), times.seconds());
        WholeRun.Builder run = WholeRun.newBuilder()
                .setDays(mean.getDays())
                .setGoodput(mean.getGoodput())
                .setDeviceHours(mean.getDeviceHours())
                .setNetworkCost(networkPrice * times.seconds() / 3600)
                .setFailureCount(times.failures())
                .setLow(taking(range.quantile(0.1), range.luck(0.9)))
                .setHigh(taking(range.quantile(0.9), range.luck(0.1)))
                .setTrialCount(model.isSimulated() ? times.outcomes().size() : 0)
                .addAllAssumptions(model.assumptions);
        run.getBreakdownBuilder()
                .setProductiveSeconds(segments.work())
                .setCheckpointSeconds(segments.saving())
                .setRestartSeconds(times.restarting())
                .setRepeatedSeconds(repeated())
                .setRepairSeconds(times.awaitingRepair());
        run.getCheckpointsBuilder()
                .setSizeBytes(model.stateBytes)
                .setIntervalSeconds(segments.interval())
                .setBlockingSeconds(segments.blocking())
                .setBackgroundSeconds(segments.background());
        if (Double.isFinite(model.secondsToFailure(times))) {
            run.setMeanSecondsToFailure(model.secondsToFailure(times));
        }
        if (options.getDeadlineSeconds() > 0) {
            run.setDeadlineChance(range.chanceWithin(options.getDeadlineSeconds()));
        }
        if (mean.hasCost()) {
            run.setCost(mean.getCost())
                    .addAssumptions("Cost is "
                            + BigDecimal.valueOf(options.getPricePerHour())
                                    .stripTrailingZeros()
                                    .toPlainString()
                            + " an hour for each of " + Units.count((long) devices, "device")
                            + (networkPrice > 0 ? ", and " + Units.number(networkPrice) + " for the network" : "")
                            + ". Storage is not priced.");
        }
        if (mean.hasEnergyJoules()) {
            run.setEnergyJoules(mean.getEnergyJoules())
                    .addAssumptions(
                            "Energy is the devices' alone, at their power limit during steps: no hosts, network or cooling.");
        } else {
            run.addAssumptions("There is no energy, as the chip states no power (device.power).");
        }
        return run.addAssumptions(
                        "Ranges cover the step's error and the luck of failures, and take all of the above as true.")
                .addAssumptions("Evaluation, planned stops and time in a queue are left out.");
    }

    private double repeated() {
        Segments segments = model.segments;
        return Math.max(
                0, times.seconds() - segments.work() - segments.saving() - times.restarting() - times.awaitingRepair());
    }

    /** Goodput is judged by a time of its own, as a slower step does not lower it. */
    private RunBound taking(double seconds, double atPredictedStep) {
        Segments segments = model.segments;
        double hours = seconds / 3600;
        RunBound.Builder bound = RunBound.newBuilder()
                .setDays(hours / 24)
                .setDeviceHours(devices * hours)
                .setGoodput(segments.work() / Math.max(atPredictedStep, segments.work() + segments.saving()));
        if (options.getPricePerHour() > 0) {
            bound.setCost((devices * options.getPricePerHour() + networkPrice) * hours);
        }
        watts.ifPresent(
                power -> bound.setEnergyJoules(power * (segments.work() + repeated()) * seconds / times.seconds()));
        return bound.build();
    }
}
