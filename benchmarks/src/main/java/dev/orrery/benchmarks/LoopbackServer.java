package dev.orrery.benchmarks;

import com.google.common.io.MoreFiles;
import dev.orrery.kit.hosting.Address;
import dev.orrery.kit.hosting.Host;
import dev.orrery.kit.hosting.Peers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code orrery serve} in a process of its own, with its data in a temporary folder. */
final class LoopbackServer implements AutoCloseable {
    final String address;

    private final Path data;
    private final boolean ownsData;
    private final String javaOptions;
    private Process process;

    LoopbackServer(String javaOptions) throws IOException {
        this(javaOptions, "127.0.0.1:0", Files.createTempDirectory("orrery-benchmark"), true);
    }

    private LoopbackServer(String javaOptions, String listen, Path data, boolean ownsData) throws IOException {
        this.javaOptions = javaOptions;
        this.data = data;
        this.ownsData = ownsData;
        process = launch(listen);
        address = awaitAddress();
    }

    /** A second server with the same data and port, on another address of loopback. */
    LoopbackServer replica(String host) throws IOException {
        return new LoopbackServer(javaOptions, host + ":" + port(), data, false);
    }

    int port() {
        return Address.parse(address).port();
    }

    /** Sends SIGTERM, and starts it again once it has ended. */
    void restart() throws IOException {
        stop();
        process = launch(address);
        awaitAddress();
    }

    /** A client with a connection of its own. */
    Host client() {
        return new Host(List.of(), null, new Peers(List.of(address)));
    }

    long pid() {
        return process.pid();
    }

    @Override
    public void close() throws IOException {
        stop();
        if (ownsData) {
            MoreFiles.deleteRecursively(data);
        }
    }

    private void stop() {
        process.destroy();
        process.onExit().join();
    }

    private Process launch(String listen) throws IOException {
        ProcessBuilder serve =
                new ProcessBuilder("./orrery", "serve", "--listen", listen, "--quiet", "--data", data.toString());
        serve.environment().put("ORRERY_JAVA_OPTS", javaOptions);
        return serve.redirectErrorStream(true).start();
    }

    private String awaitAddress() throws IOException {
        String line = process.inputReader().readLine();
        Matcher found = Pattern.compile(" on (\\S+), with metrics").matcher(String.valueOf(line));
        if (!found.find()) {
            process.destroy();
            throw new IOException("The server did not start: " + line);
        }
        return found.group(1);
    }
}
