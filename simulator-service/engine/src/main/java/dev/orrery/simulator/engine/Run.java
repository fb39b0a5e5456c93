package dev.orrery.simulator.engine;

import dev.orrery.model.quantity.Picos;
import dev.orrery.simulator.plan.Channel;
import dev.orrery.simulator.plan.Script;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The moving of one exchange's data: through the network step by step, or, where the time is known, as one wait. */
final class Run extends Clock.Alarm {
    final Engine engine;
    final Channel channel;
    final Script script;
    final Runs.Stock stock;
    double bytes;
    long started;

    private @Nullable Task steps;
    private @Nullable Exchange exchange;

    Run(Engine engine, Runs.Stock stock) {
        this.engine = engine;
        this.stock = stock;
        channel = stock.channel;
        script = stock.script;
    }

    void prepare(Exchange served, double size) {
        exchange = served;
        bytes = size;
        started = engine.clock.now;
        served.runBy(this);
    }

    void simulate() {
        if (steps == null) {
            steps = Task.of(script.root(), this, this::ring);
        }
        steps.begin();
    }

    void waitOut(long picos) {
        if (picos == 0) {
            ring();
        } else {
            engine.clock.after(picos, this);
        }
    }

    boolean isWaitingOut() {
        return due() != Picos.NEVER;
    }

    /** Stops waiting, and brings the steps to where they would be by now. */
    void simulateAfterAll() {
        engine.clock.alarms.remove(this);
        engine.clock.catchUp(started, this::simulate);
    }

    @Override
    void ring() {
        Exchange served = Objects.requireNonNull(exchange);
        engine.runs.end(this);
        served.complete();
    }

    void walk(Walk walk) {
        walk.fixed(engine.runs.isAlone(this));
        started = walk.since(started);
        walk.waiting(engine.clock.alarms, this);
        if (steps != null && !isWaitingOut()) {
            steps.walk(walk);
        }
    }
}
