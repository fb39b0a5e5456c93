package dev.orrery.model.quantity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.model.problem.Problem;
import java.util.List;
import org.junit.jupiter.api.Test;

class RangeTest {
    @Test
    void ranksCountByOneAndSizesDouble() {
        for (String text : List.of("2-8", "2..8", " 2 - 8 ")) {
            assertThat(Range.ranks(text, 6).stream()).containsExactly(2, 3, 4, 5);
            assertThat(Range.of(text).sizes()).containsExactly(2L, 4L, 8L);
        }
        assertThat(Range.ranks("0,2-8:3", 9).stream()).containsExactly(0, 2, 5, 8);
        assertThat(Range.of("2..8:3").sizes()).containsExactly(2L, 5L, 8L);
    }

    @Test
    void theSignOfAnExponentStartsNoRange() {
        assertThat(Range.of("1e-3GB-2MB", text -> Math.round(Quantities.bytes(text)))
                        .sizes())
                .containsExactly(1_000_000L, 2_000_000L);
    }

    @Test
    void whatDoesNotRiseOrNeverEndsIsRefused() {
        for (String text : List.of("", "-1", "3-", "3-2", "1-4:0", "1:2", "0-4", "1-1000:1", "1-2-3")) {
            assertThatThrownBy(() -> Range.of(text).sizes()).as(text).isInstanceOf(Problem.class);
        }
    }
}
