package dev.orrery.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** One run of the command line, in this process, as a user would see it. */
public record Orrery(int status, String out, String err) {
    public static Orrery run(Object... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] words = Stream.of(args).map(Object::toString).toArray(String[]::new);
        int status = Main.run(new PrintWriter(out), new PrintWriter(err), words);
        // Whether a call is slow enough to show depends on the machine.
        return new Orrery(status, out.toString(), err.toString().replaceAll("(?m)^waiting for .*: \\d+ s\n", ""));
    }

    /** Runs with {@code --json}, and expects success. */
    public static JsonNode json(Object... args) {
        Orrery run = run(Stream.concat(Stream.of(args), Stream.of("--json")).toArray());
        assertThat(run.status()).as(run.err()).isZero();
        try {
            return new ObjectMapper().readTree(run.out());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Expects a refusal of bad input, with nothing on stdout and no stack trace, and returns the error. */
    public static String refusal(Object... args) {
        Orrery run = run(args);
        assertThat(run.status()).as(run.err()).isEqualTo(2);
        assertThat(run.out()).isEmpty();
        assertThat(run.err()).doesNotContain("\tat ", "Exception");
        return run.err();
    }

    /** A file of the project. */
    public static Path project(String path) {
        return Path.of(System.getProperty("orrery.root", "..")).resolve(path);
    }

    /** A file of the reference data, which is not part of the project. Without it, the test is skipped. */
    public static Path shared(String path) {
        Path file = project("../shared").resolve(path).normalize();
        assumeTrue(Files.exists(file), "needs the reference data in ../shared");
        return file;
    }
}
