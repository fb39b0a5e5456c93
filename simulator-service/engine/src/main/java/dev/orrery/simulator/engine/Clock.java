package dev.orrery.simulator.engine;

import dev.orrery.model.quantity.Picos;
import dev.orrery.simulator.network.Network;
import dev.orrery.simulator.network.TimeHeap;
import dev.orrery.simulator.network.Timed;

/** One process's time, and the two things that can move it on: alarms and the network. */
final class Clock {
    /** Something to do at a time. */
    abstract static class Alarm extends Timed {
        abstract void ring();
    }

    final Network network;
    final TimeHeap<Alarm> alarms = new TimeHeap<>();
    long now;
    /** Real work done so far, in instructions and flows. */
    long effort;

    /** When the machine next changes. */
    long nextEpoch;

    Clock(Network network, long nextEpoch) {
        this.nextEpoch = nextEpoch;
        this.network = network;
    }

    void after(long picos, Alarm alarm) {
        alarms.schedule(alarm, Picos.add(now, picos));
    }

    long next() {
        return Math.min(Math.min(alarms.next(), nextEpoch), network.nextFinish());
    }

    /** The next instant, once this one has settled. */
    long advance() {
        long alarm = Math.min(alarms.next(), nextEpoch);
        return Math.min(alarm, network.advance(alarm));
    }

    void ringDue() {
        network.finish(now);
        while (alarms.next() <= now) {
            alarms.takeNext().ring();
        }
    }

    /** Goes back to start something on links that have been idle since, and runs it alone up to this instant. */
    void catchUp(long since, Runnable start) {
        long present = now;
        now = since;
        start.run();
        while (now < present) {
            ringDue();
            network.settle(now);
            now = Math.min(present, next());
        }
    }
}
