package dev.orrery.benchmarks;

import com.google.common.io.MoreFiles;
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

    private final Path data = Files.createTempDirectory("orrery-benchmark");
    private final Process process;

    LoopbackServer(String javaOptions) throws IOException {
        ProcessBuilder serve = new ProcessBuilder(
                "./orrery", "serve", "--listen", "127.0.0.1:0", "--quiet", "--data", data.toString());
        serve.environment().put("ORRERY_JAVA_OPTS", javaOptions);
        process = serve.redirectErrorStream(true).start();
        String line = process.inputReader().readLine();
        Matcher found = Pattern.compile(" on (\\S+), with metrics").matcher(String.valueOf(line));
        if (!found.find()) {
            process.destroy();
            throw new IOException("The server did not start: " + line);
        }
        address = found.group(1);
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
        process.destroy();
        process.onExit().join();
        MoreFiles.deleteRecursively(data);
    }
}
