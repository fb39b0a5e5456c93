package dev.orrery.tracing.event;

/**
 * One event, with the fields of the API's {@code TraceEvent} and those that only Projections has. Sources fill the same
 * one again and again, so a module that keeps one must copy it. Times are picoseconds.
 */
public final class Event {
    public static final int NO_PE = -1;
    public static final long MICROSECOND = 1_000_000;

    public Kind kind = Kind.BEGIN_COMPUTATION;
    public long time;
    public int id;
    public long message;
    public int source;
    public long bytes;
    public long duration;
    public long count;
    public int[] indexes = new int[0];
    public int indexCount;
    public long[] metrics = new long[0];
    public int metricCount;
    public double value;
    public String text = "";
    public boolean resumed;
    public long hidden;

    public int messageType;
    public long receiveMicros;
    public long cpuMicros;
    public double userTime;

    /** Where it was in its file or stream, for warnings. It is not stored. */
    public long line;

    public void setIndexes(int[] from, int length) {
        if (indexes.length < length) {
            indexes = new int[length];
        }
        for (int i = 0; i < length; i++) {
            indexes[i] = from[i];
        }
        indexCount = length;
    }

    public void setMetrics(long[] from, int length) {
        if (metrics.length < length) {
            metrics = new long[length];
        }
        for (int i = 0; i < length; i++) {
            metrics[i] = from[i];
        }
        metricCount = length;
    }

    /** The PEs that a send reaches. */
    public long destinations() {
        return kind == Kind.CREATION ? 1 : Math.max(0, count);
    }

    /** Whether this is the span of an execution that nothing else shows, and so its only sign. */
    public boolean isHiddenExecution() {
        return kind == Kind.SPAN && hidden > 0 && hidden == duration;
    }

    /** Copies what a module may ask of something that is still open. */
    void copyBeginning(Event other) {
        kind = other.kind;
        time = other.time;
        id = other.id;
        message = other.message;
        source = other.source;
        bytes = other.bytes;
        count = other.count;
        resumed = other.resumed;
        line = other.line;
        setIndexes(other.indexes, other.indexCount);
        setMetrics(other.metrics, other.metricCount);
    }
}
