package dev.orrery.simulator.engine;

import dev.orrery.model.workload.Instruction;
import dev.orrery.simulator.plan.Channel;
import dev.orrery.simulator.plan.Demand;
import dev.orrery.simulator.plan.Tables;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One collective or one message. A collective starts when its last member arrives, and ends for all at once. A
 * message starts when it is sent, or if it asks for a rendezvous, once it is awaited too; the send ends on arrival.
 */
final class Exchange {
    enum Stage {
        GATHERING,
        MOVING,
        /** A message that has arrived before its receive. */
        DELIVERED
    }

    final Port port;
    /** By seat, those that have joined and still wait. */
    final @Nullable Job[] jobs;

    @Nullable
    Exchange earlier;

    @Nullable
    Exchange later;

    Stage stage = Stage.GATHERING;
    /** The instruction and rank that set it going: the sender, or the last to arrive. */
    int instruction;

    int rank;

    private final Engine engine;
    private int joined;
    private double bytes;
    private long started;
    private long ended;
    private Trail trail = Trail.START;
    private @Nullable Run run;

    Exchange(Engine engine, Port port) {
        this.engine = engine;
        this.port = port;
        jobs = new Job[port.channel.seats()];
    }

    void join(int seat, Job job) {
        jobs[seat] = job;
        joined++;
        if (stage == Stage.DELIVERED) {
            checkSizes(job);
            release(seat, job, job.trail);
            close();
        } else if (stage == Stage.MOVING) {
            checkSizes(job);
            job.frame.actor.communicating(engine.code.categories[job.instruction], 1, engine.clock.now);
        } else if (!port.channel.pair) {
            if (joined == jobs.length) {
                startCollective(job);
            }
        } else if (joined == 2 || (seat == Channel.SENDER && !instructionOf(job).rendezvous())) {
            startMessage(job.trail);
        }
    }

    /** Called by the run when the data has arrived. */
    void complete() {
        ended = engine.clock.now;
        run = null;
        Trail after = trail.then(instruction, rank, ended - started);
        trail = Trail.START;
        for (int seat = 0; seat < jobs.length; seat++) {
            Job job = jobs[seat];
            if (job != null) {
                Actor actor = job.frame.actor;
                actor.communicating(engine.code.categories[job.instruction], -1, ended);
                if (roleOf(seat) != Tables.Role.RECEIVER) {
                    engine.tally.add(job.instruction, actor.size, ended - started);
                }
                release(seat, job, after);
            }
        }
        stage = Stage.DELIVERED;
        if (joined == jobs.length) {
            close();
        }
    }

    void walk(Walk walk) {
        walk.fixed(stage.name().hashCode());
        for (Job job : jobs) {
            walk.fixed(job != null);
            if (job != null) {
                job.walk(walk);
            }
        }
        if (stage != Stage.GATHERING) {
            walk.fixed(instruction);
        }
        if (run != null) {
            started = walk.since(started);
            trail = walk.trail(trail);
            run.walk(walk);
        }
    }

    private void startCollective(Job last) {
        Demand demand = engine.plan.tables.demands[last.instruction];
        for (Job job : jobs) {
            Demand other = engine.plan.tables.demands[Objects.requireNonNull(job).instruction];
            if (!other.equals(demand)) {
                engine.disagreements.between(job, last);
                demand = demand.max(other);
            }
        }
        begin(last, demand.bytes(), last.trail);
        engine.runs.startCollective(this, demand);
    }

    private void startMessage(Trail cause) {
        Job sender = Objects.requireNonNull(jobs[Channel.SENDER]);
        begin(sender, instructionOf(sender).bytesIn(), cause);
        Job receiver = jobs[Channel.RECEIVER];
        if (receiver != null) {
            checkSizes(receiver);
        }
        engine.runs.startMessage(this, bytes, instructionOf(sender).seconds());
    }

    /** Called before the run starts, as that may end at once. */
    void runBy(Run runner) {
        run = runner;
    }

    private void begin(Job leader, double size, Trail cause) {
        stage = Stage.MOVING;
        instruction = leader.instruction;
        rank = leader.frame.actor.rank;
        bytes = size;
        started = engine.clock.now;
        trail = cause;
        for (Job job : jobs) {
            if (job != null) {
                job.frame.actor.communicating(engine.code.categories[job.instruction], 1, started);
            }
        }
    }

    private void release(int seat, Job job, Trail cause) {
        if (engine.observer != null) {
            engine.observer.communicated(
                    job.frame.actor.number, instructionOf(job), roleOf(seat), bytes, job.released, started, ended);
        }
        jobs[seat] = null;
        engine.matcher.settle(job, cause);
    }

    private void close() {
        stage = Stage.GATHERING;
        joined = 0;
        port.remove(this);
    }

    private void checkSizes(Job receiver) {
        Instruction receive = instructionOf(receiver);
        double expected = receive.bond() < 0 || !receive.opcode().isStart()
                ? receive.bytesOut()
                : Math.max(
                        receive.bytesOut(),
                        engine.code.instructions[receiver.frame.block.first + receive.bond()].bytesOut());
        if (expected > 0 && Math.abs(expected - bytes) > 1e-9 * expected) {
            engine.disagreements.onSize(instruction, rank, receiver, expected);
        }
    }

    private Tables.Role roleOf(int seat) {
        if (!port.channel.pair) {
            return Tables.Role.MEMBER;
        }
        return seat == Channel.SENDER ? Tables.Role.SENDER : Tables.Role.RECEIVER;
    }

    private Instruction instructionOf(Job job) {
        return engine.code.instructions[job.instruction];
    }
}
