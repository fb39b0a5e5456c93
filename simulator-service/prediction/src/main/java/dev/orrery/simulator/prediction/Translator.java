package dev.orrery.simulator.prediction;

import dev.orrery.model.problem.Warnings;
import dev.orrery.model.schedule.Collective;
import dev.orrery.model.schedule.Library;
import dev.orrery.model.schedule.Schedule;
import java.util.List;

/** What the simulator needs of translator-service. */
@FunctionalInterface
public interface Translator {
    /** A schedule for each collective, in order. */
    List<Schedule> schedule(Library library, List<Collective> collectives, Warnings warnings);
}
