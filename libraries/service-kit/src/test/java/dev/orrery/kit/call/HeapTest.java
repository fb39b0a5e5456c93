package dev.orrery.kit.call;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.model.problem.Problem;
import io.grpc.Context;
import org.junit.jupiter.api.Test;

class HeapTest {
    private long used;
    private final Heap heap = new Heap(1600, () -> used);

    @Test
    void aKindMayHoldThreeQuartersOfWhatTheOthersLeave() throws Exception {
        Claim first = claim("operation", 700);
        Claim second = claim("operation", 500);
        refused("operation", 1, "BUSY");
        refused("computation", 301, "BUSY");
        claim("computation", 300);

        first.close();
        second.close();
        refused("operation", 976, "BUSY");
        claim("operation", 975);
    }

    @Test
    void whatCanNeverFitIsNotToldToTryAgain() throws Exception {
        refused("operation", Long.MAX_VALUE, "OUT_OF_MEMORY");
        Claim growing = claim("operation", 1200);
        assertThatThrownBy(() -> growing.add(1)).hasMessageContaining("does not fit");
    }

    @Test
    void workThatClaimsIsBlamedLastForUnclaimedMemory() throws Exception {
        Thread reader = new Thread(() -> {});
        claim("operation", 600);
        used = 600 + 750;
        assertThat(heap.isOverdrawn(reader)).isFalse();
        used++;
        assertThat(heap.isOverdrawn(reader)).isTrue();
        assertThat(heap.isOverdrawn(Thread.currentThread())).isFalse();
        used = 600 + 901;
        assertThat(heap.isOverdrawn(Thread.currentThread())).isTrue();
    }

    private Claim claim(String kind, long bytes) throws Exception {
        Claim claim = Context.ROOT.withValue(Heap.KIND, kind).call(() -> new Claim(heap));
        claim.add(bytes);
        return claim;
    }

    private void refused(String kind, long bytes, String reason) {
        assertThatThrownBy(() -> claim(kind, bytes))
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.reason()).isEqualTo(reason));
    }
}
