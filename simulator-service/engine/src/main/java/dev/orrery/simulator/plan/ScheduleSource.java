package dev.orrery.simulator.plan;

import dev.orrery.model.schedule.Collective;
import dev.orrery.model.schedule.Schedule;
import java.util.List;

/** Where schedules come from. A simulation asks once, for all its distinct collectives. */
@FunctionalInterface
public interface ScheduleSource {
    List<Schedule> schedule(List<Collective> collectives);
}
