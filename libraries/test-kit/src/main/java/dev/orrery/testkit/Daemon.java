package dev.orrery.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A program that runs until a test ends it, with its output in a file. */
public class Daemon implements AutoCloseable {
    private static final int PATIENCE_SECONDS = 180;

    public final Process process;
    private final Path log;

    public Daemon(Path log, Map<String, String> environment, Object... command) throws IOException {
        this.log = log;
        ProcessBuilder builder = new ProcessBuilder(Programs.words(command))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().putAll(environment);
        process = builder.start();
    }

    public final String log() throws IOException {
        return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
    }

    /** Waits until something holds. A check that throws is tried again. */
    public final void await(Callable<Boolean> ready) throws IOException, InterruptedException {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        Throwable last = null;
        for (; process.isAlive() && System.nanoTime() < end; Thread.sleep(50)) {
            try {
                if (ready.call()) {
                    return;
                }
            } catch (Exception | AssertionError notYet) {
                last = notYet;
            }
        }
        close();
        throw new AssertionError("Waited in vain on this program:\n" + log(), last);
    }

    public final void awaitPort(int port) throws IOException, InterruptedException {
        await(() -> {
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
                return socket.isConnected();
            }
        });
    }

    /** Sends a signal, such as {@code TERM} or {@code STOP}. */
    public final void signal(String name) throws IOException, InterruptedException {
        Programs.run("sh", "-c", "kill -" + name + " " + process.pid());
    }

    /** Waits for it to end by itself, and returns its status. */
    public final int awaitEnd() throws IOException, InterruptedException {
        if (!process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
            throw new AssertionError("This program does not end:\n" + log());
        }
        return process.exitValue();
    }

    /** As {@code kill -9}, with whatever it started. */
    @Override
    public final void close() {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        children.forEach(ProcessHandle::destroyForcibly);
    }
}
