package dev.orrery.tracing.format;

import dev.orrery.model.file.OutputFiles;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Warnings;
import dev.orrery.tracing.log.Run;
import dev.orrery.tracing.module.TimerRules;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;

/** Writes one format of traces or profiles. */
public interface TraceWriter {
    /** What to write, and where. The names of files start with the base, where the format allows. */
    record Job(Run run, String base, TimerRules timers, OutputFiles files, Warnings warnings, Progress progress) {
        public Writer text(String name) throws IOException {
            return utf8(files.create(name));
        }

        public static Writer utf8(OutputStream out) {
            return new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8), 1 << 16);
        }
    }

    String name();

    default boolean usesTimerRules() {
        return false;
    }

    void write(Job job) throws IOException;
}
