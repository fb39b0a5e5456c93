package dev.orrery.simulator.engine;

import dev.orrery.simulator.plan.Code;
import dev.orrery.simulator.plan.Footprint;
import java.util.ArrayDeque;
import java.util.Deque;

/** Follows dependencies and control flow, which take no time, and hands on what does. */
final class Interpreter {
    private final LogicalProcess process;
    private final Code code;
    private final long seed;
    private final Deque<Job> released = new ArrayDeque<>();
    private long draws;
    /** Instructions released, those of skipped periods too. */
    private double steps;

    private double takenSteps;

    double expectedSteps;

    Interpreter(LogicalProcess process, long seed) {
        this.process = process;
        this.code = process.code;
        this.seed = seed;
    }

    void start(Actor actor) {
        int program = process.plan.programOf(actor.rank);
        if (program < 0) {
            return;
        }
        Code.Block entry =
                code.blockOf(process.plan.workload.programs().get(program).entry());
        expectedSteps += entry.steps;
        process.hold(Math.min((long) entry.steps, WorkChain.LONGEST) * Footprint.ROW);
        actor.ordinals = process.engine.ordinals.of(actor, entry);
        Frame root = new Frame(actor, entry);
        actor.root = root;
        long start = process.engine.rankPrices.startPicos(actor.rank);
        if (start == 0) {
            enter(root, entry, WorkChain.START);
            return;
        }
        root.enter(entry, code);
        actor.starter = new Clock.Alarm() {
            @Override
            void ring() {
                enter(root, entry, WorkChain.START);
            }
        };
        process.clock.after(start, actor.starter);
    }

    /** The instructions released since the last call. */
    double takeNewSteps() {
        double fresh = steps - takenSteps;
        takenSteps = steps;
        return fresh;
    }

    /** Ends a kernel whose one user waits for nothing else, and is started by the caller. */
    void passOn(Frame frame, int user) {
        frame.pending[user - frame.block.first] = 0;
        frame.unfinished--;
        steps++;
    }

    boolean isIdle() {
        return released.isEmpty();
    }

    /** Runs what has been released, and all that it releases in turn without time passing. */
    void drain() {
        for (Job job = released.poll(); job != null; job = released.poll()) {
            steps++;
            process.spend();
            switch (code.kinds[job.instruction]) {
                case FREE -> pass(job);
                case COMPUTE -> compute(job);
                case BLOCKING, START -> process.matcher.add(job);
                case CALL, LOOP, BRANCH -> call(job);
            }
        }
    }

    /** Counts one of the things that an instruction waits for before its release. */
    void satisfy(Frame frame, int instruction, WorkChain chain) {
        if (--frame.pending[instruction - frame.block.first] == 0) {
            released.push(process.worker.jobs.take(frame, instruction, process.clock.now, chain));
        }
    }

    void finish(Frame innermost, int finished, WorkChain chain) {
        Frame frame = innermost;
        int instruction = finished;
        while (true) {
            for (int i = code.firstUser[instruction]; i < code.firstUser[instruction + 1]; i++) {
                satisfy(frame, code.users[i], chain);
            }
            Frame parent = frame.parent;
            if (--frame.unfinished > 0 || (parent != null && moveOn(frame, chain))) {
                return;
            }
            if (parent == null) {
                frame.actor.root = null;
                frame.actor.finished = process.clock.now;
                frame.actor.chain = chain;
                return;
            }
            if (process.observer != null) {
                process.observer.returned(
                        frame.actor.number, code.instructions[frame.caller], frame.began, process.clock.now);
            }
            process.skipper.ended(frame, frame.depth);
            frame.detach(parent);
            process.worker.spareFrames.push(frame);
            instruction = frame.caller;
            frame = parent;
        }
    }

    void walk(Walk walk) {
        // What a draw gives depends on the pass, so a period that holds one does not repeat.
        walk.fixed(draws);
        steps = walk.total(steps);
    }

    private void pass(Job job) {
        finish(job.frame, job.instruction, job.chain);
        process.worker.jobs.give(job);
    }

    private void compute(Job job) {
        Actor actor = job.frame.actor;
        if (actor.prices.picos[job.instruction] == 0) {
            pass(job);
            return;
        }
        actor.stream(actor.prices.streams[job.instruction]).add(job);
    }

    private void call(Job job) {
        Actor actor = job.frame.actor;
        Code.Block[] callees = code.callees[job.instruction];
        boolean branches = code.kinds[job.instruction] == Code.Kind.BRANCH;
        int first = branches ? draw(job, callees) : firstBusy(callees, 0);
        if (callees[first].idle || !process.matcher.takesPart(actor, job.instruction)) {
            pass(job);
            return;
        }
        Deque<Frame> spare = process.worker.spareFrames;
        Frame frame = spare.isEmpty() ? new Frame(actor, callees[first]) : spare.pop();
        frame.attach(job.frame, job.instruction, process.clock.now);
        frame.callee = first;
        enter(frame, callees[first], job.chain);
        process.worker.jobs.give(job);
    }

    /** Enters the next subroutine of a frame's caller, if there is one. */
    private boolean moveOn(Frame frame, WorkChain chain) {
        Code.Block[] callees = code.callees[frame.caller];
        if (code.kinds[frame.caller] == Code.Kind.BRANCH) {
            return false;
        }
        frame.callee = firstBusy(callees, frame.callee + 1);
        if (frame.callee == callees.length) {
            long left = code.trips(frame.caller) - ++frame.pass;
            if (left == 0) {
                return false;
            }
            process.skipper.passing(frame, frame.depth, left);
            frame.callee = firstBusy(callees, 0);
        }
        enter(frame, callees[frame.callee], chain);
        return true;
    }

    private void enter(Frame frame, Code.Block block, WorkChain chain) {
        frame.enter(block, code);
        for (int i = block.sources.length - 1; i >= 0; i--) {
            released.push(process.worker.jobs.take(frame, block.sources[i], process.clock.now, chain));
        }
    }

    private static int firstBusy(Code.Block[] blocks, int from) {
        int index = from;
        while (index < blocks.length && blocks[index].idle) {
            index++;
        }
        return index;
    }

    /** A draw is a hash of the seed and of where the program is, so it does not depend on the order of events. */
    private int draw(Job job, Code.Block[] branches) {
        draws++;
        long hash = Frame.mix(Frame.mix(seed, job.frame.callee), job.instruction - job.frame.block.first);
        hash = Frame.mix(hash, job.frame.key);
        for (Frame frame = job.frame; frame != null; frame = frame.parent) {
            hash = Frame.mix(hash, frame.pass);
        }
        if (process.plan.options.ownBranches() && code.isQuietBranch(job.instruction)) {
            hash = Frame.mix(hash, job.frame.actor.rank);
        }
        double left = (double) (hash >>> 11) * 0x1p-53;
        int chosen = 0;
        for (int i = 0; i < branches.length && left >= 0; i++) {
            double probability = branches[i].subroutine.probability();
            chosen = probability > 0 ? i : chosen;
            left -= probability;
        }
        return chosen;
    }
}
