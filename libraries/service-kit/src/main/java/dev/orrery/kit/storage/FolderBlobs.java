package dev.orrery.kit.storage;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Blobs as the files of one folder. */
record FolderBlobs(Path folder) implements Blobs {
    private static final String STAGED = "staged-";

    @Override
    public Path stage() throws IOException {
        return Files.createTempFile(folder, STAGED, "");
    }

    @Override
    public void put(String digest, Path staged) throws IOException {
        Files.move(staged, folder.resolve(digest), StandardCopyOption.ATOMIC_MOVE);
        try (FileChannel directory = FileChannel.open(folder)) {
            directory.force(true);
        }
    }

    @Override
    public Optional<InputStream> open(String digest) throws IOException {
        try {
            return Optional.of(Files.newInputStream(folder.resolve(digest)));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public void delete(String digest) throws IOException {
        Files.deleteIfExists(folder.resolve(digest));
    }

    @Override
    public OptionalLong freeBytes() {
        return OptionalLong.of(folder.toFile().getUsableSpace());
    }

    @Override
    public List<String> survey() throws IOException {
        return names().stream().filter(Blobs::isDigest).toList();
    }

    @Override
    public void tidy() throws IOException {
        long stale = Instant.now().minus(ABANDONED).toEpochMilli();
        for (String name : names()) {
            if (name.startsWith(STAGED) && folder.resolve(name).toFile().lastModified() < stale) {
                Files.deleteIfExists(folder.resolve(name));
            }
        }
    }

    private List<String> names() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).toList();
        } catch (NoSuchFileException none) {
            return List.of();
        }
    }
}
