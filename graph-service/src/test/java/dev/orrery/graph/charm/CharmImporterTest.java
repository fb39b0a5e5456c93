package dev.orrery.graph.charm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.orrery.graph.Imported;
import dev.orrery.model.problem.Problem;
import java.util.List;
import org.junit.jupiter.api.Test;

class CharmImporterTest {
    private static final String TABLE = "VERSION 3.0\nPROCESSORS 2\nCHARE 0 Main\nENTRY CHARE 0 work 0 0\nEND\n";

    /** PE 0 works for 4 ms and sends 640 bytes part way. PE 1 idles until they come, and works for 3 ms. */
    private static Imported read(String... settings) {
        return Imported.of(
                List.of(settings),
                "run.sts",
                TABLE,
                "run.0.log",
                "PROJECTIONS-RECORD\n6 0\n2 4 0 0 0 -1 0\n1 4 0 1000 5 0 640\n3 4 0 4000 0 0 0\n7 4000\n",
                "run.1.log",
                "PROJECTIONS-RECORD\n6 0\n14 0 1\n15 1500 1\n2 4 0 1500 5 0 640\n3 4 0 4500 5 0 0\n7 4500\n");
    }

    @Test
    void entriesBecomeWorkAndIdlingDoesNot() {
        Imported run = read();
        assertThat(run.seconds(0)).isCloseTo(4e-3, within(1e-12));
        assertThat(run.seconds(1)).isCloseTo(3e-3, within(1e-12));
        assertThat(run.sent(0)).isEqualTo(640);
    }

    @Test
    void aFasterProcessorShortensEveryEntry() {
        assertThat(read("charm.speed=4").seconds(1)).isCloseTo(0.75e-3, within(1e-12));
    }

    @Test
    void aTableWithoutLogsIsRefused() {
        assertThatThrownBy(() -> Imported.of(List.of(), "run.sts", TABLE))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("log");
    }
}
