package dev.orrery.formats.kineto;

import java.io.IOException;
import java.util.function.Predicate;

/** The fields of a trace event that matter here. The reader fills the same one again and again. */
final class RawEvent {
    static final long ABSENT = Long.MIN_VALUE;

    String phase = "";
    String category = "";
    String name = "";
    long process;
    long thread;
    long start;
    long nanos;
    long correlation;
    long stream;
    long awaitedStream;
    long awaitedRecord;
    String operation = "";
    String type = "";
    String group = "";
    String members = "";
    long elements;
    long outputElements;
    int groupSize;
    int peer;

    /** Says whether the event matters. The profiler writes the phase, category and name first, so most are cut short. */
    boolean read(LenientJson json, Predicate<RawEvent> matters) throws IOException {
        phase = category = name = operation = type = group = members = "";
        process = thread = 0;
        start = nanos = ABSENT;
        correlation = stream = awaitedStream = awaitedRecord = elements = outputElements = -1;
        groupSize = 0;
        peer = -1;
        json.expect('{');
        while (json.more('}')) {
            switch (json.key()) {
                case "ph" -> phase = json.string();
                case "cat" -> category = json.string();
                case "name" -> {
                    name = json.string();
                    if (!phase.isEmpty() && !category.isEmpty() && !matters.test(this)) {
                        json.skipMembers();
                        return false;
                    }
                }
                case "pid" -> process = json.whole(0);
                case "tid" -> thread = json.whole(0);
                case "ts" -> start = json.nanos();
                case "dur" -> nanos = json.nanos();
                case "args" -> readArguments(json);
                default -> json.skip();
            }
        }
        return matters.test(this);
    }

    boolean isTimed() {
        return start != ABSENT && nanos >= 0;
    }

    private void readArguments(LenientJson json) throws IOException {
        if (json.peek() != '{') {
            json.skip();
            return;
        }
        // A file that was saved again may have its arguments before the name.
        boolean shapes = name.isEmpty() || Labels.isLibraryRange(name);
        json.expect('{');
        while (json.more('}')) {
            String key = json.key();
            switch (key) {
                case "correlation" -> correlation = json.whole(-1);
                case "stream" -> stream = json.whole(-1);
                case "wait_on_stream" -> awaitedStream = json.whole(-1);
                case "wait_on_cuda_event_record_corr_id" -> awaitedRecord = json.whole(-1);
                case "Collective name" -> operation = json.string();
                case "dtype" -> type = json.string();
                case "Process Group Name" -> group = json.string();
                case "Process Group Ranks" -> members = json.string();
                case "In msg nelems" -> elements = json.whole(-1);
                case "Out msg nelems" -> outputElements = json.whole(-1);
                case "Group size" -> groupSize = (int) Math.min(json.whole(0), Integer.MAX_VALUE);
                case "Src Rank", "Dst Rank" -> peer = Math.max(peer, (int) json.whole(-1));
                case "Input Dims", "Input type" -> readFirstInput(json, shapes, key.equals("Input Dims"));
                default -> json.skip();
            }
        }
    }

    private void readFirstInput(LenientJson json, boolean wanted, boolean dimensions) throws IOException {
        if (!wanted || json.peek() != '[') {
            json.skip();
            return;
        }
        json.expect('[');
        for (boolean first = true; json.more(']'); first = false) {
            if (first && !dimensions && type.isEmpty()) {
                type = json.string();
            } else if (first && dimensions && elements < 0 && json.peek() == '[') {
                double product = 1;
                for (json.expect('['); json.more(']'); ) {
                    long size = json.whole(-1);
                    product = size < 0 || product < 0 ? -1 : product * (double) size;
                }
                elements = (long) product;
            } else {
                json.skip();
            }
        }
    }
}
