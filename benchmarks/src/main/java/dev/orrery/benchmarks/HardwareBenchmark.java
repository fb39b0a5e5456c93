package dev.orrery.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Names the machine that the other benchmarks run on. */
public final class HardwareBenchmark {
    private HardwareBenchmark() {}

    public static void main(String[] args) throws IOException {
        Markdown.paragraph(
                "Measured on %d cores of an %s, with JDK %s on %s.",
                Runtime.getRuntime().availableProcessors(),
                Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
                        .filter(line -> line.startsWith("model name"))
                        .map(line -> line.split(":", 2)[1].strip())
                        .findFirst()
                        .orElse("unnamed processor"),
                System.getProperty("java.version"),
                System.getProperty("os.name"));
    }
}
