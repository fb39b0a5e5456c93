package dev.orrery.graph.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.orrery.graph.Imported;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScriptImporterTest {
    private static Imported read(String text, String... settings) {
        return Imported.of(List.of(settings), "script.yaml", text);
    }

    @Test
    void expressionsAreWorkedOutForEachNode() {
        Imported script = read(
                "nodes: 4\nlet: {cells: 2}\nscript: [{loop: 5, do: {compute: 3 ms * cells * (node + 1)}}]",
                "script.cells=10");
        for (int node = 0; node < 4; node++) {
            assertThat(script.seconds(node)).isCloseTo(5 * 0.03 * (node + 1), within(1e-12));
        }
    }

    @Test
    void eachStepSendsTheDeclaredMessagesAndLoopsStayRolled() {
        Imported ring = read(
                "nodes: 3\nmessages: [{to: (node + 1) % nodes, bytes: 2 kB}]\nscript: [{loop: 1000000, do: step}]");
        assertThat(ring.sent(2)).isEqualTo(2e9);
        assertThat(ring.workload().subroutines().stream()
                        .mapToInt(each -> each.instructions().size())
                        .sum())
                .isLessThan(50);
    }

    @Test
    void aStatementOnOneNodeLeavesTheOthersAlone() {
        Imported script = read("nodes: 2\nscript: [{compute: 1 s}, {on: 1, do: {compute: 2 s}}]", "ranks=3");
        assertThat(List.of(script.seconds(0), script.seconds(1), script.seconds(2)))
                .containsExactly(1.0, 3.0, 1.0);
    }

    @Test
    void aMistakeNamesItsLine() {
        assertThatThrownBy(() -> read("nodes: 2\nscript:\n  - compute: 1 s\n  - compute: 1 s * cels"))
                .hasMessageContainingAll("script.yaml:4", "cels");
    }
}
