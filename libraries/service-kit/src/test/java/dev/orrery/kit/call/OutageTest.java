package dev.orrery.kit.call;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.model.problem.Problem;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

class OutageTest {

    private long nanos;
    private final Outage outage = new Outage(() -> nanos);

    /** The first report of the pause ends it, with its stage. */
    private void failAt(int minute) {
        nanos = Duration.ofMinutes(minute).toNanos();
        outage.endure(new Problem(Problem.Kind.UNAVAILABLE, Outage.CATALOGUE, "No database."), (stage, done, total) -> {
            throw new CancellationException(stage);
        });
    }

    @Test
    void onlyTenMinutesWithoutABreakAreTooLong() {
        for (int minute : new int[] {0, 2, 4, 6, 8, 20, 22, 24, 26, 28, 30}) {
            assertThatThrownBy(() -> failAt(minute)).hasMessage("waiting: No database.");
        }
        assertThatThrownBy(() -> failAt(31)).hasMessage("Gave up after 10 minutes. No database.");
    }
}
