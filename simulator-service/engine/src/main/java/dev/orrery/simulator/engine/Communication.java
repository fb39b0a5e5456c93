package dev.orrery.simulator.engine;

import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.simulator.plan.Channel;
import dev.orrery.simulator.plan.CollectiveCall;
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
    final @Nullable Participant[] participants;

    @Nullable
    Communication earlier;

    @Nullable
    Communication later;

    Stage stage = Stage.GATHERING;
    /** The instruction and rank that set it going: the sender, or the last to arrive. */
    int instruction;

    int rank;

    private final LogicalProcess process;
    private int joined;
    private double bytes;
    private long started;
    private long ended;
    private WorkChain chain = WorkChain.START;
    private @Nullable Transfer transfer;

    Communication(LogicalProcess process, MatchQueue queue) {
        this.process = process;
        this.queue = queue;
        participants = new Participant[queue.channel.endpoints()];
    }

    void join(int endpoint, Participant participant) {
        joined++;
        if (stage == Stage.DELIVERED) {
            checkSizes(participant);
            participant.collected(this);
            close();
            return;
        }
        participants[endpoint] = participant;
        if (stage == Stage.MOVING) {
            checkSizes(participant);
            participant.began(process.clock.now, 0);
        } else if (!queue.pair) {
            if (joined == participants.length) {
                startCollective(participant);
            }
        } else if (joined == 2
                || (endpoint == Channel.SENDER && !instructionOf(participant).rendezvous())) {
            startMessage(participant.chain);
        }
    }

    /** Called by the transfer when the data has arrived. */
    void complete() {
        ended = process.clock.now;
        transfer = null;
        WorkChain after = chain.then(instruction, rank, picos());
        chain = WorkChain.START;
        for (int endpoint = 0; endpoint < participants.length; endpoint++) {
            Participant participant = participants[endpoint];
            if (participant != null) {
                participants[endpoint] = null;
                participant.ended(this, after);
            }
        }
        stage = Stage.DELIVERED;
        if (joined == participants.length) {
            close();
        }
    }

    long now() {
        return process.clock.now;
    }

    /** The time for which its data moved. */
    long picos() {
        return ended - started;
    }

    /** Tells any observer of a rank's part in it. */
    void show(Job job) {
        if (process.observer != null) {
            process.observer.communicated(
                    job.frame.actor.number, instructionOf(job), job.port.role, bytes, job.released, started, ended);
        }
    }

    void walk(Walk walk) {
        walk.fixed(stage.name().hashCode());
        for (Participant participant : participants) {
            walk.fixed(participant != null);
            if (participant != null) {
                participant.walk(walk);
            }
        }
        if (stage != Stage.GATHERING) {
            walk.fixed(instruction);
        }
        if (transfer != null) {
            started = walk.since(started);
            chain = walk.chain(chain);
            transfer.walk(walk);
        }
    }

    private void startCollective(Participant last) {
        CollectiveCall call = process.plan.tables.calls[last.instruction];
        for (Participant participant : participants) {
            CollectiveCall other = process.plan.tables.calls[Objects.requireNonNull(participant).instruction];
            if (!other.equals(call)) {
                process.disagreements.between(participant, last);
                call = call.max(other);
            }
        }
        begin(last, call.bytes(), last.chain, Math.round(call.bytes() * (call.opcode() == Opcode.ALL_REDUCE ? 2 : 1)));
        process.transfers.startCollective(this, call);
    }

    private void startMessage(WorkChain cause) {
        Participant sender = Objects.requireNonNull(participants[Channel.SENDER]);
        begin(sender, instructionOf(sender).bytesIn(), cause, 0);
        Participant receiver = participants[Channel.RECEIVER];
        if (receiver != null) {
            checkSizes(receiver);
        }
        process.transfers.startMessage(this, bytes, instructionOf(sender).seconds());
    }

    /** Called before the transfer starts, as that may end at once. */
    void movedBy(Transfer mover) {
        transfer = mover;
    }

    private void begin(Participant leader, double size, WorkChain cause, long movedBytes) {
        stage = Stage.MOVING;
        instruction = leader.instruction;
        rank = leader.rank();
        bytes = size;
        started = process.clock.now;
        chain = cause;
        for (Participant participant : participants) {
            if (participant != null) {
                participant.began(started, movedBytes);
            }
        }
    }

    private void close() {
        stage = Stage.GATHERING;
        joined = 0;
        queue.remove(this);
    }

    private void checkSizes(Participant receiver) {
        double expected = process.code.expectedBytes[receiver.instruction];
        if (expected > 0 && Math.abs(expected - bytes) > 1e-9 * expected) {
            process.disagreements.onSize(instruction, rank, receiver, expected);
        }
    }

    private Instruction instructionOf(Participant participant) {
        return process.code.instructions[participant.instruction];
    }
}
