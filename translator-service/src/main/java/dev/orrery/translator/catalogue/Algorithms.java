package dev.orrery.translator.catalogue;

import dev.orrery.model.problem.Names;
import dev.orrery.model.problem.Warnings;
import dev.orrery.model.schedule.Collective;
import dev.orrery.model.schedule.Library;
import dev.orrery.model.schedule.Schedule;
import dev.orrery.model.schedule.Step;
import dev.orrery.model.workload.Opcode;
import dev.orrery.translator.algorithm.Algorithm;
import dev.orrery.translator.algorithm.Astra;
import dev.orrery.translator.algorithm.Direct;
import dev.orrery.translator.algorithm.HalvingDoubling;
import dev.orrery.translator.algorithm.Hierarchical;
import dev.orrery.translator.algorithm.Ring;
import dev.orrery.translator.algorithm.Torus;
import dev.orrery.translator.algorithm.Tree;
import dev.orrery.translator.nccl.Nccl;
import java.util.List;
import java.util.stream.Stream;

/** Every algorithm for collectives, and which stands in where one does not apply. */
public final class Algorithms {
    private static final Algorithm RING = new Ring();
    private static final Algorithm DIRECT = new Direct();
    private static final List<Algorithm> ALL = List.of(
            RING,
            DIRECT,
            new Tree(),
            new HalvingDoubling(),
            new Hierarchical(),
            new Torus(),
            Nccl.AUTOMATIC,
            Nccl.RING,
            Nccl.TREE,
            Nccl.NVLS);
    /** Every library sends these directly, whatever its algorithm, so nobody needs to be told. */
    private static final List<Opcode> ALWAYS_DIRECT =
            List.of(Opcode.ALL_TO_ALL, Opcode.GATHER, Opcode.SCATTER, Opcode.SEND);

    private Algorithms() {}

    public static List<Algorithm> all() {
        return ALL;
    }

    public static Algorithm named(String name) {
        // ASTRA-sim's is a model of that tool's times, from which no graph can be made, so it is not among the rest.
        return Names.choose(
                "algorithm",
                name,
                Stream.concat(ALL.stream(), Stream.of(new Astra())).toList(),
                Algorithm::name);
    }

    public static Schedule schedule(Collective collective, Library library, Warnings warnings) {
        return schedule(named(library.algorithm()), collective, library, warnings);
    }

    public static Schedule schedule(Algorithm wanted, Collective collective, Library library, Warnings warnings) {
        if (collective.layout().size() == 1) {
            return new Schedule("none", false, 1, 1, Step.NOTHING);
        }
        return wanted.schedule(collective, library).orElseGet(() -> {
            Schedule instead = (wanted instanceof Nccl nccl ? nccl.unrestricted() : RING)
                    .schedule(collective, library)
                    .or(() -> DIRECT.schedule(collective, library))
                    .orElseThrow();
            if (!ALWAYS_DIRECT.contains(collective.opcode())) {
                warnings.add(wanted.name() + " cannot run "
                        + collective.opcode().label() + " on some groups, so " + instead.algorithm() + " does.");
            }
            return instead;
        });
    }
}
