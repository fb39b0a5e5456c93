package dev.orrery.kit.storage;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Closes folders and files to every user but their owner, whatever the umask. */
public final class OwnerOnly {
    private static final Set<PosixFilePermission> OWNERS = PosixFilePermissions.fromString("rwx------");

    private OwnerOnly() {}

    /** Makes the folder if need be. */
    public static Path folder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(OWNERS));
        }
        return close(folder);
    }

    static Path close(Path path) throws IOException {
        Set<PosixFilePermission> mode = Files.getPosixFilePermissions(path);
        try {
            return mode.retainAll(OWNERS) ? Files.setPosixFilePermissions(path, mode) : path;
        } catch (FileSystemException notOurs) {
            throw new AccessDeniedException(
                    path.toString(), null, "it is open to other users, and only its owner can close it");
        }
    }
}
