package dev.orrery.testkit;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/** A Java server in a process of its own, on a loopback port that it prints. */
public final class ServiceProcess extends Daemon {
    private static final Pattern ADDRESS = Pattern.compile(" on (127\\.0\\.0\\.\\d+:\\d+)");

    public final String address;

    public ServiceProcess(Class<?> main, Path log, Object... args) throws IOException, InterruptedException {
        this(Map.of(), main, log, args);
    }

    public ServiceProcess(Map<String, String> environment, Class<?> main, Path log, Object... args)
            throws IOException, InterruptedException {
        super(log, environment, Programs.java(main), Programs.words(args));
        await(() -> ADDRESS.matcher(log()).find());
        address = ADDRESS.matcher(log()).results().findFirst().orElseThrow().group(1);
    }
}
