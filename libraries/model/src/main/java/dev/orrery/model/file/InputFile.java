package dev.orrery.model.file;

import dev.orrery.model.problem.Limit;
import dev.orrery.model.problem.Problem;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;

/** A user's file, which reads like a clean one whether it was saved with gzip, a byte order mark or as UTF-16. */
public final class InputFile {
    private static final int BUFFER = 1 << 16;

    /** Opens the bytes as they were saved, any number of times. */
    @FunctionalInterface
    public interface Source {
        InputStream open() throws IOException;
    }

    private final String name;
    private final Source source;
    private final AtomicLong furthest = new AtomicLong();
    private final AtomicLong uploadBytes;

    /** Files that share {@code uploadBytes} count together against the limit on an upload. */
    public InputFile(String name, Source source, AtomicLong uploadBytes) {
        this.name = name;
        this.source = source;
        this.uploadBytes = uploadBytes;
    }

    public static InputFile of(String name, byte[] content) {
        return new InputFile(name, () -> new ByteArrayInputStream(content), new AtomicLong());
    }

    public static InputFile of(String name, String content) {
        return of(name, content.getBytes(StandardCharsets.UTF_8));
    }

    public static InputFile of(Path path) {
        return new InputFile(path.toString(), () -> Files.newInputStream(path), new AtomicLong());
    }

    /** The name as the user knows it, for messages. */
    public String name() {
        return name;
    }

    /** The name without its folders or {@code .gz}. */
    public String baseName() {
        String base = name.substring(Math.max(name.lastIndexOf('/'), name.lastIndexOf('\\')) + 1);
        return base.toLowerCase(Locale.ROOT).endsWith(".gz") ? base.substring(0, base.length() - 3) : base;
    }

    /** The bytes, decompressed. Reading past the limit on an upload throws a {@link Problem}. */
    public InputStream open() throws IOException {
        return new BufferedInputStream(new Unpacked(source.open(), this::reached), BUFFER);
    }

    /** The text. Use {@code readLine}, which takes any line ending. */
    public BufferedReader reader() throws IOException {
        InputStream in = open();
        try {
            return new BufferedReader(new InputStreamReader(in, skipMark(in)), BUFFER);
        } catch (IOException | RuntimeException e) {
            in.close();
            throw e;
        }
    }

    /** The whole text of a file that is meant to be small. */
    public String text() {
        String text = headText(Math.toIntExact(Math.min(Limit.CONFIG_BYTES.value(), 1 << 30) + 1));
        Limit.CONFIG_BYTES.check(text.length(), name);
        return text;
    }

    /** Up to so many bytes from the start, to tell the format by. */
    public byte[] head(int count) {
        try (InputStream in = open()) {
            return in.readNBytes(count);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** Up to so many characters from the start, to tell the format by. */
    public String headText(int count) {
        try (BufferedReader in = reader()) {
            StringWriter text = new StringWriter();
            char[] buffer = new char[8192];
            for (int left = count, read; left > 0 && (read = in.read(buffer, 0, Math.min(left, 8192))) > 0; ) {
                text.write(buffer, 0, read);
                left -= read;
            }
            return text.toString();
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** What to throw when reading this file failed. */
    public Problem unreadable(IOException cause) {
        return Problem.badInput(
                        "UNREADABLE_FILE",
                        name + ": the file is cut short, damaged or unreadable (" + cause.getMessage()
                                + "). Copy or export it again.")
                .causedBy(cause);
    }

    private void reached(long position) {
        long before = furthest.getAndAccumulate(position, Math::max);
        if (position > before) {
            uploadBytes.addAndGet(position - before);
        }
        Limit.UPLOAD_BYTES.check(uploadBytes.get(), name);
    }

    private static Charset skipMark(InputStream in) throws IOException {
        in.mark(4);
        int a = in.read();
        int b = in.read();
        int c = in.read();
        int d = in.read();
        in.reset();
        if (a == 0xEF && b == 0xBB && c == 0xBF) {
            in.skipNBytes(3);
        } else if ((a == 0xFF && b == 0xFE) || (a == 0xFE && b == 0xFF)) {
            return StandardCharsets.UTF_16;
        } else if (a > 0 && b == 0 && c > 0 && d == 0) {
            return StandardCharsets.UTF_16LE;
        } else if (a == 0 && b > 0 && c == 0 && d > 0) {
            return StandardCharsets.UTF_16BE;
        }
        return StandardCharsets.UTF_8;
    }
}
