package dev.orrery.translator.lowering;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.orrery.formats.paragraph.Encoding;
import dev.orrery.model.config.Config;
import dev.orrery.model.problem.Problem;
import dev.orrery.model.problem.Progress;
import dev.orrery.model.problem.Reservation;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.workload.Groups;
import dev.orrery.model.workload.Instruction;
import dev.orrery.model.workload.Opcode;
import dev.orrery.model.workload.Subroutine;
import dev.orrery.model.workload.Workload;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExportLimitsTest {
    /** Each graph is a ring's 4,095 sendrecvs. */
    private static void export(List<Integer> ranks, Progress progress) throws IOException {
        Subroutine main = Subroutine.named("main")
                .then(Instruction.of(Opcode.ALL_GATHER, "all").groups(Groups.everyone(4096)))
                .build();
        Translation ring =
                Translation.read(Config.of(List.of("collective.all-gather.algorithm=unidir-ring")), new Warnings());
        GraphExport export = new GraphExport(Workload.of("w", 4096, main), ring, new Warnings(), progress);
        export.keepOnly(ranks);
        export.write(Encoding.BINARY, name -> OutputStream.nullOutputStream());
    }

    private static long claimed(Integer... ranks) throws IOException {
        long[] sum = {0};
        return Reservation.within(bytes -> sum[0] += bytes, () -> {
            export(List.of(ranks), Progress.NONE);
            return sum[0];
        });
    }

    @Test
    void anExportStopsWithinOneGraph() {
        assertThatThrownBy(() -> export(List.of(0), (stage, done, total) -> {
                    if (done > 1000) {
                        throw new Problem(Problem.Kind.CANCELLED, "CANCELLED", "not wanted");
                    }
                }))
                .hasMessageContaining("not wanted");
    }

    @Test
    void anExportClaimsMemoryForOneGraphAtATime() throws IOException {
        assertThat(claimed(0, 1, 2, 3)).isEqualTo(claimed(0)).isGreaterThan(4095 * 100);
    }
}
