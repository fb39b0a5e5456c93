package dev.orrery.cli.shell;

import dev.orrery.kit.transfer.ReceivedFiles;
import dev.orrery.model.problem.Problem;
import dev.orrery.proto.type.v1.FileChunk;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** Saves files that arrive in chunks. None appears until all have arrived, so a failure leaves nothing behind. */
public final class Downloads {
    private final Path folder;
    private final Path staging;
    private final List<String> names = new ArrayList<>();
    private WritableByteChannel out = Channels.newChannel(OutputStream.nullOutputStream());

    /** Files will go into this folder, or into folders below it. */
    public Downloads(ClientCommand command, Path folder) {
        this(command, folder, folder, folder);
    }

    private Downloads(ClientCommand command, Path folder, Path named, Path scratch) {
        this.folder = folder;
        UsedFiles.writing(named, this);
        try {
            staging = Files.createTempDirectory(scratch.toAbsolutePath(), ".orrery");
        } catch (IOException e) {
            throw Problem.badInput(
                            "CANNOT_WRITE",
                            folder.toAbsolutePath() + ": cannot write here. Check that the folder exists and is yours.")
                    .causedBy(e);
        }
        command.atEnd(this::discard);
    }

    /** For files that go to a path, or beside it. */
    public static Downloads beside(ClientCommand command, Path file) {
        if (file.getFileName() == null) {
            throw Problem.badInput("CANNOT_WRITE", file + ": a file cannot be written here. Choose another name.");
        }
        Path folder = Objects.requireNonNullElse(file.getParent(), Path.of(""));
        // Only root may make a folder beside /dev/stdout.
        boolean elsewhere = isWrittenThrough(file) && !Files.isWritable(folder);
        return new Downloads(command, folder, file, elsewhere ? Path.of(System.getProperty("java.io.tmpdir")) : folder);
    }

    public synchronized void add(FileChunk chunk) throws IOException {
        if (!chunk.getName().isEmpty()) {
            out.close();
            out = Files.newByteChannel(staged(names.size()), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
            names.add(chunk.getName());
        }
        // A stream would be given a copy of each chunk.
        ByteBuffer bytes = ReceivedFiles.contentOf(chunk).asReadOnlyByteBuffer();
        while (bytes.hasRemaining()) {
            out.write(bytes);
        }
    }

    /** The names that the service gave the files. */
    public synchronized List<String> names() {
        return List.copyOf(names);
    }

    /** Puts each file in the folder, under a name made from the service's, and returns their paths. */
    public synchronized List<Path> keep(Function<String, String> rename) throws IOException {
        out.close();
        List<Path> targets = new ArrayList<>();
        for (String name : names) {
            Path relative = Path.of(rename.apply(name)).normalize();
            Path target = folder.resolve(relative);
            if (relative.isAbsolute() || relative.startsWith("..") || Files.isDirectory(target)) {
                throw Problem.badInput(
                        "CANNOT_WRITE", target + ": a file cannot be written here. Choose another name.");
            }
            UsedFiles.writing(target, this);
            targets.add(target);
        }
        for (int i = 0; i < targets.size(); i++) {
            Path target = targets.get(i).toAbsolutePath();
            Path parent = target.getParent();
            if (parent != null && !Files.isDirectory(parent)) {
                Files.createDirectories(parent);
            }
            if (isWrittenThrough(target)) {
                try (OutputStream through = Files.newOutputStream(target)) {
                    Files.copy(staged(i), through);
                }
            } else {
                if (Files.exists(target)) {
                    // A file that its owner has closed to others stays closed.
                    Files.setPosixFilePermissions(staged(i), Files.getPosixFilePermissions(target));
                }
                Files.move(staged(i), target, StandardCopyOption.REPLACE_EXISTING);
            }
        }
        return targets;
    }

    /** A move would put a file in the place of the link, pipe or device itself. */
    private static boolean isWrittenThrough(Path target) {
        return Files.exists(target, LinkOption.NOFOLLOW_LINKS)
                && !Files.isRegularFile(target, LinkOption.NOFOLLOW_LINKS);
    }

    private Path staged(int index) {
        return staging.resolve(Integer.toString(index));
    }

    private synchronized void discard() {
        try {
            out.close();
            for (int i = 0; i < names.size(); i++) {
                Files.deleteIfExists(staged(i));
            }
            Files.deleteIfExists(staging);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
