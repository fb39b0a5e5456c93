package dev.orrery.cli.input;

import static dev.orrery.cli.Orrery.project;
import static dev.orrery.cli.Orrery.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.orrery.cli.Orrery;
import dev.orrery.model.file.InputFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/**
 * A file that one of our readers takes. {@code samples/commands.txt} lists them.
 *
 * @param command one that reads it, or empty
 */
record Sample(String name, Path folder, Reader reader, String command) {
    /** Copies and makes the samples in an empty folder. */
    static List<Sample> make(Path folder) throws IOException {
        Path source = project("cli/src/test/resources/samples");
        for (String name : filesIn(source)) {
            Files.createDirectories(folder.resolve(name).getParent());
            Files.copy(source.resolve(name), folder.resolve(name));
        }
        for (String line : Files.readAllLines(folder.resolve("commands.txt"))) {
            if (line.startsWith("+ ")) {
                Files.createDirectories(folder.resolve(line.substring(line.lastIndexOf(' ') + 1))
                        .getParent());
                Orrery made = run(words(line.substring(2), folder, folder).toArray());
                assertThat(made.status()).as(line + "\n" + made.err()).isZero();
            }
        }
        return madeIn(folder);
    }

    static List<Sample> madeIn(Path folder) throws IOException {
        List<String> names = filesIn(folder);
        List<Sample> samples = new ArrayList<>();
        for (String line : Files.readAllLines(folder.resolve("commands.txt"))) {
            if (!line.matches("[+#].*")) {
                String[] parts = line.split(": ", 3);
                String name = names.stream()
                        .filter(each -> each.matches(parts[1]))
                        .findFirst()
                        .orElseThrow(() -> new AssertionError("No sample is like " + parts[1]));
                Reader reader = Reader.valueOf(parts[0].toUpperCase(Locale.ROOT));
                samples.add(new Sample(name, folder, reader, parts.length > 2 ? parts[2] : ""));
            }
        }
        return samples;
    }

    Path file() {
        return folder.resolve(name);
    }

    /** Without any gzip. */
    byte[] content() throws IOException {
        try (InputStream in = InputFile.of(file()).open()) {
            return in.readAllBytes();
        }
    }

    boolean isText() {
        return !name.matches(".*\\.(pb|orrery|trace|npy|et|otf2|def|evt|ppk|sqlite|safetensors)");
    }

    /** The words of the command. */
    List<String> words() {
        return words(command, folder, file());
    }

    /** Runs the command with other content in the file. */
    Orrery with(byte[] content, String... options) throws IOException {
        byte[] original = Files.readAllBytes(file());
        try {
            Files.write(file(), content);
            return run(Stream.concat(words().stream(), Stream.of(options)).toArray());
        } finally {
            Files.write(file(), original);
        }
    }

    /** Whatever a file holds, the answer is a result, a refusal or a deadlock, in the product's own words. */
    void survives(byte[] content) throws IOException {
        Orrery run = with(content);
        // Only a GPU's arithmetic may rightly end in what is not a number.
        boolean senseless = !command.startsWith("gpu") && run.out().matches("(?s).*: \"?(NaN|-?Infinity)\"?,?\n.*");
        if (run.status() == 1
                || senseless
                || run.err().matches("(?s).*(\tat |java\\.lang\\.\\w+|does not fit in \\d+ MiB of memory).*")) {
            throw new AssertionError(name + " gave " + run.status() + ": " + run.err() + "from: " + shown(content));
        }
    }

    String shown(byte[] content) {
        return isText()
                ? new String(content, StandardCharsets.UTF_8)
                : HexFormat.of().formatHex(content);
    }

    static byte[] gzip(byte[] content) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(content);
        }
        return packed.toByteArray();
    }

    static List<String> filesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(Files::isRegularFile)
                    .map(file -> folder.relativize(file).toString())
                    .sorted()
                    .toList();
        }
    }

    private static List<String> words(String command, Path folder, Path file) {
        return Stream.of((command + " --json").split(" ", -1))
                .map(word -> switch (word) {
                    case "{}" -> file.toString();
                    case "{/}" -> file.getParent().toString();
                    default ->
                        word.startsWith("./")
                                ? folder.resolve(word.substring(2)).toString()
                                : word.replace("{}", file.toString());
                })
                .toList();
    }

    /** No two samples have the same, and it may name a file. */
    @Override
    public String toString() {
        return reader.name().toLowerCase(Locale.ROOT) + "-" + file().getFileName();
    }
}
