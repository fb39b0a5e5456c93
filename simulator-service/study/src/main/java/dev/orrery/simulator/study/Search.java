package dev.orrery.simulator.study;

import dev.orrery.model.problem.Problem;
import dev.orrery.proto.simulator.v1.Evaluation;
import dev.orrery.proto.simulator.v1.Study;
import dev.orrery.proto.simulator.v1.StudyTask;
import dev.orrery.proto.worker.v1.JournalEntry;
import dev.orrery.simulator.strategy.Score;
import dev.orrery.simulator.strategy.Strategy.Proposal;
import dev.orrery.workers.Job;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A study as a job for workers. A point is evaluated once: a strategy that proposes it again is told the old score, in its turn. */
public final class Search implements Job<StudyTask, Evaluation> {
    /** A key that is unknown at so many points is the file's fault and not theirs. */
    private static final int PATIENCE = 1000;

    private record Owed(Proposal proposal, List<String> key) {}

    private final StudyTask template;
    private final StudyFile study;
    private final Itinerary itinerary;
    private final Findings findings;
    /** Every point issued, with its score once that has come. */
    private final Map<List<String>, Optional<Score>> seen = new HashMap<>();

    private final Deque<Owed> owed = new ArrayDeque<>();
    private String stopReason = "";

    public Search(String name, String uid, StudyFile study, Itinerary itinerary) {
        template = StudyTask.newBuilder().setStudy(name).setUid(uid).build();
        this.study = study;
        this.itinerary = itinerary;
        findings = new Findings(study.goals());
    }

    @Override
    public String name() {
        return template.getStudy() + "/" + template.getUid();
    }

    @Override
    public String stage() {
        return findings.progress();
    }

    @Override
    public String evaluator() {
        return study.evaluator();
    }

    @Override
    public int window() {
        return itinerary.window();
    }

    @Override
    public long total() {
        return itinerary.total();
    }

    @Override
    public boolean isOver(double elapsedSeconds) {
        if (stopReason.isEmpty()
                && study.timeLimit.filter(limit -> elapsedSeconds >= limit).isPresent()) {
            stopReason = "time";
        }
        return !stopReason.isEmpty();
    }

    @Override
    public Optional<StudyTask> next() {
        for (Leg leg : itinerary.legs()) {
            // Repeats wait their turn too, and a strategy must not run far ahead of its scores on them alone.
            while (!leg.isSpent() && owed.size() < 4 * window()) {
                Optional<Proposal> proposal = leg.strategy.propose();
                if (proposal.isEmpty()) {
                    break;
                }
                Map<String, String> point = leg.settings.apply(proposal.get().point());
                List<String> key = keyOf(point);
                owed.add(new Owed(proposal.get(), key));
                if (seen.putIfAbsent(key, Optional.empty()) == null) {
                    leg.issued++;
                    leg.repeats = 0;
                    return Optional.of(
                            template.toBuilder().putAllParameters(point).build());
                }
                leg.repeats++;
                settle();
            }
        }
        return Optional.empty();
    }

    @Override
    public void accept(StudyTask task, Evaluation result, JournalEntry entry) {
        Score score = study.goals().score(result);
        findings.add(task, result, entry);
        seen.put(owed.element().key(), Optional.of(score));
        settle();
        if (study.goals().reachesTarget(score)) {
            stopReason = "target";
        }
        if (findings.count() == PATIENCE
                && findings.onlyRefusal()
                        .filter(reason -> reason.contains("unknown key"))
                        .isPresent()) {
            checkSomethingWasValid();
        }
    }

    /** What was found, once the job has ended. */
    public Study finish(Study outline) {
        checkSomethingWasValid();
        String reason = stopReason;
        if (reason.isEmpty()) {
            boolean spent = itinerary.legs().stream()
                    .anyMatch(leg ->
                            leg.issued >= leg.budget && leg.strategy.propose().isPresent());
            reason = spent ? "budget" : "exhausted";
        }
        return findings.describe(
                outline.toBuilder().setFinished(true).setStopReason(reason).build());
    }

    private void checkSomethingWasValid() {
        findings.onlyRefusal().ifPresent(reason -> {
            throw Problem.badInput("EVERY_POINT_REFUSED", "Every point was refused for one reason. " + reason);
        });
    }

    private void settle() {
        while (!owed.isEmpty()) {
            Optional<Score> score = seen.getOrDefault(owed.element().key(), Optional.empty());
            if (score.isEmpty()) {
                return;
            }
            owed.remove().proposal().then().accept(score.get());
        }
    }

    private static List<String> keyOf(Map<String, String> point) {
        return List.copyOf(point.values());
    }
}
