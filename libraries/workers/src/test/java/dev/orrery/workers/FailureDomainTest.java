package dev.orrery.workers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.orrery.model.problem.Progress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class FailureDomainTest {
    private final FailureDomain neighbours = new FailureDomain();
    private final AtomicInteger tries = new AtomicInteger();

    @Test
    void aTaskThatFailedAloneIsNotRunAgain() {
        assertThat(neighbours.<Integer>run(tries::incrementAndGet, result -> true, Progress.NONE))
                .isEqualTo(1);
    }

    @Test
    void aTaskThatFailedBesideAnotherIsRunAgain() {
        int last = neighbours.run(
                () -> tries.incrementAndGet() > 1
                        ? tries.get()
                        : CompletableFuture.supplyAsync(() -> neighbours.run(() -> 0, result -> false, Progress.NONE))
                                .join(),
                result -> result == 0,
                Progress.NONE);
        assertThat(last).isEqualTo(2);
    }
}
