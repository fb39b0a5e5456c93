package dev.orrery.release;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExcerptTest {
    @ParameterizedTest
    @CsvSource({
        "a/b 1/c, true",
        "a/..., true",
        ".../b 1/..., true",
        "a/.../c, true",
        "a/b 2/c, false",
        "a/b 1, false",
        "b 1/..., false",
        ".../b/..., false",
        ".../c/.../a/..., false",
        "'', false"
    })
    void everyLineIsShownWholeOrLeftOutByDots(String shown, boolean fits) {
        assertThat(new Excerpt(shown.replace('/', '\n')).isOf("a\nb 1\nc\n")).isEqualTo(fits);
    }

    @Test
    void onlyOrrerysOwnTimeMayDiffer() {
        Excerpt shown = new Excerpt("It takes 2 s.\nSimulated 4 ranks as 2, in 648 ms.");
        assertThat(shown.isOf("It takes 2 s.\nSimulated 4 ranks as 2, in 1.2 s."))
                .isTrue();
        assertThat(shown.isOf("It takes 3 s.\nSimulated 4 ranks as 2, in 648 ms."))
                .isFalse();
        assertThat(shown.isOf("It takes 2 s.\nSimulated 4 ranks as 4, in 648 ms."))
                .isFalse();
    }

    @Test
    void aRewriteKeepsItsPassagesWhenTheyMoveAndGrow() {
        assertThat(new Excerpt("It takes 2 s.\n...\nMemory\n  total 5 GiB\n...\n")
                        .takenFrom("It takes 3 s.\nnew\nLayout\nMemory\n  weights 1 GiB\n  total 6 GiB\nLinks\n"))
                .isEqualTo("It takes 3 s.\n...\nMemory\n  weights 1 GiB\n  total 6 GiB\n...\n");
        assertThat(new Excerpt("").takenFrom("a\nb\n")).isEqualTo("a\nb\n");
    }
}
