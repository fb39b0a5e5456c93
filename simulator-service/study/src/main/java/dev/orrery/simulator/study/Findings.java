package dev.orrery.simulator.study;

import dev.orrery.model.quantity.Units;
import dev.orrery.proto.simulator.v1.Evaluation;
import dev.orrery.proto.simulator.v1.Evaluation.Verdict;
import dev.orrery.proto.simulator.v1.Rejection;
import dev.orrery.proto.simulator.v1.Study;
import dev.orrery.proto.simulator.v1.StudyTask;
import dev.orrery.proto.worker.v1.JournalEntry;
import dev.orrery.simulator.strategy.Score;
import dev.orrery.workers.DeviceShares;
import dev.orrery.workers.Journal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Sums up evaluations as they come, from a running search or from a journal. */
public final class Findings {
    private static final int RANKED = 100;
    private static final int FRONT_SHOWN = 500;
    private static final int REJECTIONS_KEPT = 200;
    private static final int REJECTIONS_SHOWN = 10;

    private record Scored(Evaluation evaluation, Score score) {}

    private final Goals goals;
    private final Sensitivity sensitivity;
    private final StepSizes stepSizes;
    private final Comparator<Scored> order;
    private final TreeSet<Scored> ranking;
    private final List<Scored> front = new ArrayList<>();
    private final Map<String, Rejection.Builder> rejections = new LinkedHashMap<>();
    private final ClusterSizes sizes = new ClusterSizes();
    private final DeviceShares devices = new DeviceShares();
    private final Study.Builder counts = Study.newBuilder();
    private @Nullable String onlyRefusal;

    public Findings(StudyFile study) {
        goals = study.goals();
        sensitivity = new Sensitivity(study.space);
        stepSizes = new StepSizes(goals);
        Comparator<Scored> byObjectives =
                Comparator.comparingDouble(each -> each.score().cost(0));
        for (int i = 1; i < goals.objectives().size(); i++) {
            int objective = i;
            byObjectives = byObjectives.thenComparingDouble(each -> each.score().cost(objective));
        }
        order = byObjectives.thenComparingLong(each -> each.evaluation().getIndex());
        ranking = new TreeSet<>(order);
    }

    /** A journal's entry, whole. */
    public static Evaluation evaluationOf(long index, JournalEntry entry) throws IOException {
        return whole(
                index,
                StudyTask.parseFrom(entry.getTask()),
                Evaluation.parseFrom(entry.getOutcome().getResult()),
                entry);
    }

    public Findings addAll(Journal journal) throws IOException {
        Journal.Reader reader = journal.reader(0);
        for (Optional<JournalEntry> next = reader.next(); next.isPresent(); next = reader.next()) {
            add(evaluationOf(count(), next.get()), next.get());
        }
        return this;
    }

    /** An outline with these findings. */
    public Study describe(Study outline) {
        Study.Builder study = outline.toBuilder().mergeFrom(counts.build()).addAllDevices(devices.toList());
        ranking.forEach(each -> study.addRanking(each.evaluation().toBuilder().clearWarnings()));
        if (!ranking.isEmpty()) {
            study.setBest(ranking.first().evaluation());
        }
        if (study.getFinished()) {
            sensitivity.estimate().ifPresent(study::setImportance);
        }
        if (study.hasSizing()) {
            sizes.describe(study);
        }
        List<Scored> sorted = front.stream().sorted(order).toList();
        int shown = Math.min(FRONT_SHOWN, sorted.size());
        for (long i = 0; i < shown; i++) {
            study.addParetoFront(
                    sorted.get((int) (i * (sorted.size() - 1) / Math.max(1, shown - 1))).evaluation().toBuilder()
                            .clearWarnings());
        }
        if (shown < sorted.size()) {
            study.addWarnings("The Pareto front has " + Units.count(sorted.size(), "point") + ". " + shown
                    + " are shown, and the CSV marks them all.");
        }
        rejections.values().stream()
                .sorted(Comparator.comparing(
                                (Rejection.Builder each) -> each.getExample().getVerdict() != Verdict.VERDICT_FAILED)
                        .thenComparingLong(each -> -each.getCount()))
                .limit(REJECTIONS_SHOWN)
                .forEach(study::addRejections);
        study.clearPerTokenMetrics().addAllPerTokenMetrics(stepSizes.perTokenMetrics());
        stepSizes.warning().ifPresent(study::addWarnings);
        if (study.getFailedCount() > 0) {
            study.addWarnings(Units.count(study.getFailedCount(), "evaluation")
                    + " failed, so a better point may have been missed.");
        }
        if (study.getFinished() && !study.hasBest()) {
            study.addWarnings("No feasible point was found.");
        }
        return study.addAllWarnings(study.getBest().getWarningsList()).build();
    }

    /** The indices of the points on the Pareto front; none with one objective. */
    Set<Long> frontIndices() {
        return front.stream().map(each -> each.evaluation().getIndex()).collect(Collectors.toSet());
    }

    void add(StudyTask task, Evaluation result, JournalEntry entry) {
        add(whole(count(), task, result, entry), entry);
    }

    long count() {
        return counts.getEvaluationCount();
    }

    /** The reason for which every point so far was not even measured, if they have one. */
    Optional<String> onlyRefusal() {
        return Optional.ofNullable(onlyRefusal);
    }

    String progress() {
        String metric = goals.objectives().get(0).getMetric();
        return ranking.isEmpty()
                ? "evaluating"
                : "evaluating (best " + metric + " "
                        + Units.number(ranking.first().evaluation().getMetricsOrThrow(metric)) + ")";
    }

    private static Evaluation whole(long index, StudyTask task, Evaluation result, JournalEntry entry) {
        return result.toBuilder()
                .setIndex(index)
                .putAllParameters(task.getParametersMap())
                .setDevice(entry.getOutcome().getDevice())
                .build();
    }

    private void add(Evaluation evaluation, JournalEntry entry) {
        boolean refused = evaluation.getVerdict() == Verdict.VERDICT_INFEASIBLE && evaluation.getMetricsCount() == 0;
        onlyRefusal =
                refused && (count() == 0 || evaluation.getReason().equals(onlyRefusal)) ? evaluation.getReason() : null;
        counts.setEvaluationCount(count() + 1).setElapsedSeconds(entry.getElapsedSeconds());
        devices.add(entry);
        sizes.add(evaluation);
        Scored scored = new Scored(evaluation, goals.score(evaluation));
        if (!scored.score().isFeasible()) {
            reject(evaluation);
            return;
        }
        sensitivity.add(evaluation.getParametersMap(), scored.score().cost(0));
        stepSizes.add(evaluation);
        ranking.add(scored);
        if (ranking.size() > RANKED) {
            ranking.pollLast();
        }
        if (goals.objectives().size() > 1
                && front.stream().noneMatch(other -> other.score().dominates(scored.score()))) {
            front.removeIf(other -> scored.score().dominates(other.score()));
            front.add(scored);
        }
    }

    private void reject(Evaluation evaluation) {
        if (evaluation.getVerdict() == Verdict.VERDICT_FAILED) {
            counts.setFailedCount(counts.getFailedCount() + 1);
        } else {
            counts.setInfeasibleCount(counts.getInfeasibleCount() + 1);
        }
        String like = evaluation.getVerdict() + evaluation.getReason().replaceAll("[-\\d.,]+( [KMGT]iB)?", "");
        if (rejections.size() < REJECTIONS_KEPT || rejections.containsKey(like)) {
            Rejection.Builder rejection = rejections.computeIfAbsent(
                    like, unseen -> Rejection.newBuilder().setExample(evaluation));
            rejection.setCount(rejection.getCount() + 1);
        }
    }
}
