package dev.orrery.workers;

import dev.orrery.kit.storage.OwnerOnly;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/** Numbers the cores that this host's workers hold, by lock files, which the system frees when a process dies. */
public final class CoreLocks implements Closeable {
    private final Path folder;
    private final List<FileChannel> held = new ArrayList<>();

    public CoreLocks(Path folder) {
        this.folder = folder;
    }

    /** Takes the lowest free numbers: so many, or with none given all below the number of cores, and one at least. */
    public List<Integer> take(OptionalInt count, int cores) {
        List<Integer> taken = new ArrayList<>();
        for (int core = 0; taken.size() < count.orElse(1) || (count.isEmpty() && core < cores); core++) {
            if (tryTake(core)) {
                taken.add(core);
            }
        }
        return taken;
    }

    @Override
    public void close() throws IOException {
        for (FileChannel file : held) {
            file.close();
        }
    }

    private boolean tryTake(int core) {
        try {
            FileChannel file = FileChannel.open(
                    OwnerOnly.folder(folder).resolve("core" + core),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE);
            held.add(file);
            return file.tryLock() != null;
        } catch (OverlappingFileLockException ours) {
            return false;
        } catch (IOException unwritable) {
            // A container with a read-only disk has its cores to itself.
            return true;
        }
    }
}
