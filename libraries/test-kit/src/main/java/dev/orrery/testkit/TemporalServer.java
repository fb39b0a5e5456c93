package dev.orrery.testkit;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** A real Temporal server, in memory, on loopback. */
public final class TemporalServer extends Daemon {
    public final String address;

    public TemporalServer(Path folder) throws IOException, InterruptedException {
        this(folder, Programs.freePort());
    }

    private TemporalServer(Path folder, int port) throws IOException, InterruptedException {
        super(
                folder.resolve("temporal.log"),
                Map.of("TEMPORAL_VERSION_CHECK_DISABLED", "1"),
                Programs.find("temporal"),
                "server",
                "start-dev",
                "--ip",
                "127.0.0.1",
                "--port",
                port,
                "--headless",
                "--dynamic-config-value",
                "frontend.enableServerVersionCheck=false");
        address = "127.0.0.1:" + port;
        await(() -> log().contains("Server:"));
    }
}
