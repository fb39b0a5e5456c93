package dev.orrery.tracing.log;

/**
 * An execution that its PE may have been waiting for.
 *
 * @param freeSince when the PE's last execution ended, or 0 if it is known to have idled since
 */
public record WakeUp(long ordinal, long time, int source, long message, int entry, long bytes, long freeSince) {}
