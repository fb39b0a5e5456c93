package dev.orrery.gpu.campaign;

import dev.orrery.gpu.fault.Damage;
import dev.orrery.gpu.fault.ErrorSpread;
import dev.orrery.proto.gpu.v1.CampaignResult;
import dev.orrery.proto.gpu.v1.Comparison;
import dev.orrery.proto.gpu.v1.Estimate;
import dev.orrery.proto.gpu.v1.PolicyResult;
import dev.orrery.proto.gpu.v1.Verdict;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.moment.Variance;
import org.jspecify.annotations.Nullable;

/** The results of all policies on one GPU with one faulty SM, and the differences between them. */
final class PlaceTally {
    /** Two arms, and how their difference varies from fault to fault. */
    private record Pair(int first, int second, Variance failures, Variance changes) {}

    private final Target target;
    private final List<Arm> arms;
    private final List<HeatMap> heatMaps;
    private final int seeds;
    private final List<Tally> tallies = new ArrayList<>();
    private final List<ErrorSpread> errors = new ArrayList<>();
    private final List<Pair> pairs = new ArrayList<>();
    private long faults;

    /** With a heat map for each arm, or none. */
    PlaceTally(Target target, List<Arm> arms, List<HeatMap> heatMaps) {
        this.target = target;
        this.arms = arms;
        this.heatMaps = heatMaps;
        this.seeds = arms.get(0).queues().size();
        for (int first = 0; first < arms.size(); first++) {
            tallies.add(new Tally(seeds));
            errors.add(new ErrorSpread());
            for (int second = first + 1; second < arms.size(); second++) {
                pairs.add(new Pair(first, second, new Variance(), new Variance()));
            }
        }
    }

    /** Counts one injection under every arm and seed, and returns those runs. */
    Tally add(Effects effects, @Nullable RunsFile file) throws IOException {
        faults++;
        List<Tally> byArm = new ArrayList<>();
        for (int arm = 0; arm < arms.size(); arm++) {
            byArm.add(add(effects, arm, file));
        }
        for (Pair pair : pairs) {
            Tally first = byArm.get(pair.first());
            Tally second = byArm.get(pair.second());
            pair.failures().increment(first.failureRate() - second.failureRate());
            pair.changes().increment(first.meanChanged() - second.meanChanged());
        }
        return Tally.sum(byArm);
    }

    void describe(CampaignResult.Builder result, Confidence confidence) {
        for (int i = 0; i < arms.size(); i++) {
            Arm arm = arms.get(i);
            Tally all = tallies.get(i);
            PolicyResult.Builder policy = result.addPoliciesBuilder()
                    .setLayer(target.name())
                    .setGpu(arm.gpu().name())
                    .setFaultySm(arm.sm().toString())
                    .setPolicy(arm.scheduler().label())
                    .setOutcomes(all.outcomes(faults, confidence))
                    .setMeanChangedCount(all.meanChanged())
                    .setErrors(errors.get(i).summary(all.damage))
                    .setMeanCtaCount(arm.queues().stream()
                            .mapToInt(queue -> queue.length)
                            .average()
                            .orElseThrow())
                    .setSeconds(arm.seconds());
            if (target.network() != null) {
                policy.setPredictions(all.predictions(faults, confidence));
            }
        }
        pairs.forEach(pair -> result.addComparisons(compare(pair, confidence.sharedBy(2 * pairs.size()))));
    }

    private Tally add(Effects effects, int arm, @Nullable RunsFile file) throws IOException {
        Tally runs = new Tally(seeds);
        for (int seed = 0; seed < seeds; seed++) {
            int[] queue = arms.get(arm).queues().get(seed);
            Damage run = new Damage();
            for (int turn = 0; turn < queue.length; turn++) {
                Effects.Effect effect = effects.at(queue[turn], turn);
                run.add(effect.damage());
                effects.meet(effect);
                for (int element = effect.from(); !heatMaps.isEmpty() && element < effect.to(); element++) {
                    heatMaps.get(arm).hit(effects.index(element));
                }
            }
            Verdicts.Run judged = effects.judge(run);
            runs.add(seed, judged);
            if (file != null) {
                file.add(target, effects.injection(), arms.get(arm), seed, judged);
            }
        }
        tallies.get(arm).add(runs);
        effects.endArm(errors.get(arm));
        if (!heatMaps.isEmpty()) {
            heatMaps.get(arm).countRuns(seeds);
        }
        return runs;
    }

    private Comparison compare(Pair pair, Confidence confidence) {
        Arm first = arms.get(pair.first());
        Arm second = arms.get(pair.second());
        Estimate failures = confidence.mean(
                pair.failures().getResult(), faults, differences(pair, (tally, seed) -> tally.failureRate(seed)));
        Estimate changes = confidence.mean(
                pair.changes().getResult(), faults, differences(pair, (tally, seed) -> tally.meanChanged(seed)));
        // One draw says nothing of how far the next would lie from it.
        boolean spreadKnown = (seeds > 1
                        || !(first.scheduler().isSeeded() || second.scheduler().isSeeded()))
                && faults > 1;
        boolean differs = spreadKnown && Stream.of(failures, changes).anyMatch(e -> e.getLow() > 0 || e.getHigh() < 0);
        Verdict verdict = differs ? Verdict.VERDICT_DIFFERENT : Verdict.VERDICT_INDISTINGUISHABLE;
        return Comparison.newBuilder()
                .setLayer(target.name())
                .setGpu(first.gpu().name())
                .setFaultySm(first.sm().toString())
                .setFirst(first.scheduler().label())
                .setSecond(second.scheduler().label())
                .setFailureRate(failures)
                .setChangedCount(changes)
                .setFirstSeconds(first.seconds())
                .setSecondSeconds(second.seconds())
                .setVerdict(first.placesLike(second) ? Verdict.VERDICT_IDENTICAL : verdict)
                .build();
    }

    private double[] differences(Pair pair, ToDoubleBiFunction<Tally, Integer> mean) {
        return IntStream.range(0, seeds)
                .mapToDouble(seed -> mean.applyAsDouble(tallies.get(pair.first()), seed)
                        - mean.applyAsDouble(tallies.get(pair.second()), seed))
                .toArray();
    }
}
