package dev.orrery.workers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalWorkersTest extends WorkersContract {
    @Override
    Workers newWorkers(List<WorkerDevice> devices, TaskKind<?, ?> kind) {
        return new LocalWorkers(devices);
    }

    @Test
    void workersOnOneHostTakeDifferentCores(@TempDir Path folder) throws IOException {
        try (CoreLocks first = new CoreLocks(folder);
                CoreLocks second = new CoreLocks(folder);
                CoreLocks third = new CoreLocks(folder)) {
            assertThat(first.take(OptionalInt.of(1), 4)).containsExactly(0);
            assertThat(second.take(OptionalInt.empty(), 4)).containsExactly(1, 2, 3);
            assertThat(third.take(OptionalInt.empty(), 4)).containsExactly(4);
        }
    }
}
