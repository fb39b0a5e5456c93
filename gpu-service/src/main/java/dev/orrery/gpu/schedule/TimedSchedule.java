package dev.orrery.gpu.schedule;

import java.util.List;

/**
 * A schedule, and when each CTA is resident.
 *
 * @param waves the CTAs over the slots for resident CTAs
 * @param occupancy the share of those slots that is filled, over the whole run
 */
public record TimedSchedule(Schedule schedule, List<Span> spans, double seconds, double waves, double occupancy) {
    public record Span(double startSeconds, double endSeconds) {}
}
