package dev.orrery.simulator.engine;

import dev.orrery.model.quantity.Picos;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.simulator.plan.Channel;
import dev.orrery.simulator.plan.CollectiveCall;
import dev.orrery.simulator.plan.Tables;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One collective or one message. A collective starts when its last member arrives, and ends for all at once. A
 * message starts when it is sent, or if it asks for a rendezvous, once it is awaited too; the send ends on arrival.
 */
final class Communication {
    enum Stage {
        GATHERING,
        MOVING,
        /** A message that has arrived before its receive. */
        DELIVERED
    }

    final MatchQueue queue;
    /** By endpoint, those that have joined and still wait. */
    final @Nullable Job[] jobs;

    @Nullable
    Communication earlier;

    @Nullable
    Communication later;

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
    private @Nullable Transfer transfer;

    Communication(Engine engine, MatchQueue queue) {
        this.engine = engine;
        this.queue = queue;
        jobs = new Job[queue.channel.endpoints()];
    }

    void join(int endpoint, Job job) {
        jobs[endpoint] = job;
        joined++;
        if (stage == Stage.DELIVERED) {
            checkSizes(job);
            release(endpoint, job, job.trail);
            close();
        } else if (stage == Stage.MOVING) {
            checkSizes(job);
            job.frame.actor.communicating(engine.code.categories[job.instruction], 1, engine.clock.now);
        } else if (!queue.channel.pair) {
            if (joined == jobs.length) {
                startCollective(job);
            }
        } else if (joined == 2
                || (endpoint == Channel.SENDER && !instructionOf(job).rendezvous())) {
            startMessage(job.trail);
        }
    }

    /** Called by the transfer when the data has arrived. */
    void complete() {
        ended = engine.clock.now;
        transfer = null;
        Trail after = trail.then(instruction, rank, ended - started);
        trail = Trail.START;
        for (int endpoint = 0; endpoint < jobs.length; endpoint++) {
            Job job = jobs[endpoint];
            if (job != null) {
                Actor actor = job.frame.actor;
                actor.communicating(engine.code.categories[job.instruction], -1, ended);
                actor.contention.collectiveEnded(job);
                if (roleOf(endpoint) != Tables.Role.RECEIVER) {
                    engine.tally.add(job.instruction, actor.size, ended - started);
                }
                release(endpoint, job, after);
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
        if (transfer != null) {
            started = walk.since(started);
            trail = walk.trail(trail);
            transfer.walk(walk);
        }
    }

    private void startCollective(Job last) {
        CollectiveCall call = engine.plan.tables.calls[last.instruction];
        for (Job job : jobs) {
            CollectiveCall other = engine.plan.tables.calls[Objects.requireNonNull(job).instruction];
            if (!other.equals(call)) {
                engine.disagreements.between(job, last);
                call = call.max(other);
            }
        }
        begin(last, call.bytes(), last.trail);
        for (Job job : jobs) {
            Actor actor = Objects.requireNonNull(job).frame.actor;
            if (actor.prices.overlapSecondsPerByte > 0) {
                double moved = call.bytes() * (call.opcode() == Opcode.ALL_REDUCE ? 2 : 1);
                actor.contention.collectiveBegan(job, Picos.of(moved * actor.prices.overlapSecondsPerByte));
            }
        }
        engine.transfers.startCollective(this, call);
    }

    private void startMessage(Trail cause) {
        Job sender = Objects.requireNonNull(jobs[Channel.SENDER]);
        begin(sender, instructionOf(sender).bytesIn(), cause);
        Job receiver = jobs[Channel.RECEIVER];
        if (receiver != null) {
            checkSizes(receiver);
        }
        engine.transfers.startMessage(this, bytes, instructionOf(sender).seconds());
    }

    /** Called before the transfer starts, as that may end at once. */
    void movedBy(Transfer mover) {
        transfer = mover;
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

    private void release(int endpoint, Job job, Trail cause) {
        if (engine.observer != null) {
            engine.observer.communicated(
                    job.frame.actor.number, instructionOf(job), roleOf(endpoint), bytes, job.released, started, ended);
        }
        jobs[endpoint] = null;
        engine.matcher.settle(job, cause);
    }

    private void close() {
        stage = Stage.GATHERING;
        joined = 0;
        queue.remove(this);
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

    private Tables.Role roleOf(int endpoint) {
        if (!queue.channel.pair) {
            return Tables.Role.MEMBER;
        }
        return endpoint == Channel.SENDER ? Tables.Role.SENDER : Tables.Role.RECEIVER;
    }

    private Instruction instructionOf(Job job) {
        return engine.code.instructions[job.instruction];
    }
}
