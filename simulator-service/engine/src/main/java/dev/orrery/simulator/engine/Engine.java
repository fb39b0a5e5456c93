package dev.orrery.simulator.engine;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Picos;
import dev.orrery.simulator.network.Network;
import dev.orrery.simulator.plan.Code;
import dev.orrery.simulator.plan.Footprint;
import dev.orrery.simulator.plan.Plan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs all the classes of ranks together, in time order. Everything that happens at an instant is applied before any
 * stream picks its next job and before any rate is worked out, and ties go by position in the program, so the order
 * of events within an instant decides nothing. One run, on one thread.
 */
public final class Engine {
    private static final int REPORT_EVERY = 1 << 15;
    private static final int CLAIM_EVERY = 1 << 16;
    private static final int PROGRESS_UNITS = 1000;

    /**
     * How a run ended.
     *
     * @param actors by class of ranks
     */
    public record Outcome(
            long picos, List<Actor> actors, Trail criticalPath, Tally tally, Transfers transfers, long skippedPicos) {}

    final Plan plan;
    final Code code;
    final Clock clock;
    final @Nullable Observer observer;
    final List<Actor> actors = new ArrayList<>();
    final List<GpuStream> idleStreams = new ArrayList<>();
    final Job.Pool jobs = new Job.Pool();
    final Tally tally;
    final Disagreements disagreements;
    final Interpreter interpreter;
    final Matcher matcher;
    final Transfers transfers;
    final Skipper skipper;

    private final Progress progress;
    private double expectedSteps;
    private long nextReport;
    private long unclaimed;

    @SuppressWarnings("NullAway") // The parts keep this, and read only the fields that are set before them.
    public Engine(
            Plan plan, Network network, long seed, @Nullable Observer observer, Warnings warnings, Progress progress) {
        this.plan = plan;
        this.observer = observer;
        this.progress = progress;
        code = plan.code;
        clock = new Clock(network);
        tally = new Tally(code.instructions.length);
        disagreements = new Disagreements(code, warnings);
        interpreter = new Interpreter(this, seed);
        matcher = new Matcher(this);
        transfers = new Transfers(this);
        skipper = new Skipper(this, plan.options.fold() && observer == null);
    }

    /** Runs to the end, with prices by kind of device. Throws a problem if ranks are left waiting. */
    public Outcome run(List<Prices> prices) {
        clock.network.checkInWith(this::report);
        for (int number = 0; number < plan.ranks.count(); number++) {
            start(new Actor(plan, number, prices.get(plan.deviceKindOf(plan.ranks.first(number)))));
        }
        for (long next = 0; next != Picos.NEVER; next = clock.advance()) {
            clock.now = next;
            runInstant();
            skipper.consider();
        }
        if (actors.stream().anyMatch(actor -> actor.root != null)) {
            throw Deadlock.of(this);
        }
        for (MatchQueue queue : matcher.queues) {
            if (queue.first != null) {
                disagreements.neverReceived(queue.first.instruction, queue.first.rank);
            }
        }
        Actor last = actors.stream()
                .max(Comparator.comparingLong(Actor::finishPicos))
                .orElseThrow();
        return new Outcome(last.finished, actors, last.trail, tally, transfers, skipper.skippedPicos);
    }

    /** Counts a unit of work, and now and then reports progress, which is where a cancelled run stops. */
    void spend() {
        if (++clock.effort >= nextReport) {
            nextReport = clock.effort + REPORT_EVERY;
            report();
        }
    }

    private void report() {
        progress.report("simulating", (long) (PROGRESS_UNITS * interpreter.steps() / expectedSteps), PROGRESS_UNITS);
    }

    /** Counts memory that is about to be held until the run ends. */
    void hold(long bytes) {
        unclaimed += bytes;
        if (unclaimed > CLAIM_EVERY) {
            Reservation.reserve(unclaimed);
            unclaimed = 0;
        }
    }

    void walk(Walk walk) {
        interpreter.walk(walk);
        actors.forEach(actor -> actor.walk(walk, code, clock));
        matcher.walk(walk);
        transfers.walk(walk);
        tally.walk(walk);
    }

    private void start(Actor actor) {
        actors.add(actor);
        if (actor.number % 64 == 0) {
            progress.report("simulating", 0, PROGRESS_UNITS);
        }
        int program = plan.programOf(actor.rank);
        if (program >= 0) {
            Code.Block entry =
                    code.blockOf(plan.workload.programs().get(program).entry());
            expectedSteps += entry.steps;
            hold(Math.min((long) entry.steps, Trail.LONGEST) * Footprint.ROW);
            matcher.prepare(actor, entry);
            interpreter.start(actor, entry);
        }
    }

    private void runInstant() {
        do {
            spend();
            clock.ringDue();
            interpreter.drain();
            matcher.postWave();
        } while (!interpreter.isIdle() || clock.next() == clock.now);
        for (int i = 0; i < idleStreams.size(); i++) {
            idleStreams.get(i).dispatch();
        }
        idleStreams.clear();
        clock.network.settle(clock.now);
    }
}
