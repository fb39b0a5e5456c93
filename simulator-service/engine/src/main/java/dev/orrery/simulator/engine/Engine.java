package dev.orrery.simulator.engine;

import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.quantity.Picos;
import dev.orrery.simulator.network.FairShareNetwork;
import dev.orrery.simulator.network.Links;
import dev.orrery.simulator.network.Network;
import dev.orrery.simulator.network.TimeHeap;
import dev.orrery.simulator.plan.Partition;
import dev.orrery.simulator.plan.Plan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a plan: a {@link LogicalProcess} for each cell, and one more for the channels between them. A process that
 * awaits nothing from outside runs ahead alone, until it next posts there; the others go an instant at a time, in
 * rounds. Twin cells share one process until they are told different things.
 *
 * <p>Everything that happens at an instant is applied before any stream picks its next job and before any rate is
 * worked out, and ties go by position in the program. So neither the order of events within an instant, nor the
 * cells, nor the number of threads decides anything. One engine makes one run.
 */
public final class Engine {
    private static final int PROGRESS_UNITS = 1000;
    /** With fewer classes of ranks at an instant, handing some to another thread costs more than it saves. */
    private static final int LEAST_SHARED = 16;

    /** What the plan does not say of each rank. */
    public interface RankPrices {
        Prices pricesOf(int rank, int epoch);

        long startPicos(int rank);
    }

    final Plan plan;
    final Partition partition;
    final RankPrices rankPrices;
    final long seed;
    final @Nullable Observer observer;
    final Ordinals ordinals;

    private final Warnings warnings;
    private final Progress progress;
    private final Supplier<Network> networks;
    private final List<LogicalProcess> processes = new ArrayList<>();
    private final List<Worker> workers = new ArrayList<>();
    private final TimeHeap<LogicalProcess> sleeping = new TimeHeap<>();
    private final List<LogicalProcess> awake = new ArrayList<>();
    private final List<LogicalProcess> told = new ArrayList<>();
    private @Nullable Worker replayer;
    private double expectedSteps;
    private volatile boolean stopped;

    /** With an observer or an outside network, which both need all events in time order, the plan is one cell. */
    public Engine(
            Plan plan,
            RankPrices rankPrices,
            long seed,
            @Nullable Network outside,
            @Nullable Observer observer,
            Warnings warnings,
            Progress progress) {
        this(
                plan,
                outside == null && observer == null ? Partition.of(plan) : Partition.whole(plan),
                rankPrices,
                seed,
                outside,
                observer,
                warnings,
                progress);
    }

    private Engine(
            Plan plan,
            Partition partition,
            RankPrices rankPrices,
            long seed,
            @Nullable Network outside,
            @Nullable Observer observer,
            Warnings warnings,
            Progress progress) {
        this.plan = plan;
        this.partition = partition;
        this.rankPrices = rankPrices;
        this.seed = seed;
        this.observer = observer;
        this.warnings = warnings;
        this.progress = progress;
        ordinals = new Ordinals(plan);
        Links links = new Links(plan.capacities());
        networks = () -> outside == null || !processes.isEmpty() ? new FairShareNetwork(links) : outside;
    }

    /** Runs to the end, on so many threads at most. Throws a problem if ranks are left waiting. */
    public Outcome run(int threads) {
        for (int i = 0; i < (partition.isWhole() ? 1 : threads); i++) {
            workers.add(new Worker(plan.code));
        }
        for (List<Partition.Cell> cells : partition.twins()) {
            if (processes.size() % 16 == 0) {
                progress.report("simulating", 0, PROGRESS_UNITS);
            }
            LogicalProcess process = add(cells.stream().map(Twin::new).toList(), workers.get(0));
            expectedSteps += cells.size() * process.interpreter.expectedSteps;
            sleeping.schedule(process, 0);
        }
        LogicalProcess between =
                new LogicalProcess(this, -1, List.of(new Twin(partition.between)), networks.get(), workers.get(0));
        try (RoundThreads pool = new RoundThreads(workers, () -> stopped = true)) {
            for (long now = 0; now != Picos.NEVER; now = Math.min(sleeping.next(), between.clock.next())) {
                runInstant(now, between, pool);
            }
        }
        List<LogicalProcess> all =
                Stream.concat(processes.stream(), Stream.of(between)).toList();
        PermanentFailures.check(all);
        if (processes.stream().anyMatch(LogicalProcess::isUnfinished)) {
            if (partition.isWhole()) {
                throw Deadlock.of(processes.get(0));
            }
            // Only one cell knows who waits for whom.
            return new Engine(plan, Partition.whole(plan), rankPrices, seed, null, null, warnings, progress).run(1);
        }
        Disagreements.report(all, warnings);
        return new Outcome(
                plan, all, workers.stream().map(worker -> worker.tally).toList());
    }

    /** Reports progress, which is where a cancelled run stops. Flows that are under way count as work to come. */
    void report() {
        if (stopped) {
            throw new CancellationException();
        }
        double steps = 0;
        double begun = 0;
        double ended = 0;
        for (Worker worker : workers) {
            steps += worker.steps;
            begun += worker.flowsBegun;
            ended += worker.flowsEnded;
        }
        double done = steps == 0 ? 0 : steps / expectedSteps * (steps + ended) / (steps + begun);
        progress.report("simulating", (long) (PROGRESS_UNITS * Math.min(1, done)), PROGRESS_UNITS);
    }

    /** One of a process's twins has a notice for the next round. */
    void tell(LogicalProcess process) {
        if (!process.told) {
            process.told = true;
            told.add(process);
        }
    }

    /** When the next process acts, which the one between them must not jump past. */
    long horizon() {
        return sleeping.next();
    }

    private LogicalProcess add(List<Twin> twins, Worker worker) {
        LogicalProcess process = new LogicalProcess(this, processes.size(), twins, networks.get(), worker);
        processes.add(process);
        return process;
    }

    private void runInstant(long now, LogicalProcess between, RoundThreads pool) {
        between.clock.now = now;
        while (sleeping.next() <= now) {
            LogicalProcess due = sleeping.takeNext();
            wake(due);
            if (due.hasNotices) {
                tell(due);
            }
        }
        boolean again = true;
        for (int round = 0; again; round++) {
            between.step();
            for (int i = 0; i < told.size(); i++) {
                split(told.get(i), now, round);
            }
            told.clear();
            if (!awake.isEmpty()) {
                between.skipper.forget();
                takeTurns(now, round, pool);
            }
            again = post(now, round, between) || !told.isEmpty() || between.isBusy();
        }
        for (int i = 0; i < awake.size(); i++) {
            LogicalProcess process = awake.get(i);
            process.close();
            sleep(process, process.clock.next());
        }
        awake.clear();
        between.close();
        between.skipper.consider();
    }

    /** Gives the twins whose notices differ from the first's a process of their own, brought up to this round. */
    private void split(LogicalProcess process, long now, int round) {
        process.told = false;
        process.hasNotices = false;
        wake(process);
        for (List<Twin> others : process.dropUnlikeTwins()) {
            replayer = replayer == null ? new Worker(plan.code) : replayer;
            LogicalProcess fresh = add(others, replayer);
            fresh.replay(process, now, round);
            wake(fresh);
        }
    }

    private void takeTurns(long now, int round, RoundThreads pool) {
        int actors = 0;
        if (awake.size() > 1) {
            awake.sort(Comparator.comparingInt(process -> process.number));
            actors = awake.size() * awake.get(0).actors.size();
        }
        if (workers.size() > 1 && actors >= LEAST_SHARED) {
            pool.takeTurns(awake, now, round);
            return;
        }
        for (int i = 0; i < awake.size(); i++) {
            awake.get(i).takeTurn(now, round, workers.get(0));
        }
    }

    /** Hands on what was posted in this round, and returns whether any process needs another. */
    private boolean post(long now, int round, LogicalProcess between) {
        boolean busy = false;
        int kept = 0;
        for (int i = 0; i < awake.size(); i++) {
            LogicalProcess process = awake.get(i);
            if (process.clock.now > now || process.hasEnded()) {
                sleep(process, process.hasEnded() ? Picos.NEVER : process.clock.now);
                continue;
            }
            if (process.round == round + 1) {
                process.mail.deliverTo(between.matcher);
            }
            busy |= process.round > round + 1 || process.isBusy();
            awake.set(kept++, process);
        }
        while (awake.size() > kept) {
            awake.remove(awake.size() - 1);
        }
        return busy;
    }

    private void wake(LogicalProcess process) {
        if (process.due() != Picos.NEVER) {
            sleeping.remove(process);
        }
        if (!process.awake) {
            process.awake = true;
            awake.add(process);
        }
    }

    private void sleep(LogicalProcess process, long until) {
        process.awake = false;
        if (until != Picos.NEVER) {
            sleeping.schedule(process, until);
        }
    }
}
