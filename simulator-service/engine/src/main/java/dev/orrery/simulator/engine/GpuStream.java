package dev.orrery.simulator.engine;

import dev.orrery.hardware.Price;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A rank's stream, which runs one computation at a time. A chain of kernels that nothing competes with is fused: it
 * waits for one alarm, at its end, unless something comes to disturb it. */
final class GpuStream extends Clock.Alarm {
    final int stream;

    private final LogicalProcess process;
    private final Actor actor;
    /** The first of the jobs that are ready, and how many more there are. Mostly there are none. */
    private @Nullable Job next;

    private int more;
    private final PriorityQueue<Job> later = new PriorityQueue<>(1, Job::compare);

    private @Nullable Job running;
    private long started;
    /** What led to the start of the running job, or else to the end of the last. */
    private WorkChain chain = WorkChain.START;

    private boolean listed;
    private boolean fused;
    /** The share of its running job that was left when its device died, or 0. */
    private double suspended;

    GpuStream(LogicalProcess process, Actor actor, int stream) {
        this.process = process;
        this.actor = actor;
        this.stream = stream;
    }

    void add(Job job) {
        unfuse();
        if (next == null) {
            next = job;
        } else {
            boolean first = Job.compare(job, next) < 0;
            later.add(first ? next : job);
            next = first ? job : next;
            more++;
        }
        askToDispatch();
    }

    /** Starts the next job. This waits for the end of an instant, when all that it releases is known. */
    void dispatch() {
        listed = false;
        Job job = Objects.requireNonNull(next);
        next = more == 0 ? null : later.remove();
        more = Math.max(0, more - 1);
        running = job;
        started = process.clock.now;
        if (job.released == started) {
            chain = job.chain;
        }
        actor.account(started);
        if (isModelled(job)) {
            actor.contention.kernelBegan();
        }
        if (actor.dead) {
            suspended = 1;
            return;
        }
        occupy(job, 1);
        fused = process.fuses
                && actor.prices.nextInChain[job.instruction] >= 0
                && next == null
                && !actor.contention.hasRivals();
        process.clock.after((fused ? actor.prices.chainPicos : actor.prices.picos)[job.instruction], this);
    }

    /** Goes on from the kernel that a fused chain has reached, one kernel at a time. */
    void unfuse() {
        if (fused) {
            Job job = catchUp();
            process.clock.alarms.schedule(this, started + actor.prices.picos[job.instruction]);
        }
    }

    /** What is left of the running job goes at the speed that its device has now. */
    void reprice(Prices before) {
        long now = process.clock.now;
        Job job = running;
        if (job != null && due() > now) {
            if (suspended == 0) {
                suspended = (double) (due() - now) / (double) before.picos[job.instruction];
                process.clock.alarms.remove(this);
                occupy(job, -1);
            }
            if (!actor.dead) {
                occupy(job, 1);
                process.clock.after(
                        Math.max(1, Math.round(suspended * (double) actor.prices.picos[job.instruction])), this);
                suspended = 0;
            }
        }
    }

    /** Ends the kernels of a fused chain that ended before now. */
    private Job catchUp() {
        Job job = Objects.requireNonNull(running);
        Prices prices = actor.prices;
        fused = false;
        for (long picos = prices.picos[job.instruction];
                started + picos < process.clock.now;
                picos = prices.picos[job.instruction]) {
            process.worker.tally.add(job.instruction, actor.size, picos);
            chain = chain.then(job.instruction, actor.rank, picos);
            started += picos;
            job.instruction = prices.nextInChain[job.instruction];
            job.released = started;
            process.interpreter.passOn(job.frame, job.instruction);
        }
        return job;
    }

    @Override
    void ring() {
        Job job = fused ? catchUp() : Objects.requireNonNull(running);
        long now = process.clock.now;
        if (isModelled(job)) {
            actor.account(now);
            long stall = actor.contention.kernelEnded();
            if (stall > 0) {
                process.clock.after(stall, this);
                return;
            }
        }
        running = null;
        occupy(job, -1);
        process.worker.tally.add(job.instruction, actor.size, now - started);
        if (process.observer != null && (stream >= 0 || process.code.isTransfer(job.instruction))) {
            process.observer.computed(actor.number, process.code.instructions[job.instruction], started, now);
        } else if (process.observer != null) {
            process.observer.delayed(actor.number, process.code.instructions[job.instruction], started, now);
        }
        chain = chain.then(job.instruction, actor.rank, now - started);
        process.interpreter.finish(job.frame, job.instruction, chain);
        process.worker.jobs.give(job);
        askToDispatch();
    }

    void walk(Walk walk) {
        walk.waiting(process.clock.alarms, this);
        if (running != null) {
            running.walk(walk);
            started = walk.since(started);
            chain = walk.chain(chain);
        }
        walk.fixed(fused);
        walk.fixed(more);
        Stream.concat(Stream.ofNullable(next), later.stream().sorted(Job::compare))
                .forEachOrdered(job -> job.walk(walk));
    }

    /** A host that runs ahead of its device hides nothing, so its work does not count as computing. */
    private void occupy(Job job, int change) {
        if (stream >= 0) {
            actor.computing(change, process.clock.now);
        } else if (process.code.isTransfer(job.instruction)) {
            actor.communicating(process.code.categories[job.instruction], change, process.clock.now);
        }
    }

    private boolean isModelled(Job job) {
        return stream >= 0
                && actor.prices.overlapSecondsPerByte > 0
                && actor.prices.boundOf(job.instruction) != Price.Bound.RECORDED;
    }

    private void askToDispatch() {
        if (!listed && running == null && next != null) {
            listed = true;
            process.idleStreams.add(this);
        }
    }
}
