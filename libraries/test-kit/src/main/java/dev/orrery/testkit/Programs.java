package dev.orrery.testkit;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds and runs outside programs. A test that needs one that is missing is skipped, and says which. */
public final class Programs {
    /** Below the ports that the system hands out, and 10,000 above is too, as SeaweedFS also takes that. */
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(11_000 + (int) (ProcessHandle.current().pid() % 90) * 100);

    private Programs() {}

    public static String find(String name) {
        List<String> folders =
                new ArrayList<>(List.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1)));
        // Debian keeps the server's programs off the path.
        IntStream.rangeClosed(13, 20).forEach(version -> folders.add("/usr/lib/postgresql/" + version + "/bin"));
        return folders.stream()
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst()
                .map(Path::toString)
                .orElseGet(() -> abort("needs " + name + " on the PATH"));
    }

    /** Runs a command to its end, which must be success, and returns all that it printed. */
    public static String run(Object... command) throws IOException, InterruptedException {
        return run(new ProcessBuilder(words(command)));
    }

    public static String run(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = command.redirectErrorStream(true).start();
        process.getOutputStream().close();
        String printed = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new AssertionError(command.command() + " failed:\n" + printed);
        }
        return printed;
    }

    /** The words of a command. Lists among them are spliced in. */
    public static List<String> words(Object... command) {
        return Stream.of(command)
                .flatMap(word -> word instanceof List<?> list ? list.stream() : Stream.of(word))
                .map(String::valueOf)
                .toList();
    }

    /** The command that starts a main class with this JVM's class path. */
    public static List<String> java(Class<?> main) {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName());
    }

    public static int freePort() {
        int port = NEXT_PORT.incrementAndGet();
        try (ServerSocket low = new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
                ServerSocket high = new ServerSocket(port + 10_000, 1, InetAddress.getLoopbackAddress())) {
            return Math.min(low.getLocalPort(), high.getLocalPort());
        } catch (IOException taken) {
            return freePort();
        }
    }
}
