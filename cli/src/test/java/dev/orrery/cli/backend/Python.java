package dev.orrery.cli.backend;

import static dev.orrery.cli.Orrery.project;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.orrery.testkit.Daemon;
import dev.orrery.testkit.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A server among the Python examples, on a free port. Without Python and the client package, the test is skipped. */
final class Python extends Daemon {
    final String address;

    private Python(Path log, int port, String script, String... options) throws IOException, InterruptedException {
        super(log, Map.of(), interpreter(), project(script), "--listen=127.0.0.1:" + port, List.of(options));
        awaitPort(port);
        address = "127.0.0.1:" + port;
    }

    static Python serve(Path folder, String script, String... options) throws IOException, InterruptedException {
        int port = Programs.freePort();
        return new Python(folder.resolve(port + ".log"), port, script, options);
    }

    static String interpreter() throws IOException, InterruptedException {
        String python = Programs.find("python");
        Process probe = new ProcessBuilder(python, "-c", "import orrery").start();
        assumeTrue(probe.waitFor() == 0, "needs a python with the orrery package");
        return python;
    }
}
