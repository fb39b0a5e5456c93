package dev.orrery.simulator.engine;

import dev.orrery.simulator.network.Flow;
import dev.orrery.simulator.plan.Channel;
import dev.orrery.simulator.plan.Footprint;
import dev.orrery.simulator.plan.Script;
import java.util.List;

/** A node of a script while it runs. The tree is built once for a {@link Run}, and used again with it. */
abstract class Task extends Clock.Alarm {
    final Run run;
    final Clock clock;
    /** Told when this ends, which may be before {@link #begin} returns. */
    final Runnable ended;

    private Task(Run run, Runnable ended) {
        this.run = run;
        this.clock = run.engine.clock;
        this.ended = ended;
        run.engine.hold(Footprint.TASK);
    }

    static Task of(Script.Node node, Run run, Runnable ended) {
        if (node instanceof Script.Series series) {
            return new Series(series.on(run.channel), run, ended);
        }
        if (node instanceof Script.Fork fork) {
            return new Fork(fork, run, ended);
        }
        if (node instanceof Script.Phase phase) {
            return new Phase(phase, run, ended);
        }
        return new Pause(((Script.Pause) node).picos(), run, ended);
    }

    abstract void begin();

    abstract void walk(Walk walk);

    @Override
    void ring() {
        ended.run();
    }

    private static Task[] all(List<Script.Node> nodes, Run run, Runnable ended) {
        return nodes.stream().map(node -> of(node, run, ended)).toArray(Task[]::new);
    }

    private static final class Series extends Task {
        private final Task[] parts;
        private final int count;
        private long began;
        private long pass;
        private int current = -1;
        private boolean advancing;
        private boolean again;

        Series(Script.Series series, Run run, Runnable ended) {
            super(run, ended);
            parts = all(series.parts(), run, this::advance);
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
                    run.engine.skipper.passing(this, Skipper.SCRIPTS, count - ++pass);
                }
                if (pass >= count) {
                    current = -1;
                    advancing = false;
                    run.engine.skipper.ended(this, Skipper.SCRIPTS);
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

    private static final class Fork extends Task {
        private final Task[] parts;
        private int open;

        Fork(Script.Fork fork, Run run, Runnable ended) {
            super(run, ended);
            parts = all(fork.parts(), run, this::partEnded);
        }

        @Override
        void begin() {
            open = parts.length + 1;
            for (Task part : parts) {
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
            for (Task part : parts) {
                part.walk(walk);
            }
        }
    }

    private static final class Pause extends Task {
        private final long picos;

        Pause(long picos, Run run, Runnable ended) {
            super(run, ended);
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

    private static final class Phase extends Task {
        private final long latency;
        /** The part of the latency that passes in the network, if there is anything to send. */
        private final long inNetwork;

        private final long least;
        private final Flow[] flows;
        /** Each flow's bytes on the wire for one byte of the buffer. */
        private final double[] loads;

        private int open;

        Phase(Script.Phase phase, Run run, Runnable ended) {
            super(run, ended);
            Channel.Volley volley = run.channel.volleys.get(phase.pattern());
            latency = phase.latencyOn(run.channel);
            inNetwork = clock.network.includesLatency() ? Math.min(latency, volley.latencyPicos()) : 0;
            least = phase.leastPicos();
            List<Channel.Stream> streams = volley.streams();
            run.engine.hold(streams.size() * Footprint.FLOW);
            flows = new Flow[streams.size()];
            loads = new double[flows.length];
            Runnable partEnded = this::partEnded;
            for (int i = 0; i < flows.length; i++) {
                Channel.Stream stream = streams.get(i);
                flows[i] = new Flow(stream.route(), partEnded);
                double efficiency = stream.leavesDomain() ? run.script.outerEfficiency() : run.script.innerEfficiency();
                loads[i] = stream.route().size() == 0 ? 0 : phase.times() * stream.share() / efficiency;
            }
        }

        @Override
        void begin() {
            long wait = run.bytes > 0 ? latency - inNetwork : latency;
            if (wait == 0) {
                ring();
            } else {
                clock.after(wait, this);
            }
        }

        /** Rings once when the latency has passed, and again when the least time has. */
        @Override
        void ring() {
            if (open == 0) {
                open = 1;
                for (int i = 0; i < flows.length; i++) {
                    if (run.bytes * loads[i] > 0) {
                        open++;
                        clock.network.start(flows[i], run.bytes * loads[i], clock.now);
                    }
                }
                run.engine.runs.simulatedFlows += open - 1;
                clock.effort += open;
                if (least > 0) {
                    clock.after(run.bytes > 0 ? least + inNetwork : least, this);
                    return;
                }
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
            walk.fixed(open);
            walk.waiting(clock.alarms, this);
            for (int i = 0; open > 0 && i < flows.length; i++) {
                clock.network.walk(flows[i], walk);
            }
        }
    }
}
