package dev.orrery.formats.kineto;

import dev.orrery.model.workload.IntList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What one process's trace says of its GPU, or else of its CPU. Times are nanoseconds on its host's clock.
 *
 * @param rank -1 if the file gives none
 * @param worldSize 0 if the file gives none
 * @param activities in the order of their launch, which each stream keeps
 * @param waits in the order of their ends
 * @param steps the host's {@code ProfilerStep} ranges, in order
 */
public record RankTrace(
        String file,
        int rank,
        int worldSize,
        String gpu,
        long eventCount,
        List<Activity> activities,
        List<Wait> waits,
        List<Range> steps) {
    /** Up to so many nanoseconds, a pause after a launch is the ordinary cost of starting work. */
    public static final long LAUNCH_LATENCY = 20_000;

    public boolean usesGpu() {
        return activities.stream().anyMatch(each -> !each.onHost());
    }

    /** A named time on the host. */
    public record Range(String name, long start, long end) {}

    /**
     * A kernel, a copy or a fill; or on the host, an operator or a collective such as gloo's.
     *
     * @param stream the device in the upper half, and its stream in the lower
     * @param launched when its launch call began, but no later than that of the next on its stream
     * @param call its launch, if that was recorded
     */
    public record Activity(
            String name,
            boolean kernel,
            boolean onHost,
            long stream,
            long start,
            long end,
            long launched,
            @Nullable Range call,
            @Nullable Communication communication) {
        public long nanos() {
            return end - start;
        }

        /** When the host had handed it over. */
        public long issued() {
            return call == null ? launched : Math.max(launched, call.end());
        }
    }

    /**
     * What is known of a communication kernel.
     *
     * @param operation PyTorch's name for it, or empty
     * @param elements this rank's input, or -1
     * @param members the group's global ranks, or none if they were not recorded
     * @param groupSize 0 if it was not recorded
     * @param peer for a send or a receive, the other end's global rank, or -1
     * @param peerPlace its place in the group, or -1
     */
    public record Communication(
            String operation,
            String type,
            long elements,
            long outputElements,
            String group,
            IntList members,
            int groupSize,
            int peer,
            int peerPlace) {
        /** The bytes of one element, or 0 for a type that is not known. */
        public int elementBytes() {
            String plain = type.toLowerCase(Locale.ROOT).replace("c10::", "");
            return switch (plain) {
                case "complexdouble", "complex<double>" -> 16;
                case "double", "long", "long int", "long long", "int64", "uint64", "complexfloat", "complex<float>" ->
                    8;
                case "float", "int", "int32", "uint32", "unsigned int" -> 4;
                case "half", "bfloat16", "short", "short int", "uint16" -> 2;
                case "byte", "char", "bool", "signed char", "unsigned char" -> 1;
                default -> plain.startsWith("float8") ? 1 : 0;
            };
        }
    }

    /**
     * Something that the host asked to wait.
     *
     * @param stream for {@code STREAM_EVENT}, the stream that waits
     * @param awaited the stream that is waited for, or {@link #UNKNOWN}
     * @param before only work launched before this time is waited for
     */
    public record Wait(Kind kind, long start, long end, long stream, long awaited, long before) {
        public static final long UNKNOWN = -1;

        /** Who waits for what. */
        public enum Kind {
            /** The host, for all streams. */
            DEVICE,
            /** The host, for one stream. */
            STREAM,
            /** The host, for an event. */
            EVENT,
            /** A stream, for an event. */
            STREAM_EVENT,
            /** The compute stream, for a collective. */
            COLLECTIVE
        }
    }
}
