package dev.orrery.simulator.engine;

import dev.orrery.model.quantity.Picos;
import dev.orrery.simulator.network.Flow;
import dev.orrery.simulator.plan.Channel;
import dev.orrery.simulator.plan.CompiledSchedule;
import dev.orrery.simulator.plan.Footprint;
import dev.orrery.simulator.plan.PatternTiming;
import java.util.List;

/** A node of a schedule while it runs. The tree is built once for a {@link Transfer}, and used again with it. */
abstract class TransferStep extends Clock.Alarm {
    final Transfer transfer;
    final Clock clock;
    /** Told when this ends, which may be before {@link #begin} returns. */
    final Runnable ended;

    private TransferStep(Transfer transfer, Runnable ended) {
        this.transfer = transfer;
        this.clock = transfer.process.clock;
        this.ended = ended;
        transfer.process.hold(Footprint.OBJECT);
    }

    static TransferStep of(CompiledSchedule.Node node, Transfer transfer, Runnable ended) {
        if (node instanceof CompiledSchedule.Series series) {
            return new Series(series.on(transfer.pool.timings), transfer, ended);
        }
        if (node instanceof CompiledSchedule.Fork fork) {
            return new Fork(fork, transfer, ended);
        }
        if (node instanceof CompiledSchedule.Phase phase) {
            return new Phase(phase, transfer, ended);
        }
        return new Pause(((CompiledSchedule.Pause) node).picos(), transfer, ended);
    }

    abstract void begin();

    abstract void walk(Walk walk);

    @Override
    void ring() {
        ended.run();
    }

    private static TransferStep[] all(List<CompiledSchedule.Node> nodes, Transfer transfer, Runnable ended) {
        return nodes.stream().map(node -> of(node, transfer, ended)).toArray(TransferStep[]::new);
    }

    private static final class Series extends TransferStep {
        private final TransferStep[] parts;
        private final int count;
        private long began;
        private long pass;
        private int current = -1;
        private boolean advancing;
        private boolean again;

        Series(CompiledSchedule.Series series, Transfer transfer, Runnable ended) {
            super(transfer, ended);
            parts = all(series.parts(), transfer, this::advance);
            count = parts.length == 0 ? 0 : series.count();
        }

        @Override
        void begin() {
            began = clock.now;
            pass = 0;
            advance();
        }

        /** Loops, rather than recurses, over parts that take no time. */
        private void advance() {
            again = true;
            if (advancing) {
                return;
            }
            advancing = true;
            while (again) {
                again = false;
                if (++current == parts.length) {
                    current = 0;
                    transfer.process.skipper.passing(this, PeriodSkipper.SCHEDULES, count - ++pass);
                }
                if (pass >= count) {
                    current = -1;
                    advancing = false;
                    transfer.process.skipper.ended(this, PeriodSkipper.SCHEDULES);
                    ended.run();
                    return;
                }
                parts[current].begin();
            }
            advancing = false;
        }

        @Override
        void walk(Walk walk) {
            walk.fixed(current);
            if (current >= 0) {
                began = walk.since(began);
                pass = walk.pass(pass, count);
                parts[current].walk(walk);
            }
        }
    }

    private static final class Fork extends TransferStep {
        private final TransferStep[] parts;
        private int open;

        Fork(CompiledSchedule.Fork fork, Transfer transfer, Runnable ended) {
            super(transfer, ended);
            parts = all(fork.parts(), transfer, this::partEnded);
        }

        @Override
        void begin() {
            open = parts.length + 1;
            for (TransferStep part : parts) {
                part.begin();
            }
            partEnded();
        }

        private void partEnded() {
            if (--open == 0) {
                ended.run();
            }
        }

        @Override
        void walk(Walk walk) {
            for (TransferStep part : parts) {
                part.walk(walk);
            }
        }
    }

    private static final class Pause extends TransferStep {
        private final long picos;

        Pause(long picos, Transfer transfer, Runnable ended) {
            super(transfer, ended);
            this.picos = picos;
        }

        @Override
        void begin() {
            if (picos == 0) {
                ended.run();
            } else {
                clock.after(picos, this);
            }
        }

        @Override
        void walk(Walk walk) {
            walk.waiting(clock.alarms, this);
        }
    }

    private static final class Phase extends TransferStep {
        private static final Flow[] NO_FLOWS = {};

        private final CompiledSchedule.Phase phase;
        private final PatternTiming timing;
        private final long latency;
        /** The part of the latency that passes in the network. */
        private final long inNetwork;

        /** Made when they are first needed. */
        private Flow[] flows = NO_FLOWS;
        /** Each flow's bytes on the wire for one byte of the buffer. */
        private double[] loads = {};

        private int open;

        Phase(CompiledSchedule.Phase phase, Transfer transfer, Runnable ended) {
            super(transfer, ended);
            this.phase = phase;
            timing = transfer.pool.timings.get(phase.pattern());
            latency = phase.latencyOn(transfer.pool.timings);
            inNetwork = clock.network.includesLatency() ? Math.min(latency, timing.latencyPicos()) : 0;
        }

        @Override
        void begin() {
            double bytes = transfer.bytes;
            long wait = latency + phase.times() * timing.storedPicos(bytes);
            if (bytes <= timing.lightBytes()) {
                open = 1;
                wait = Picos.add(
                        wait, Math.max(phase.leastPicos(), timing.wirePicos(phase.times() * bytes, transfer.schedule)));
            } else {
                wait -= inNetwork;
            }
            if (wait == 0) {
                ring();
            } else {
                clock.after(wait, this);
            }
        }

        /** Rings once when the latency has passed, and again when the least time has. A light step rings only at its end. */
        @Override
        void ring() {
            if (open == 0) {
                open = 1;
                startFlows();
                if (phase.leastPicos() > 0) {
                    clock.after(phase.leastPicos() + inNetwork, this);
                    return;
                }
            }
            partEnded();
        }

        private void startFlows() {
            if (flows.length == 0) {
                makeFlows();
            }
            for (int i = 0; i < flows.length; i++) {
                if (transfer.bytes * loads[i] > 0) {
                    open++;
                    clock.network.start(flows[i], transfer.bytes * loads[i], clock.now);
                }
            }
            transfer.process.transfers.simulatedFlows += open - 1;
            clock.effort += open;
        }

        private void makeFlows() {
            List<Channel.FlowClass> classes = transfer.channel.flows.get(phase.pattern());
            transfer.process.hold(classes.size() * Footprint.OBJECT);
            flows = new Flow[classes.size()];
            loads = new double[flows.length];
            Transfers transfers = transfer.process.transfers;
            Runnable flowEnded = () -> {
                transfers.endedFlows++;
                partEnded();
            };
            for (int i = 0; i < flows.length; i++) {
                Channel.FlowClass flow = classes.get(i);
                flows[i] = new Flow(flow.route(), flowEnded, transfer);
                double efficiency =
                        flow.leavesDomain() ? transfer.schedule.outerEfficiency() : transfer.schedule.innerEfficiency();
                loads[i] = phase.times() * flow.share() / efficiency;
            }
        }

        private void partEnded() {
            if (--open == 0) {
                ended.run();
            }
        }

        @Override
        void walk(Walk walk) {
            walk.fixed(open);
            walk.waiting(clock.alarms, this);
            for (int i = 0; open > 0 && i < flows.length; i++) {
                clock.network.walk(flows[i], walk);
            }
        }
    }
}
